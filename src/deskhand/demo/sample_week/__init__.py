"""An invented week of the sample business's conversations. Start with `player`."""

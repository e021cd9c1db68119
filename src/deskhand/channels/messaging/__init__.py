"""What all channels share that send and receive whole messages: intake, outbox and upkeep."""

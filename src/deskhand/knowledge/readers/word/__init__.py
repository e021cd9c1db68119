"""The parts of a Word document: styles, list numbers, text and tables."""

"""What the readers of Word, PowerPoint and spreadsheet files have in common."""

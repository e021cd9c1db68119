"""Who changed which tool, and who approved what."""

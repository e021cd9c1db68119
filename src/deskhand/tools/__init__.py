"""The tool seam, and the HTTP tools that admins define."""

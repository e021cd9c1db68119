"""The page that imports tools: paste or drop a file, see a preview, and choose the tools."""

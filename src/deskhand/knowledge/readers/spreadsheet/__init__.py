"""The path that XLSX, XLS and ODS share, from a sheet's values to the text that it shows."""

"""Excel and OpenDocument workbooks in."""

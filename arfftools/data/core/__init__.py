"""The data model: schemas, rows, and streams of rows."""

"""Apache Arrow's tables, which Parquet, polars and DuckDB share. These modules load pyarrow."""

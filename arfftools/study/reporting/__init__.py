"""Studies, comparisons and `jl` as text, tables, plots and a page."""

"""Filters that change or drop columns, each on its own."""

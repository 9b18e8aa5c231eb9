"""Filters that turn text into word columns, and prune those."""

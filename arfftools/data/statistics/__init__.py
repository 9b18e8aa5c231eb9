"""Counts, means and other summaries of columns."""

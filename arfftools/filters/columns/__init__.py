"""Filters that clean, scale, encode or drop columns."""

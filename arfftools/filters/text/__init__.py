"""Filters from text to words, and on words."""

"""Data files, read and written as Weka does."""

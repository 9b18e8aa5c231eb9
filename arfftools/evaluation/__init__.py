"""Splits, folds, metrics, and the runs that combine them."""

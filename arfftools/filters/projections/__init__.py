"""Filters that mix all the predictors into a few new columns."""

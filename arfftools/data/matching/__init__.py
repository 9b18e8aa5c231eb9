"""Fitting new rows to the header that a step was trained on."""

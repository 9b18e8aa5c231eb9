"""Fitting steps that are objects already: the one routine, and a chain of them."""

"""Matrices from NumPy, SciPy and MATLAB, read by their own libraries and never with pickle."""

"""Weka's filters and classifiers as our fitted steps."""

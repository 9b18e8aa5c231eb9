"""Weka's reports, from fitted steps and their scores."""

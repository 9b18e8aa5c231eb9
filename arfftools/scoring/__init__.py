"""Splits, figures and intervals: all that scoring needs but a recipe's text."""

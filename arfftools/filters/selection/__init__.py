"""Scoring attributes against the class, and keeping the best."""

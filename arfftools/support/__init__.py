"""Errors, limits, checks, threads, progress and Java's random stream: nothing about data."""

"""Filters that pick, order or weigh rows."""

"""Filters that pick, add, order or weigh the training rows."""

"""Fitted models as Weka 3.9.7 prints them, space for space: scripts cut and grep this text."""

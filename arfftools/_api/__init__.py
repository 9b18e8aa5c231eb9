"""The lists of public names, and where each lives."""

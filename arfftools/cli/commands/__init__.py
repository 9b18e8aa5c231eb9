"""A file for each command that does more than run a step: a function of its name, and a GROUP."""

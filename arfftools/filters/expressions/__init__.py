"""The expressions of `derive` and `rows --if`: parsed and computed here, never given to Python."""

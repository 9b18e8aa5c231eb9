"""Finding the roles that a file does not state: its class, its keys and its groups."""

"""The filters: one a file, named for its command, in a folder for each kind."""

"""One command a file, each a function with the name of its file. A new file is a new command."""

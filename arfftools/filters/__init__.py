"""One filter a file, named for its command; and saving and loading them."""

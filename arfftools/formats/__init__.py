"""Reading and writing files: the table of formats, and a module or folder for each."""

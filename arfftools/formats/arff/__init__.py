"""Reading and writing ARFF, with the dialects of MEKA and KEEL."""

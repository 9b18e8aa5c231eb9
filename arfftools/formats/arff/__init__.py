"""The one ARFF reader, and the writer that loses nothing."""

"""Files: ARFF and CSV in and out, opened and replaced safely."""

"""libsvm's format: a row is its class, then INDEX:VALUE for each value that is not zero."""

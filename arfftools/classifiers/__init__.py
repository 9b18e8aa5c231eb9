"""The classifiers, one a file or folder, and the solvers and printers that they share."""

"""Finding nearest neighbours exactly, at the speed of a matrix product."""

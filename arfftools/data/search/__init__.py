"""Finding nearest neighbours exactly, at the speed of a matrix product."""

from arfftools.data.search.nearest import Neighbours, Search

__all__ = ["Neighbours", "Search"]

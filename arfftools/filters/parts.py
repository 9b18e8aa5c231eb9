"""Working through a table's rows on threads, in runs that stay in the processor's cache."""

from collections.abc import Callable

from arfftools.data.core import matrix
from arfftools.support.parallel import cores, map_ahead, sharing_cores

_FEWEST_PARTS_A_THREAD = 8  # fewer do not repay its start


def for_each_part(work: Callable[[slice], None], rows: int, width: int, cells: int) -> None:
    """Call `work` for runs of rows of about so many cells. It must release the GIL to gain."""
    parts = list(matrix.row_slices(rows, width, cells))
    threads = max(1, min(cores(), len(parts) // _FEWEST_PARTS_A_THREAD))

    def work_through(first: int) -> None:
        for part in parts[first::threads]:
            work(part)

    with sharing_cores(threads):
        list(map_ahead(work_through, range(threads), threads))

"""The limits of the filters that spend time or memory on every column, even on one of zeros."""

from arfftools.data.core.in_use import columns_in_use
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.support.errors import DataError
from arfftools.support.weka_mode import is_weka_mode

PRUNE_ADVICE = "`arfftools prune --min 1` drops the columns that hold only zeros"

# Past these widths, the work takes minutes or gigabytes.
_MOST_FOR_NUMBERS = 5_000_000
_MOST_FOR_OBJECTS = 2_000_000
# A few rows may not make a step spend more than seconds on their columns of zeros.
_MOST_UNUSED = 200_000
_FEW_ROWS = 10_000


def require_modest_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that holds a few numbers for each column."""
    _require_at_most(_MOST_FOR_NUMBERS, schema, work)


def require_listable_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that makes an object for each column."""
    _require_at_most(_MOST_FOR_OBJECTS, schema, work)


def require_few_unused(stream: Stream, work: str) -> None:
    """Refuse data that is too wide for work that is slow for each column, even one of zeros."""
    require_listable_width(stream.schema, work)
    width = len(stream.schema.attributes)
    if width <= _MOST_UNUSED or is_weka_mode() or not stream.first_block().is_sparse:
        return
    rows = stream.peek(_FEW_ROWS)
    unused = width - len(columns_in_use(rows))
    if len(rows) < _FEW_ROWS and unused > _MOST_UNUSED:
        cause = f"{unused:,} columns of zeros are past the limit of {_MOST_UNUSED:,} for {work}"
        raise DataError(cause, advice=PRUNE_ADVICE)


def _require_at_most(limit: int, schema: Schema, work: str) -> None:
    width = len(schema.attributes)
    if width > limit:
        cause = f"{width:,} attributes are past the limit of {limit:,} for {work}"
        raise DataError(cause, advice=PRUNE_ADVICE)

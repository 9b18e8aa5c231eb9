"""The limits of the filters that spend time or memory on every column, even on one of zeros."""

from arfftools.data.core.schema import Schema
from arfftools.support.errors import DataError

PRUNE_ADVICE = "`arfftools prune --min 1` drops the columns that hold only zeros"

# Work at these widths takes a few seconds, and well under a gigabyte.
_MOST_FOR_NUMBERS = 5_000_000
_MOST_FOR_OBJECTS = 2_000_000


def require_modest_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that holds a few numbers for each column."""
    _require_at_most(_MOST_FOR_NUMBERS, schema, work)


def require_listable_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that makes an object for each column."""
    _require_at_most(_MOST_FOR_OBJECTS, schema, work)


def _require_at_most(limit: int, schema: Schema, work: str) -> None:
    width = len(schema.attributes)
    if width > limit:
        cause = f"{width:,} attributes are past the limit of {limit:,} for {work}"
        raise DataError(cause, advice=PRUNE_ADVICE)

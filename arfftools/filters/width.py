"""The limits of the filters that spend time or memory on every column, even on one of zeros."""

from arfftools.data.core.schema import Schema
from arfftools.support.errors import DataError
from arfftools.support.limits import MAX_ARFF_ATTRIBUTES, MAX_ATTRIBUTES

PRUNE_ADVICE = "; `arfftools prune --min 1` drops the columns that hold only zeros"


def require_modest_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that holds a few numbers for each column."""
    _require_at_most(MAX_ARFF_ATTRIBUTES, schema, work)


def require_listable_width(schema: Schema, work: str) -> None:
    """Refuse a header that is too wide for work that makes an object for each column."""
    _require_at_most(2 * MAX_ATTRIBUTES, schema, work)


def _require_at_most(limit: int, schema: Schema, work: str) -> None:
    width = len(schema.attributes)
    if width > limit:
        raise DataError(
            f"{width:,} attributes are past the limit of {limit:,} for {work}{PRUNE_ADVICE}"
        )

"""An expression as the test of `rows --if`."""

from collections import Counter

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags
from arfftools.data.core.schema import Schema
from arfftools.filters.expressions.expression import Expression, warn_of_impossible
from arfftools.filters.expressions.parser import parse
from arfftools.filters.expressions.terms import Inputs
from arfftools.support.errors import OptionError, counted, note, quoted


def check_expression(text: object, flag: str) -> None:
    if not isinstance(text, str):
        raise OptionError(f"takes an expression as text, not {type(text).__name__}", option=flag)
    parse(text)


class RowTest:
    """It passes the rows where the expression is true, and counts those where it is missing."""

    def __init__(self, source: str, schema: Schema) -> None:
        self._expression = Expression(source, schema).as_test()
        self._impossible: Counter[str] = Counter()
        self._missing = 0

    def passes(self, block: Dataset, rows_before: int) -> Flags:
        inputs = Inputs.of(block, self._expression.names, rows_before)
        truths = self._expression.compute(inputs, self._impossible)
        self._missing += int(np.isnan(truths).sum())
        return np.abs(truths) > 0

    def report(self) -> None:
        """Say what was counted, and start afresh."""
        warn_of_impossible(self._impossible)
        if self._missing:
            source = quoted(self._expression.source)
            note(f"dropped {counted(self._missing, 'row')} where {source} is missing")
        self._impossible = Counter()
        self._missing = 0

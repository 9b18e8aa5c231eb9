"""Weka's AttributeSelection filter."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import REGRESSION_HELP, with_scorable_class
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.filters.column_choice import ColumnChoice
from arfftools.filters.selection.cfs import best_subset
from arfftools.filters.selection.rank import SCORERS, ranking, scorable_rows
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import Traits
from arfftools.support.checks import dimension, finite
from arfftools.support.errors import OptionError, counted, note, warn
from arfftools.support.options import Option

_BY = Option(
    f"Rank by {', '.join(SCORERS)}; or let cfs search for a subset with little overlap.",
    "METHOD",
    (*SCORERS, "cfs"),
)
_DIM = Option("Keep the best N; not for cfs. [default: all, best first]", "N", check=dimension)

_THRESHOLD = Option("Keep those that score above X; not for cfs.", "X", check=finite)


@dataclass(eq=False)
class Select(ColumnChoice):
    """Keep the attributes that say most about the class.

    They come out best first (with cfs, in their old order), after any ids and strings and before
    the class. To score the result, put this step in a --recipe: it sees the class. Holds the data
    in memory; sparse data stays sparse.

    Example:
      arfftools select ionosphere.arff --by gainratio --dim 10 -o best.arff

    Attributes:
        columns_, scores_: The predictors that stay, in the output's order, and their scores.

    In Python:
        >>> data = arfftools.read("ionosphere.arff")
        >>> arfftools.Select(dim=2).fit_transform(data).schema.names
        ('a05', 'a06', 'class')
    """

    by: Annotated[str, _BY] = "infogain"
    dim: Annotated[int | None, _DIM] = None
    regression: Annotated[bool, Option(REGRESSION_HELP)] = False
    threshold: Annotated[float | None, _THRESHOLD] = None

    name = "select"
    _size_option = "dim"
    traits = Traits(
        uses_class=True, needs_true_predictors=True, works_by_column=True, keeps_sparse=True
    )
    _learned = ("columns_", "scores_")

    def _check_options(self) -> None:
        for flag, value in (("--dim", self.dim), ("--threshold", self.threshold)):
            if self.by == "cfs" and value is not None:
                raise OptionError(
                    f"cfs finds its own number of attributes: leave out {flag}", option="--by"
                )

    def _learn(self, stream: Stream) -> None:
        data = stream.collect()
        if self.regression:
            data = with_scorable_class(data, regression=True)
        if self.by == "cfs":
            self.columns_, self.scores_ = best_subset(scorable_rows(data, self.by))
        else:
            self._keep_best(data)
        predictors = len(data.schema.predictor_span("numeric", "nominal", "date"))
        keeps_all = self.dim is None and self.threshold is None and self.by != "cfs"
        hint = ", best first; --dim keeps fewer" if keeps_all else ""
        note(f"kept {len(self.columns_):,} of {counted(predictors, 'attribute')}{hint}")

    def _keep_best(self, data: Dataset) -> None:
        drops_zeros = self.threshold is not None and self.threshold >= 0
        self.columns_, self.scores_ = ranking(data, self.by, top=1 if drops_zeros else self.dim)
        self._shrink(self.dim or len(self.columns_))
        if self.threshold is not None:
            self._keep_above(self.threshold)

    def _keep_above(self, threshold: float) -> None:
        if self.scores_[0] <= threshold:
            warn(f"no attribute scores above {threshold:g}; the best has {self.scores_[0]:.6g}")
        self._shrink(int(np.count_nonzero(self.scores_ > threshold)))

    def _shrink(self, size: int) -> None:
        self.columns_ = self.columns_[:size].copy()
        self.scores_ = self.scores_[:size].copy()

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        assert schema.class_index is not None
        others = np.union1d(schema.other_columns(), schema.columns("string", "relational"))
        others = others[others != schema.class_index]
        self.kept_ = np.concatenate([others, self.columns_, [schema.class_index]])
        return super()._prepare()

    def _describe(self) -> Learned:
        return learned_table(attribute=self._names_of(self.columns_), score=self.scores_)

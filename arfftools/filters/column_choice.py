"""What remove, prune and select share: they learn which columns to keep."""

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Indices, Matrix
from arfftools.data.schema import Schema, only_columns
from arfftools.steps.filter import ColumnFilter


class ColumnChoice(ColumnFilter):
    _learned = ("kept_",)
    kept_: Indices

    def _prepare(self) -> Schema:
        return only_columns(self.input_schema_, self.kept_.tolist())

    def _needs(self) -> tuple[Schema, set[int]]:
        columns = set(range(len(self.input_schema_.attributes)))
        return self.input_schema_, columns.difference(self.kept_.tolist())

    def _apply(self, block: Dataset) -> Matrix:
        return matrix.take_columns(block.values, self.kept_)

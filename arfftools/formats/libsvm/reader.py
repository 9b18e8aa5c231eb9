"""Reading libsvm."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema, first_number, numbered_attributes
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.first_pass import Spool
from arfftools.formats.libsvm.cells import CLASS_INDEX, QUERY_INDEX, Cells, cells_of
from arfftools.formats.libsvm.classes import label_codes, with_unseen_labels
from arfftools.formats.libsvm.labels import LabelSets, SeveralLabelsError, are_indicators
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import DataError, blaming, warn
from arfftools.support.weka_mode import is_weka_mode

Reading = Callable[[], Iterable[bytes]]  # starts the text afresh

_BLOCK_BYTES = 2**19  # a row of libsvm is short, and its projection may be ten times its size
_QUERY = Attribute("qid", mark="id")


@dataclass
class _Survey:
    """What a first pass finds. `classes` is filled only if they are labels."""

    rows: int = 0
    rows_with_index_0: int = 0
    last_index: int = 0
    has_queries: bool = False
    classes: set[float] = field(default_factory=set)


def open_libsvm(request: ReadRequest) -> Stream:
    """Go over the rows once now, since the last may be the widest. A pipe goes to a spool."""
    spool = None if files.can_reread(request.source) else Spool()
    if spool is not None:
        deque(spool.keeping(files.utf8_chunks(request.source, _BLOCK_BYTES)), maxlen=0)

    def read() -> Iterable[bytes]:
        return files.utf8_chunks(request.source, _BLOCK_BYTES) if spool is None else spool

    if request.like and are_indicators(request.like):
        return _open_with_several_labels(request, read)
    try:
        return _open_with_one_class(request, read)
    except SeveralLabelsError:
        if is_weka_mode() or request.like:
            raise
        return _open_with_several_labels(request, read)


def _open_with_several_labels(request: ReadRequest, read: Reading) -> Stream:
    label_sets = LabelSets()
    survey = _survey(label_sets.coded(read()), wants_classes=False)
    labels = label_sets.attributes(request.like)
    if not labels:
        raise DataError("no row opens with a class or a label")
    indicators = label_sets.indicators(labels)

    def label_columns(codes: matrix.Floats) -> matrix.Matrix:
        if not np.isin(codes, np.arange(indicators.shape[0])).all():
            raise DataError("some rows have several labels, so all labels must be whole numbers")
        return indicators[codes.astype(np.intp)]

    return _stream(request, lambda: label_sets.coded(read()), survey, labels, label_columns)


def _open_with_one_class(request: ReadRequest, read: Reading) -> Stream:
    trained_class = request.like.class_attribute if request.like else None
    trained_labels = trained_class.labels if trained_class else ()
    has_labels = trained_class is not None and trained_class.kind == "nominal"
    survey = _survey(read(), has_labels)
    if survey.has_queries and is_weka_mode():
        warn(f"{request.name}: the rows have a qid, which is left out")
        survey.has_queries = False
    target = Attribute("class")
    if trained_class:
        target = with_unseen_labels(trained_class, survey.classes)
    codes = label_codes(target.labels, trained_labels)

    def class_column(numbers: matrix.Floats) -> matrix.Matrix:
        if has_labels:
            numbers = np.array([codes.get(number, np.nan) for number in numbers.tolist()], float)
        return numbers[:, None]

    return _stream(request, read, survey, [target], class_column)


def _stream(
    request: ReadRequest,
    read: Reading,
    survey: _Survey,
    targets: list[Attribute],
    target_columns: Callable[[matrix.Floats], matrix.Matrix],
) -> Stream:
    """Give the rows. `target_columns` makes the last columns from the numbers that open them."""
    others = [_QUERY, *targets] if survey.has_queries else targets
    # Indices count from 1, but scikit-learn writes them from 0.
    is_from_0 = survey.rows_with_index_0 or (request.like and "x0" in request.like.positions)
    first_index = 0 if is_from_0 else 1
    attributes = _attributes(request.like, survey, first_index, others)
    schema = Schema(files.stem(request.source), attributes)
    if labels := schema.marked_columns("label"):
        schema = schema.with_labels(labels)
    schema = request.with_roles(schema)

    def block_of(cells: Cells) -> Dataset:
        classes = cells.numbers[cells.indices == CLASS_INDEX]
        parts = [_predictors(cells, first_index, len(attributes) - len(others))]
        if survey.has_queries:
            parts.append(_queries(cells, len(classes))[:, None])
        values = matrix.stack([*parts, target_columns(classes)], axis=1)
        values.eliminate_zeros()
        return Dataset(schema, values, np.ones(len(classes)))

    def blocks() -> Iterator[Dataset]:
        with blaming(request.name):
            yield from filter(len, map(block_of, cells_of(read())))

    return Stream(schema, blocks(), blocks)


def _survey(chunks: Iterable[bytes], wants_classes: bool) -> _Survey:
    survey = _Survey()
    for indices, numbers in cells_of(chunks):
        is_class = indices == CLASS_INDEX
        survey.rows += int(np.count_nonzero(is_class))
        survey.rows_with_index_0 += int(np.count_nonzero(indices == 0))
        survey.last_index = int(indices.max(initial=survey.last_index))
        survey.has_queries |= bool((indices == QUERY_INDEX).any())
        if wants_classes:
            survey.classes.update(numbers[is_class & ~np.isnan(numbers)].tolist())
    if not survey.rows:
        raise DataError("the input is empty", line=1)
    return survey


def _predictors(cells: Cells, first_index: int, width: int) -> matrix.Matrix:
    is_pair = cells.indices >= 0
    columns = cells.indices[is_pair] - first_index
    if len(columns) and not 0 <= columns.min() <= columns.max() < width:
        raise DataError("the file changed while it was being read")
    # A row's pairs start at its class, less all the cells before it that are no pairs.
    non_pairs = np.flatnonzero(~is_pair)
    pairs_before = non_pairs - np.arange(len(non_pairs))
    starts = pairs_before[cells.indices[non_pairs] == CLASS_INDEX]
    bounds = np.append(starts, len(columns)).astype(np.int32)
    return matrix.sparse((cells.numbers[is_pair], columns, bounds), (len(starts), width))


def _queries(cells: Cells, rows: int) -> matrix.Floats:
    queries = np.full(rows, np.nan)
    is_query = cells.indices == QUERY_INDEX
    queries[cells.row_numbers()[is_query]] = cells.numbers[is_query]
    return queries


def _attributes(
    like: Schema | None, survey: _Survey, first_index: int, others: list[Attribute]
) -> tuple[Attribute, ...]:
    """Name the predictors by their indices, or else after the trained ones, in order."""
    width = survey.last_index + 1 - first_index
    named = {}
    if like is not None:
        trained = like.predictor_span("numeric", "date")
        trained_first = first_number(like, trained)
        if trained_first is not None and _counts_alike(survey, trained_first, len(trained)):
            width = max(width, trained_first + len(trained) - first_index)
        elif trained_first is not None:  # x1 is index 0
            first_index = trained_first
            width = len(trained)
        else:
            named = {place: like.attributes[column] for place, column in enumerate(trained)}
            width = max(width, len(named))
    numbers = range(first_index, first_index + width + len(others))
    return numbered_attributes("x", numbers, named | dict(enumerate(others, width)))


def _counts_alike(survey: _Survey, trained_first: int, trained_width: int) -> bool:
    """Tell whether an index means the column that it meant in training; DataError if unclear.

    A file that counts from 0 shows it only if some row has a value in its first column.
    """
    if trained_first == 0:
        if survey.rows_with_index_0 or survey.last_index != trained_width:
            return True
        raise _unclear_first_index(with_0="the training file", without_0="this file")
    if not survey.rows_with_index_0:
        return True
    # A column that most rows use here would hardly have been empty in all of training.
    is_0_common = 2 * survey.rows_with_index_0 > survey.rows
    if is_0_common and survey.last_index < trained_width:
        return False
    if not is_0_common and survey.last_index == trained_width:
        return True
    raise _unclear_first_index(with_0="this file", without_0="the training file")


def _unclear_first_index(with_0: str, without_0: str) -> DataError:
    return DataError(
        f"{with_0} uses index 0 and {without_0} does not, so their columns may be one apart",
        advice=f"if both count from 0, add 0:0 to a row of {without_0}; if not, renumber "
        f"{with_0} with `arfftools convert --to libsvm`",
    )

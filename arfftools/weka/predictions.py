"""Each row's prediction as Weka lists it, and the file of its threshold curve."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values, label_index
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import as_stream
from arfftools.data.core.texts import format_aligned, format_as_weka
from arfftools.evaluation.figures import curve
from arfftools.evaluation.results import Evaluation
from arfftools.formats import files
from arfftools.formats.arff.tokens import quote
from arfftools.schemes.ranges import positions
from arfftools.schemes.scheme import Scheme, UnsupportedError
from arfftools.weka.writing import cell_texts, write_arff, write_csv

_LAST_THRESHOLD_STEP = 1e-5  # above the highest probability, so that no row is positive


def predictions_text(output: Scheme, data: Dataset, outputs: Floats, numbers: Iterable[int]) -> str:
    """In PlainText's or CSV's format. `numbers` are what the rows are listed as."""
    if output.name == "Null":
        return ""
    schema = data.schema
    labels = schema.attributes[schema.class_index or 0].labels
    listed = [] if output["-p"] == "0" else positions(output["-p"], len(schema.attributes))
    columns = sorted(set(listed) - {schema.class_index})
    names = [schema.names[column] for column in columns]
    others: list[list[str]] = [[]] * len(data)
    if columns:
        shown = matrix.take_columns(data.values, columns)
        others = cell_texts(with_values(data, schema.only_columns(columns), shown))
    heads = ["inst#", "actual", "predicted", "error"]
    if labels:
        heads.append("distribution" if output["-distribution"] else "prediction")
    pairs = zip(class_values(data).tolist(), outputs.tolist(), strict=True)
    cells = (_of_labels(output, labels, *pair) if labels else _of_number(*pair) for pair in pairs)
    rows = zip(numbers, cells, others, strict=True)
    lines = (_csv_lines if output.name == "CSV" else _plain_lines)(
        output, labels, heads, names, rows
    )
    return "".join(line + "\n" for line in lines)


Rows = Iterable[tuple[int, list[str] | list[float], list[str]]]


def _of_labels(
    output: Scheme, labels: tuple[str, ...], actual: float, probabilities: list[float]
) -> list[str]:
    """The actual and the predicted label, the mark of an error, and the probabilities."""
    truth = "1:?" if math.isnan(actual) else f"{int(actual) + 1}:{quote(labels[int(actual)])}"
    if not max(probabilities):
        return [truth, "?", "", "?"]
    best, decimals = probabilities.index(max(probabilities)), output["-decimals"]
    texts = [format_as_weka(probabilities[best], decimals)]
    if output["-distribution"]:
        texts = [
            "*" * (i == best) + format_as_weka(p, decimals) for i, p in enumerate(probabilities)
        ]
    is_wrong = actual != best and not math.isnan(actual)
    return [truth, f"{best + 1}:{labels[best]}", "+" * is_wrong, *texts]


def _of_number(actual: float, outputs: list[float]) -> list[float]:
    predicted = outputs[0] or math.nan  # Weka takes a prediction of exactly 0 for none
    return [actual, predicted, predicted - actual]


def _plain_lines(
    output: Scheme, labels: tuple[str, ...], heads: list[str], names: list[str], rows: Rows
) -> Iterator[str]:
    decimals = output["-decimals"]
    width = decimals + 7
    top = "    inst#     actual  predicted " + (" ".join(heads[3:]) if labels else "     error")
    yield top + (f" ({','.join(names)})" if output["-p"] not in ("", "0") else "")
    for index, cells, others in rows:
        texts = [
            c
            if isinstance(c, str)
            else "?"
            if math.isnan(c)
            else format_aligned(c, width, decimals)
            for c in cells
        ]
        if labels:
            line = f"{texts[0]:>{width}} {texts[1]:>{width}} {texts[2]:^5} {','.join(texts[3:])}"
        else:
            line = " ".join(text.rjust(width) for text in texts)
        yield f"{index:9} {line} " + (f"({','.join(others)})" if others else "")


def _csv_lines(
    output: Scheme, labels: tuple[str, ...], heads: list[str], names: list[str], rows: Rows
) -> Iterator[str]:
    decimals, delimiter = output["-decimals"], "\t" if output["-use-tab"] else ","
    blanks = [""] * (len(labels) - 1) if output["-distribution"] else []
    yield delimiter.join([*heads, *blanks, *names])
    for index, cells, others in rows:
        texts = [
            c if isinstance(c, str) else "?" if math.isnan(c) else format_as_weka(c, decimals)
            for c in cells
        ]
        yield delimiter.join([str(index), *texts, *others])


def write_thresholds(evaluation: Evaluation, label: str, target: str) -> None:
    """The counts and rates at each threshold on a label's probability; by default the first's."""
    code = label_index(label, evaluation.labels) if label else 0
    scores = evaluation.results[0].probabilities[:, code]
    true, false = (c[::-1] for c in curve(scores, evaluation.actual == code, evaluation.weights))
    positives, negatives, thresholds = true[0], false[0], np.unique(scores)
    with np.errstate(divide="ignore", invalid="ignore"):
        precision, recall = true / (true + false), true / positives
        size = (true + false) / (positives + negatives)
        columns = {
            "True Positives": true,
            "False Negatives": positives - true,
            "False Positives": false,
            "True Negatives": negatives - false,
            "False Positive Rate": false / negatives,
            "True Positive Rate": recall,
            "Precision": precision,
            "Recall": recall,
            "Fallout": false / (true + false),
            "FMeasure": 2 * precision * recall / (precision + recall),
            "Sample Size": size,
            "Lift": np.where(size * positives < 1, np.nan, true / (size * positives)),
            "Threshold": np.append(thresholds, thresholds[-1] + _LAST_THRESHOLD_STEP),
        }
    schema = Schema("ThresholdCurve", tuple(map(Attribute, columns)), None)
    data = as_stream(Dataset(schema, np.column_stack(list(columns.values())), np.ones(len(true))))
    if files.extension(target) == ".csv":
        write_csv(data, target, names=map(quote, columns))
    elif files.extension(target) == ".arff":
        write_arff(data, target, gap="")
    else:
        raise UnsupportedError("-threshold-file is supported only for .csv and .arff")

"""Each tested row's predicted label, as CSV."""

import math

import numpy as np

from arfftools.evaluation.scoring import Evaluation
from arfftools.formats import files
from arfftools.formats.csv.formulas import guard
from arfftools.formats.csv.writer import csv_bytes


def write_predictions(
    evaluation: Evaluation, target: files.Location, *, raw_text: bool = False
) -> None:
    """A line for each classifier and tested row. `row` counts from 1 in the row's own file."""
    # Index -1, for a missing class or no prediction, finds the empty text at the end.
    labels = [*(evaluation.labels if raw_text else map(guard, evaluation.labels)), ""]
    actual = [labels[-1 if math.isnan(code) else int(code)] for code in evaluation.actual]
    with files.writing(target) as file:
        file.write(csv_bytes([("classifier", "row", "actual", "predicted", "probability")]))
        for result in evaluation.results:
            predicted = [labels[code] for code in result.predicted]
            columns = (evaluation.rows + 1, actual, predicted, np.round(result.probability, 6))
            file.write(csv_bytes((result.classifier, *row) for row in zip(*columns, strict=True)))

"""The file of a threshold curve."""

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import label_index
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import as_stream
from arfftools.formats import files
from arfftools.formats.arff.tokens import quote
from arfftools.scoring.figures import curve
from arfftools.scoring.results import Scores
from arfftools.weka.files.writing import write_arff, write_csv
from arfftools.weka.table.scheme import UnsupportedError

_LAST_THRESHOLD_STEP = 1e-5  # above the highest probability, so that no row is positive


def write_thresholds(evaluation: Scores, label: str, target: str) -> None:
    """Write the counts and rates at each threshold. By default the first label is positive."""
    code = label_index(label, evaluation.labels) if label else 0
    scores = evaluation.results[0].probabilities[:, code]
    true, false = curve(scores, evaluation.actual == code, evaluation.weights)
    true = true[::-1]  # from the lowest threshold, at which every row is positive
    false = false[::-1]
    positives = true[0]
    negatives = false[0]
    thresholds = np.unique(scores)
    with np.errstate(divide="ignore", invalid="ignore"):
        precision = true / (true + false)
        recall = true / positives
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

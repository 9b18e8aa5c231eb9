import numpy as np
import pytest
from support import weka as real

import arfftools
from arfftools import Dataset
from arfftools.reports.scores import evaluation_text


def printed_matrix(data):
    evaluation = arfftools.evaluate(data, "nb", folds=2)
    (block,) = [b for b in evaluation_text(evaluation).split("\n\n") if b.startswith("actual")]
    heading, *lines = block.splitlines()
    return heading.split()[3:], lines, evaluation.results[0]


@pytest.mark.parametrize(
    ("example", "first_heading"), [("iris", "Iris-setosa"), ("glass", "a"), ("soybean", "a")]
)
def test_a_confusion_matrix_is_one_grid(example, first_heading):
    headings, lines, result = printed_matrix(arfftools.read(real.example(example)))
    assert headings[0] == first_heading
    cells = [list(map(int, line.split()[-len(headings) :])) for line in lines]
    assert cells == result.tally.counts.tolist()
    if first_heading == "a":
        labels = [result.per_class[code].label for code in result.tally.classes]
        for letter, label, line in zip(headings, labels, lines, strict=True):
            assert line.startswith(f"{letter} = {label} ")


def test_letters_go_on_past_z():
    classes = np.arange(120) % 30
    headings, lines, _ = printed_matrix(Dataset.from_arrays(classes[:, None], classes))
    assert (headings[25:28], len(lines)) == (["z", "aa", "ab"], 30)

"""What always guessing the majority class, or the mean, scores on a study's splits."""

from typing import Any

import numpy as np

from arfftools.data.dataset import Dataset, with_values
from arfftools.data.labels import class_values
from arfftools.data.schema import only_columns
from arfftools.evaluation.figures import Tested, figures
from arfftools.evaluation.metrics import METRICS
from arfftools.steps.classifier import prior_of
from arfftools.study.design import Split, rows_of, splits_of
from arfftools.study.settings import StudySettings
from arfftools.study.significance import mean_of


class Guess:
    """It costs next to nothing, so it is worked out anew each time, and is no trial."""

    def __init__(self, data: Dataset, settings: StudySettings) -> None:
        assert data.schema.class_index is not None
        schema = only_columns(data.schema, [data.schema.class_index])
        classes = with_values(data, schema, class_values(data)[:, None])
        self._figures: dict[Split, dict[str, Any]] = {}
        for split in splits_of(settings):
            train, test = map(classes.take, rows_of(classes, settings, split))
            priors = np.tile(prior_of(train), (len(test), 1))
            tested = Tested(schema.attributes[0].labels, class_values(test), test.weights, priors)
            found = figures(tested, priors)
            self._figures[split] = {m.field: found.get(m.field) for m in METRICS.values()}

    def by_split(self, field: str) -> dict[Split, float]:
        """Of the splits where the figure is defined."""
        return {split: own[field] for split, own in self._figures.items() if own[field] is not None}

    def mean(self, field: str) -> float | None:
        return mean_of(self.by_split(field).values())

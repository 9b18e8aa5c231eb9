"""What ``rp --runs`` gives: each seed's file and scores, and their spread."""

import statistics
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arfftools.scoring.conditions import Conditions
from arfftools.scoring.results import Result

_SUMMARISED = ("percent_correct", "f_measure", "train_seconds", "test_seconds")


class Run(NamedTuple):
    """One seed's file and scores."""

    seed: int
    file: str
    seconds: float  # to draw the matrix and project
    results: list[Result]


@dataclass(frozen=True, eq=False)
class Runs:
    """`full` scores the unreduced data. It is empty, like each run's results, without scoring."""

    runs: list[Run]
    full: list[Result]
    train_rows: int | None
    test_rows: int | None
    class_name: str | None = None
    conditions: Conditions = field(default_factory=Conditions)
    dominance: str | None = None  # says which column outweighs the rest, if one does

    @property
    def summary(self) -> list[dict[str, Any]]:
        """For each classifier, the min, mean and max of each figure over the runs."""
        return [
            {"classifier": full.classifier}
            | {
                figure: spread([getattr(run.results[index], figure) for run in self.runs])
                for figure in _SUMMARISED
            }
            for index, full in enumerate(self.full)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Give what ``rp --runs --json`` prints."""
        return {
            "class": self.class_name,
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            **self.conditions.to_dict(),
            "runs": [
                run._asdict() | {"results": [result.to_dict() for result in run.results]}
                for run in self.runs
            ],
            "full": [result.to_dict() for result in self.full],
            "summary": self.summary,
        }


def spread(figures: list[Any]) -> dict[str, float | None]:
    if None in figures:
        return dict.fromkeys(("min", "mean", "max"))
    return {"min": min(figures), "mean": statistics.fmean(figures), "max": max(figures)}

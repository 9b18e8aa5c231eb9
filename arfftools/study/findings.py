"""What a study found, as plain data for its reports."""

from dataclasses import asdict, dataclass
from typing import Any

from arfftools.study.answers import Answer, Best
from arfftools.study.plan import Plan
from arfftools.study.settings import StudySettings
from arfftools.study.summary import SummaryRow
from arfftools.study.trials import Trial


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StudyFindings:
    """The fields of a `Study`."""

    relation: str
    class_name: str
    plan: Plan
    trials: list[Trial]
    summary: list[SummaryRow]
    answers: list[Answer]
    best: Best | None
    baseline: float | None
    baseline_percent: float | None

    @property
    def settings(self) -> StudySettings:
        return self.plan.settings

    def to_dict(self) -> dict[str, Any]:
        """Give what ``study --json`` prints."""
        return {
            "class": self.class_name,
            "settings": asdict(self.settings),
            **self.plan.conditions.to_dict(),
            "summary": [row._asdict() for row in self.summary],
            "answers": [_as_dict(answer) for answer in self.answers],
            "best": None if self.best is None else _as_dict(self.best),
            "baseline": self.baseline,
            "baseline_percent": self.baseline_percent,
        }


def _as_dict(advice: Answer | Best) -> dict[str, Any]:
    loss = None if advice.loss is None else advice.loss._asdict()
    return advice._asdict() | {"loss": loss}

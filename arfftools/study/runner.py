"""A whole study: plan it, run what is not done yet, sum it up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.formats.files import Location
from arfftools.study.answers import Adviser, metric_of
from arfftools.study.readiness import check_and_resolve
from arfftools.study.running.workers import Task, gathered, workers_for
from arfftools.study.settings import StudySettings, unreduced_names
from arfftools.study.storage.folder import SUMMARY, TRIALS, opened
from arfftools.study.storage.resuming import FOLDER_KIND, claim, has_metric
from arfftools.study.summary import Answer, Baseline, Best, SummaryRow, dim_used, summarize
from arfftools.study.trials import Trial, TrialKey, key_of, planned_trials, run_trials
from arfftools.support.errors import counted, note, warn


@dataclass(frozen=True, eq=False)
class Study:
    """A finished study. `settings` are complete: they include the dimensions that were chosen.

    `best` is None if no reduction clearly beats the guess of the majority class, or of the mean.
    `baseline` is what that guess scores in the metric.
    """

    relation: str
    settings: StudySettings
    trials: list[Trial]
    summary: list[SummaryRow]
    answers: list[Answer]
    best: Best | None = None
    baseline: float | None = None
    baseline_percent: float | None = None
    class_name: str = ""

    def to_dict(self) -> dict[str, Any]:
        """What ``study --json`` prints."""
        return {
            "class": self.class_name,
            "settings": asdict(self.settings),
            "summary": [row._asdict() for row in self.summary],
            "answers": list(map(_with_loss, self.answers)),
            "best": self.best and _with_loss(self.best),
            "baseline": self.baseline,
            "baseline_percent": self.baseline_percent,
        }


def _with_loss(advice: Answer | Best) -> dict[str, Any]:
    return advice._asdict() | {"loss": advice.loss and advice.loss._asdict()}


def run_study(
    data: Dataset,
    settings: StudySettings | None = None,
    *,
    out_dir: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Cross methods, dimensions, runs, splits and classifiers.

    With `out_dir`, trials are kept there as they finish, and a later call runs only the rest.
    `jobs` is the number of processes (by default, one a core); `scheduler` is a Dask address.
    """
    is_resumed = out_dir is not None and Path(out_dir, FOLDER_KIND.manifest).exists()
    data, settings, width = check_and_resolve(
        data, settings or StudySettings(), is_resumed=is_resumed
    )
    keys, baseline = planned_trials(settings), Baseline(data, settings)
    with workers_for(jobs, scheduler) as workers, opened(out_dir, FOLDER_KIND) as folder:
        known = {key_of(trial): trial for trial in claim(folder, data, settings)}
        lacking = [s for s in keys if s not in known or not has_metric(known[s], settings)]
        note(f"settings: {settings.as_options()}")
        batches = workers([data], _tasks(lacking, settings))
        found = gathered(batches, folder, left=len(lacking), reused=len(keys) - len(lacking))
        known |= {key_of(trial): trial for trial in found}
        trials = [known.pop(key) for key in _in_table_order(keys, settings)]
        # What is left in `known` was asked for by earlier runs, and is kept for later ones.
        folder.write_table(TRIALS, Trial._fields, [*trials, *known.values()])
        summary = summarize(trials, settings.metric or "percent", baseline)
        folder.write_table(SUMMARY, SummaryRow._fields, summary)
    _remark_on_trials(trials, summary, settings, width)
    adviser = Adviser(trials, summary, settings, baseline)
    advice = (adviser.answers(), adviser.best(width))
    baselines = (baseline.mean(metric_of(settings).field), baseline.mean("percent_correct"))
    class_name = data.schema.class_name
    return Study(data.schema.relation, settings, trials, summary, *advice, *baselines, class_name)


def _tasks(keys: Sequence[TrialKey], settings: StudySettings) -> list[Task]:
    """One for each run of a method; but a split's methods stay together to share a recipe's fit."""
    groups: dict[object, list[TrialKey]] = defaultdict(list)
    for key in keys:
        run = () if settings.recipe else (key.method, key.run)
        groups[key.repeat, key.fold, *run].append(key)
    return [Task(0, partial(run_trials, settings, group)) for group in groups.values()]


def _in_table_order(keys: Sequence[TrialKey], settings: StudySettings) -> list[TrialKey]:
    methods = [*unreduced_names(settings).values(), *settings.methods]
    classifiers = settings.classifiers
    return sorted(
        keys, key=lambda s: (methods.index(s.method), s.dim, classifiers.index(s.classifier))
    )


def _remark_on_trials(
    trials: Sequence[Trial], summary: Sequence[SummaryRow], settings: StudySettings, width: int
) -> None:
    asked = max(settings.dims or ())
    most = {row.method: dim_used(row) for row in summary if row.dim}
    if short := [f"{method} {dim:,}" for method, dim in most.items() if dim < asked]:
        warn(f"the rank or the attributes give fewer than {asked:,} dimensions: {', '.join(short)}")
    if wide := [method for method, dim in most.items() if dim > width]:
        warn(f"past the data's {counted(width, 'column')}, {' or '.join(wide)} is no reduction")
    metric = metric_of(settings)
    if undefined := sum(getattr(trial, metric.field) is None for trial in trials):
        warn(
            f"the {metric.title} is undefined in {counted(undefined, 'trial')}, where a class was "
            "never predicted or never tested; --metric macro-f always has a value"
        )

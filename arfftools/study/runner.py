"""A whole study: plan it, run what is not done yet, sum it up."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from arfftools.data.dataset import Dataset
from arfftools.data.labels import with_nominal_class
from arfftools.evaluation.doubts import remark_on_data
from arfftools.evaluation.splits import split_rows
from arfftools.formats.files import Location
from arfftools.recipes.contenders import as_pipelines
from arfftools.study import tasks
from arfftools.study.folder import SUMMARY, TRIALS, opened
from arfftools.study.resuming import LAYOUT, claim
from arfftools.study.settings import FULL, StudySettings
from arfftools.study.summary import Answer, SummaryRow, find_answers, summarize
from arfftools.study.trials import Task, Trial, plan, run_task
from arfftools.study.workers import gathered, hired
from arfftools.support.errors import counted, note, warn
from arfftools.support.limits import require_cells


@dataclass(frozen=True, eq=False)
class Study:
    """A finished study. `settings` are complete: they include the dimensions that were chosen."""

    relation: str
    settings: StudySettings
    trials: list[Trial]
    summary: list[SummaryRow]
    answers: list[Answer]

    def to_dict(self) -> dict[str, Any]:
        """What ``study --json`` prints."""
        return {
            "settings": asdict(self.settings),
            "summary": [row._asdict() for row in self.summary],
            "answers": [a._asdict() | {"loss": a.loss._asdict()} for a in self.answers],
        }


def run_study(
    data: Dataset,
    settings: StudySettings | None = None,
    *,
    out_dir: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Cross methods, dimensions, runs, splits and classifiers.

    With `out_dir`, trials are kept there as they finish, and a later call resumes from them.
    `jobs` is the number of processes (by default, one a core); `scheduler` is a Dask address.
    """
    data = with_nominal_class(data, "a study")
    settings = (settings or StudySettings())._settled(data)
    split_rows(len(data), settings._training_size(len(data)), settings.split_seed)
    if data.is_sparse and settings.standardize:
        purpose = "standardising the sparse baseline, which --no-standardize avoids,"
        require_cells(len(data), len(data.schema.attributes), purpose)
    sizes = plan(settings)
    with hired(jobs, scheduler) as workers, opened(out_dir, LAYOUT) as folder:
        trials = _whole_tasks(folder.trials, sizes)
        done = {_task(trial) for trial in trials}
        lacking = [task for task in sizes if task not in done]
        claim(folder, data, settings, trials)
        remark_on_data(as_pipelines(settings.classifiers), data, data.schema)
        note(f"settings: {settings.as_options()}")
        work = [tasks.Task(0, partial(run_task, settings=settings, task=t)) for t in lacking]
        left = sum(sizes[task] for task in lacking)
        trials += gathered(workers([data], work), folder, left=left, reused=len(trials))
        order = (FULL, *settings.methods)
        trials.sort(
            key=lambda t: (
                order.index(t.method),
                t.dim,
                settings.classifiers.index(t.classifier),
                _task(t),
            )
        )
        study = Study(
            data.schema.relation,
            settings,
            trials,
            summarize(trials),
            find_answers(trials, settings),
        )
        _warn_of_low_rank(trials)
        if folder:
            folder.write_table(TRIALS, Trial._fields, trials)
            folder.write_table(SUMMARY, SummaryRow._fields, study.summary)
    return study


def _task(trial: Trial) -> Task:
    return Task(trial.method, trial.repeat, trial.run)


def _whole_tasks(trials: list[Trial], sizes: dict[Task, int]) -> list[Trial]:
    by_task: dict[Task, dict[object, Trial]] = defaultdict(dict)
    for trial in trials:
        by_task[_task(trial)][trial.dim, trial.classifier] = trial
    whole = (found for task, found in by_task.items() if len(found) == sizes.get(task))
    return [trial for found in whole for trial in found.values()]


def _warn_of_low_rank(trials: list[Trial]) -> None:
    ranks = {t.method: t.columns for t in trials if t.dim and t.columns and t.columns < t.dim}
    for method, rank in ranks.items():
        warn(f"{method} has only {counted(rank, 'component')} here, so larger dimensions repeat it")

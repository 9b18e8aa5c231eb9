"""A whole study: plan it, run what is not done yet, sum it up."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from arfftools.data.core.dataset import Dataset
from arfftools.formats.files import Location
from arfftools.study.answers import Adviser
from arfftools.study.findings import StudyFindings
from arfftools.study.plan import Plan
from arfftools.study.readiness import plan_study
from arfftools.study.reporting.study_text import study_text
from arfftools.study.running.tasks import Task
from arfftools.study.running.workers import gather, workers_for
from arfftools.study.settings import StudySettings
from arfftools.study.storage.folder import SUMMARY, TRIALS, opened
from arfftools.study.storage.study_folder import STUDY_FOLDER, claim_for_study, still_valid
from arfftools.study.summary import Baseline, SummaryRow, summarize
from arfftools.study.trials import Trial, TrialKey, planned_trials, run_trials
from arfftools.support.allow import Allowed, allowing
from arfftools.support.checks import one_of
from arfftools.support.errors import counted, warn

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(StudyFindings):
    """A finished study. It prints as the command's report.

    Attributes:
        settings: With the defaults that were chosen, such as the dimensions.
        trials, summary, answers: Lists of `Trial`, `SummaryRow` and `Answer`.
        best: None if no reduction clearly beats the guess of the majority class, or of the mean.
        baseline: What that guess scores in the metric.
    """

    def __repr__(self) -> str:
        return study_text(self)

    def plot(self, classifier: str | None = None) -> "Figure":
        """Draw the score against the dimension, by default for the recommended classifier."""
        from arfftools.study.reporting.study_plots import accuracy_plot

        if classifier is None:
            classifier = self.best.classifier if self.best else next(iter(self.plan.classifiers))
        return accuracy_plot(self, one_of(classifier, self.plan.classifiers, "classifier"))


def run_study(
    data: Dataset,
    settings: StudySettings | None = None,
    *,
    out_dir: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    allow: Allowed = (),
) -> Study:
    """Score every method, dimension and classifier on repeated splits.

    With `out_dir`, trials are kept there as they finish, and a later call runs only the rest.
    `jobs` is the number of processes (by default, one a core); `scheduler` is a Dask address.

    In Python:
        >>> radar = arfftools.read("ionosphere.arff")
        >>> settings = arfftools.StudySettings(dims=[2, 10], methods=["pca"], classifiers=["nb"])
        >>> arfftools.run_study(radar, settings, jobs=1).best.recipe
        'pca --dim 10 | nb'
    """
    if settings is None:
        settings = StudySettings()
    with allowing(allow):
        data, plan = plan_study(data, settings, out_dir)
        keys = planned_trials(plan)
        baseline = Baseline(data, plan)

    with workers_for(jobs, scheduler) as workers, opened(out_dir, STUDY_FOLDER) as folder:
        known = {trial.key: trial for trial in claim_for_study(folder, data, plan)}
        reused = still_valid([known[key] for key in keys if key in known], data, plan)
        lacking = [key for key in keys if key not in reused]
        batches = workers([data], _tasks(lacking, plan))
        for trial in gather(batches, folder, to_run=len(lacking), reused=len(reused)):
            known[trial.key] = trial
        trials = [known.pop(key) for key in _in_table_order(keys, plan)]
        # What is left in `known` was asked for by earlier runs, and is kept for later ones.
        folder.write_table(TRIALS, Trial._fields, [*trials, *known.values()])
        summary = summarize(trials, plan, baseline)
        folder.write_table(SUMMARY, SummaryRow._fields, summary)

    _warn_of_surprises(trials, summary, plan)
    adviser = Adviser(trials, summary, plan, baseline)
    return Study(
        relation=data.schema.relation,
        class_name=data.schema.class_name,
        plan=plan,
        trials=trials,
        summary=summary,
        answers=adviser.answers(),
        best=adviser.best(),
        baseline=baseline.mean(plan.metric.field),
        baseline_percent=baseline.mean("percent_correct"),
    )


def _tasks(keys: Sequence[TrialKey], plan: Plan) -> list[Task]:
    """Make a task of each run of a method; or of each split, if its methods share a --recipe."""
    groups: dict[object, list[TrialKey]] = defaultdict(list)
    for key in keys:
        if plan.ahead:
            groups[key.repeat, key.fold].append(key)
        else:
            groups[key.repeat, key.fold, key.method, key.run].append(key)
    return [Task(0, partial(run_trials, plan, group)) for group in groups.values()]


def _in_table_order(keys: Sequence[TrialKey], plan: Plan) -> list[TrialKey]:
    methods = [*plan.unreduced_names.values(), *plan.methods]
    classifiers = list(plan.classifiers)

    def place(key: TrialKey) -> tuple[int, int, int]:
        return methods.index(key.method), key.dim or 0, classifiers.index(key.classifier)

    return sorted(keys, key=place)


def _warn_of_surprises(trials: Sequence[Trial], summary: Sequence[SummaryRow], plan: Plan) -> None:
    asked = max(plan.dims)
    largest_dims = {row.method: row.dim_used for row in summary if row.dim}
    if short := [f"{method} {dim:,}" for method, dim in largest_dims.items() if dim < asked]:
        warn(f"the rank or the attributes give fewer than {asked:,} dimensions: {', '.join(short)}")
    if too_wide := [method for method, dim in largest_dims.items() if dim > plan.width]:
        columns = counted(plan.width, "column")
        warn(f"past the data's {columns}, {' or '.join(too_wide)} is no reduction")
    unscored = {(t.repeat, t.fold) for t in trials if getattr(t, plan.metric.field) is None}
    if unscored:
        warn(
            f"the test rows of {counted(len(unscored), 'split')} lack a class, so no method has a "
            f"{plan.metric.title} there",
            advice="--metric macro-f always has a value",
        )

"""What a study may take over from its folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.formats.files import Location
from arfftools.scoring.metrics import METRICS
from arfftools.study.methods import FULL, is_unreduced
from arfftools.study.plan import Plan
from arfftools.study.reductions import method_steps
from arfftools.study.storage.digests import data_digests, file_digests
from arfftools.study.storage.folder import Folder, FolderKind
from arfftools.study.storage.migrations import STUDY_VERSION, DataQuirks, has_changed, migrate_study
from arfftools.study.storage.report_files import report_names, require_replaceable
from arfftools.study.trials import Trial, TrialKey, trial_steps
from arfftools.support.errors import quoted

STUDY_FOLDER = FolderKind("study", STUDY_VERSION, Trial, migrate_study)
# These decide which trials there are, or how they are read, but not what any of them scores.
_MAY_CHANGE = (
    "dims",
    "methods",
    "own_methods",
    "classifiers",
    "repeats",
    "metric",
    "tolerance",
    "encoding",
    "regression",  # the data's hash holds the kind of its class
)


def has_trials(out_dir: Location | None) -> bool:
    return out_dir is not None and bool(_peek(out_dir).trials)


def require_report_replaceable(out_dir: Location, plan: Plan, relation: str) -> None:
    """Refuse the folder if the report would replace a file that is not this study's."""
    _require_replaceable(out_dir, _peek(out_dir), plan, relation)


def _require_replaceable(out_dir: Location, folder: Folder, plan: Plan, relation: str) -> None:
    unmarked = folder.unmarked_files if folder.data.get("relation") == relation else {}
    require_replaceable(out_dir, report_names(plan.classifiers), relation, unmarked)


def _peek(out_dir: Location) -> Folder:
    """Read the folder without locking it. One with no manifest counts as empty."""
    has_manifest = Path(out_dir, STUDY_FOLDER.manifest).exists()
    return Folder(Path(out_dir) if has_manifest else None, STUDY_FOLDER)


def claim_for_study(folder: Folder, data: Dataset, plan: Plan) -> list[Trial]:
    """Check that the folder is this study's, record the study in it, and give its trials."""
    if folder.path is None:
        return []
    settings = asdict(plan.settings)
    folder.require_settings({name: settings[name] for name in settings if name not in _MAY_CHANGE})
    described = {"relation": data.schema.relation, "rows": len(data), **data_digests(data)}
    trials = [_renamed(trial, plan) for trial in _trials_of_data(folder, described)]
    settings["own_methods"] = _own_methods(folder, plan)
    reductions = [step for name in plan.methods for step in method_steps(plan.settings, name, 1)]
    described |= folder.with_files(file_digests([*plan.ahead, *reductions]))
    _require_replaceable(folder.path, folder, plan, data.schema.relation)
    folder.start(described, settings, trials)
    return trials


def still_valid(trials: Sequence[Trial], data: Dataset, plan: Plan) -> set[TrialKey]:
    """Find the stored trials that would come out the same if they were run again."""
    quirks = DataQuirks(data)
    changed_cells: dict[tuple[str, str], bool] = {}

    def is_outdated(trial: Trial) -> bool:
        if trial.version == STUDY_VERSION:
            return trial.tuned_by not in ("", plan.scorer.metric)
        if getattr(trial, plan.metric.field) is None:
            return True
        cell = (trial.method, trial.classifier)
        if cell not in changed_cells:
            steps = [*plan.ahead, *trial_steps(plan, trial.key, data)]
            changed_cells[cell] = has_changed(steps, quirks, plan.scorer, METRICS)
        return changed_cells[cell]

    return {trial.key for trial in trials if not is_outdated(trial)}


def _trials_of_data(folder: Folder, described: dict[str, Any]) -> list[Trial]:
    """Give the folder's trials, if they are of this data."""
    stored = folder.data
    is_same_text = stored.get("text_sha256") in (None, described["text_sha256"])
    is_same = all(stored.get(key) == described.get(key) for key in ("sha256", "groups_sha256"))
    if not folder.trials or (is_same and is_same_text):
        return folder.trials
    # An earlier release may have read the same file otherwise, say with a key as a predictor.
    is_older = all(trial.version < STUDY_VERSION for trial in folder.trials)
    if is_older and all(stored.get(key) == described[key] for key in ("relation", "rows")):
        return []
    raise folder.refusal("of other data")


def _own_methods(folder: Folder, plan: Plan) -> list[str]:
    """List the plan's own methods, and the folder's that have trials. A name keeps its meaning."""
    definitions = _by_name(plan.settings.own_methods)
    used = {trial.method for trial in folder.trials}
    for name, stored in _by_name(folder.settings.get("own_methods", ())).items():
        if name in used and definitions.setdefault(name, stored) != stored:
            raise folder.refusal(f"with the method {quoted(stored)}")
    return list(definitions.values())


def _by_name(definitions: Sequence[str]) -> dict[str, str]:
    return {definition.partition("=")[0]: definition for definition in definitions}


def _renamed(trial: Trial, plan: Plan) -> Trial:
    """Name unreduced data as this plan does: which scaling is plain `full` depends on methods."""
    if not is_unreduced(trial.method):
        return trial
    return trial._replace(method=plan.unreduced_names.get(trial.scaling, f"{FULL}-{trial.scaling}"))

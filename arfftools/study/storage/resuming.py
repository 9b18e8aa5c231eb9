"""What a study may take over from its folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.study.methods import FULL, is_unreduced
from arfftools.study.settings import (
    StudySettings,
    method_scaling,
    method_steps,
    steps_ahead,
    unreduced_names,
)
from arfftools.study.storage.digests import data_digests, file_digests
from arfftools.study.storage.folder import Folder, FolderKind
from arfftools.study.trials import Trial
from arfftools.support.errors import quoted

FOLDER_KIND = FolderKind("study", 3, Trial)
# These decide which trials there are, or how they are read, but not what any of them scores.
_MAY_CHANGE = (
    *("dims", "methods", "own_methods", "classifiers", "repeats"),
    *("metric", "tolerance", "encoding"),
    "regression",  # the data's hash holds the kind of its class
)
_METRICS_OF_VERSION_1 = ("percent", "f", "kappa")
_METRICS_SINCE_VERSION_3 = ("prc", "precision", "recall")


def claim(folder: Folder, data: Dataset, settings: StudySettings) -> list[Trial]:
    """Check that the folder is this study's, bring it to this version, and give its trials."""
    digests = data_digests(data)
    now, own_methods = _as_json(settings), _by_name(settings.own_methods)
    if folder.trials:
        before = _as_json(StudySettings()) | folder.settings  # a newer setting had its default
        folder.require_same(before, {n: value for n, value in now.items() if n not in _MAY_CHANGE})
        # Version 1 never used text, and has no hash of it.
        stored = {"text_sha256": digests["text_sha256"]} | folder.data
        if any(stored.get(name) != digest for name, digest in digests.items()):
            raise folder.refusal("of other data")
        used = {trial.method for trial in folder.trials}
        for name, definition in _by_name(before["own_methods"]).items():
            if name in used and own_methods.setdefault(name, definition) != definition:
                raise folder.refusal(f"with the method {quoted(definition)}")
    names = unreduced_names(settings)
    trials = [_renamed(_with_scaling(trial, settings), names) for trial in folder.trials]
    described = {"relation": data.schema.relation, "rows": len(data), **digests}
    steps = [step for name in settings.methods for step in method_steps(settings, name, 1, 1)]
    described |= folder.with_files(file_digests([*steps_ahead(settings), *steps]))
    folder.start(described, now | {"own_methods": list(own_methods.values())}, trials)
    return trials


def has_metric(trial: Trial, settings: StudySettings) -> bool:
    """An older trial may lack it. Each since version 2 has an error, and since 3 a recall."""
    if settings.metric in _METRICS_SINCE_VERSION_3:
        return trial.recall is not None
    return trial.mae is not None or settings.metric in _METRICS_OF_VERSION_1


def _with_scaling(trial: Trial, settings: StudySettings) -> Trial:
    """In version 1, the unreduced data was always scaled as RP was."""
    if trial.scaling:
        return trial
    return trial._replace(
        scaling=method_scaling(settings, "rp" if trial.method == FULL else trial.method)
    )


def _renamed(trial: Trial, names: dict[str, str]) -> Trial:
    """Which scaling of the unreduced data is plain `full` depends on the methods."""
    if not is_unreduced(trial.method):
        return trial
    return trial._replace(method=names.get(trial.scaling, f"{FULL}-{trial.scaling}"))


def _by_name(definitions: Sequence[str]) -> dict[str, str]:
    return {definition.partition("=")[0]: definition for definition in definitions}


def _as_json(settings: StudySettings) -> Any:
    return json.loads(json.dumps(asdict(settings)))

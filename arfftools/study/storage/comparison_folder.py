"""What a comparison may take over from its folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from arfftools.evaluation.gate import Job
from arfftools.study.folds import FoldKey, FoldScore, metric_key
from arfftools.study.storage.digests import data_digests, file_digests
from arfftools.study.storage.folder import Folder, FolderKind
from arfftools.study.storage.migrations import (
    COMPARISON_VERSION,
    DataQuirks,
    has_changed,
    migrate_comparison,
)
from arfftools.support.errors import quoted

COMPARISON_FOLDER = FolderKind("comparison", COMPARISON_VERSION, FoldScore, migrate_comparison)


def claim_for_comparison(
    folder: Folder, jobs: Mapping[str, Job], split_settings: dict[str, Any]
) -> list[FoldScore]:
    """Check that the folder has the same splits, record the data in it, and give its scores."""
    if folder.path is None:
        return []
    scores: list[FoldScore] = folder.trials
    digests = {}
    for name, job in jobs.items():
        digests[name] = list(data_digests(job.data).values())
        if folder.data.get(name, digests[name]) == digests[name]:
            continue
        if not _may_be_misread([score for score in scores if score.data == name], len(job.data)):
            raise folder.refusal(f"of other data named {quoted(name)}")
        scores = [score for score in scores if score.data != name]
    folder.require_settings(split_settings)
    recipes = [recipe for job in jobs.values() for recipe in job.recipes]
    files = folder.with_files(file_digests(recipes))
    folder.start(folder.data | digests | files, split_settings, scores)
    return scores


def still_valid(scores: Sequence[FoldScore], name: str, job: Job) -> set[FoldKey]:
    """Find the stored scores of this job that would come out the same if they were run again."""
    metric = metric_key(job.scorer)
    wanted = [score for score in scores if score.data == name and score.metric == metric]
    older_recipes = {score.recipe for score in wanted if score.version < COMPARISON_VERSION}
    quirks = DataQuirks(job.data)
    changed_recipes = {
        str(recipe)
        for recipe in job.recipes
        if str(recipe) in older_recipes
        and has_changed(recipe.steps, quirks, job.scorer, [job.scorer.metric or ""])
    }

    def is_outdated(score: FoldScore) -> bool:
        if score.version == COMPARISON_VERSION:
            return False
        return score.score is None or score.recipe in changed_recipes

    return {score.key for score in wanted if not is_outdated(score)}


def _may_be_misread(scores: Sequence[FoldScore], rows: int) -> bool:
    """Tell whether an earlier release ran these on as many rows, say with a key as a predictor."""
    if any(score.version == COMPARISON_VERSION for score in scores):
        return False
    return max((score.train_rows + score.test_rows for score in scores), default=rows) == rows

"""From a study's settings and data to its plan, refusing what would fail or mislead."""

import math
from dataclasses import replace

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, is_regression
from arfftools.data.core.selection import selection_text
from arfftools.data.core.texts import is_free_text
from arfftools.data.statistics.features import Features
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.evaluation.gate import Job, prepare
from arfftools.fitting.chain import plain_recipes
from arfftools.fitting.class_units import require_one_class
from arfftools.formats.files import Location
from arfftools.recipes.candidates import as_pipelines, default_classifiers, paired
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import Scorer, default_metric, warn_if_unranked
from arfftools.scoring.splits import DEFAULT_SPLIT, Splitter, percent_text
from arfftools.steps.filter import Filter
from arfftools.steps.traits import STANDARDIZED
from arfftools.study.methods import FULL, METHODS, own_method
from arfftools.study.plan import Plan
from arfftools.study.reductions import method_steps, steps_ahead
from arfftools.study.settings import StudySettings, resolved_repeats
from arfftools.study.storage.study_folder import has_trials
from arfftools.support.checks import dimension, one_of
from arfftools.support.errors import (
    DataError,
    OptionError,
    note,
    quoted,
    shell_line,
    silenced,
    warn,
)
from arfftools.support.limits import require_cells
from arfftools.support.options import check_declared

_DIM_LADDER = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200)
_DEFAULT_DIM_COUNT = 6
_RARE_SHARE = 0.25  # of what a class would hold if all were the same size
_WORDS_IN_A_SENTENCE = 4


def plan_study(
    given: Dataset, asked: StudySettings, out_dir: Location | None
) -> tuple[Dataset, Plan]:
    """Give the data with its roles resolved, and the plan."""
    check_declared(asked)
    if not 0 <= asked.tolerance < math.inf:
        raise OptionError(f"takes points, from 0 up, not {asked.tolerance}", option="--tolerance")
    settings = _with_methods_resolved(asked)
    ahead = steps_ahead(settings)
    splitter = _splitter(settings)
    scorer = Scorer(metric=asked.metric, positive=asked.positive, error_costs=asked.error_costs)

    named = _named_classifiers(settings)
    job = _through_the_gate(given, settings, ahead, named, splitter, scorer)
    data = job.data
    classifiers = named if named else default_classifiers(is_regression(data))
    scorer = scorer.resolved(classifiers, default_metric(is_regression(data)))
    scorer.require_suits(is_regression(data))
    scorer.require_positive_used()
    warn_if_unranked(classifiers, scorer.measure)
    require_usable_weights(data.weights)

    filtered = _after_recipe(data, ahead)
    # Only a study's baseline goes through no step, so only a study needs the class as it is given.
    require_one_class([Pipeline.parse("zeror"), *job.recipes], data)
    _require_text_used(filtered, settings, out_dir)
    width = Features(filtered.schema).width
    settings = replace(
        _with_splits_resolved(settings, splitter),
        dims=_resolved_dims(settings, width),
        classifiers=tuple(map(str, classifiers)),
        runs=int(settings.runs),
        seed=int(settings.seed),
        recipe=" | ".join(map(str, ahead)) if ahead else None,
        metric=scorer.metric,
        error_costs=scorer.error_costs if scorer.metric == "cost" else settings.error_costs,
        regression=is_regression(data),
    )
    plan = Plan(
        settings=settings,
        splitter=splitter,
        scorer=scorer,
        ahead=ahead,
        classifiers={str(classifier): classifier for classifier in classifiers},
        width=width,
        conditions=job.conditions,
    )
    _check_methods(plan)
    if filtered.is_sparse and STANDARDIZED in plan.unreduced_names and plan.centres_sparse_data:
        purpose = "standardising the sparse baseline, which --no-standardize avoids,"
        require_cells(len(filtered), width, purpose)
    if scorer.metric == "cost":
        _note_unknown_costs(plan)
    if asked.metric is None and scorer.metric == "percent":
        _note_a_rare_class(data)
    return data, plan


def _through_the_gate(
    data: Dataset,
    settings: StudySettings,
    ahead: list[Filter],
    classifiers: list[Pipeline],
    splitter: Splitter,
    scorer: Scorer,
) -> Job:
    """Have the gate look at all the steps that the user gave: ours can do no harm."""
    own_methods = [name for name in settings.methods if name not in METHODS]
    beginnings = [ahead, *([*ahead, *method_steps(settings, name, 1)] for name in own_methods)]
    if classifiers:
        recipes = [Pipeline([*steps, model]) for steps in beginnings for model in classifiers]
    else:
        recipes = [Pipeline(steps) for steps in beginnings if steps]
    return prepare(
        data,
        recipes,
        splitter,
        scorer,
        regression=settings.regression,
        command="study",
        advised_recipes=[Pipeline(ahead)] if ahead else [],  # its --recipe takes only filters
    )


def _with_methods_resolved(settings: StudySettings) -> StudySettings:
    """List our methods in the table's order, and then the user's own."""
    definitions = settings.own_methods
    if isinstance(definitions, str):
        definitions = [definitions]
    own_methods = dict(map(own_method, definitions))
    if len(own_methods) < len(definitions):
        raise OptionError("two of --method have the same name")
    listed = settings.methods
    if isinstance(listed, str):
        listed = listed.split(",")
    wanted = [one_of(name.strip(), (*METHODS, *own_methods, FULL), "--methods") for name in listed]
    methods = [name for name in METHODS if name in wanted] + list(own_methods)
    if not methods:
        raise OptionError("a study needs at least one method")
    return replace(
        settings,
        methods=tuple(methods),
        own_methods=tuple(f"{name}={method.template}" for name, method in own_methods.items()),
    )


def _splitter(settings: StudySettings) -> Splitter:
    return Splitter(
        split=settings.split,
        test_rows=settings.test_rows,
        folds=settings.folds,
        repeats=resolved_repeats(settings.repeats, settings.time),
        seed=settings.split_seed,
        group=settings.group,
        time=settings.time,
    )


def _with_splits_resolved(settings: StudySettings, splitter: Splitter) -> StudySettings:
    """Put each option of the splits in the one form that a folder keeps."""
    is_by_share = splitter.test_rows is None and splitter.folds is None
    return replace(
        settings,
        repeats=int(splitter.repeats or 1),
        split=percent_text(splitter.split or DEFAULT_SPLIT) if is_by_share else None,
        test_rows=None if splitter.test_rows is None else int(splitter.test_rows),
        folds=None if splitter.folds is None else int(splitter.folds),
        split_seed=int(splitter.seed),
    )


def _named_classifiers(settings: StudySettings) -> list[Pipeline]:
    """Parse the classifiers that the caller gave. The default ones depend on the class."""
    if settings.classifiers is None:
        return []
    if not all(isinstance(name, str) for name in settings.classifiers):
        raise OptionError("a study takes its classifiers by name, such as 'j48' or 'knn:5'")
    classifiers = paired([], as_pipelines(settings.classifiers))
    if any(recipe.filters for recipe in plain_recipes(classifiers)):
        advice = "they go in --recipe or --method"
        raise OptionError("takes no filters", option="--classifier", advice=advice)
    return classifiers


def _resolved_dims(settings: StudySettings, width: int) -> tuple[int, ...]:
    if settings.dims is None:
        below_width = [dim for dim in _DIM_LADDER if dim < width]
        return tuple(below_width[-_DEFAULT_DIM_COUNT:] or [1])
    dims = sorted({dimension(dim, "--dims") for dim in settings.dims})
    if not dims:
        raise OptionError("a study needs at least one dimension")
    return tuple(dims)


def _check_methods(plan: Plan) -> None:
    for name, method in plan.methods.items():
        for dim in plan.dims:
            method_steps(plan.settings, name, dim)  # which checks their options
        if plan.settings.fit_on == "all" and method.may_use_class:
            raise OptionError(
                f"{name} needs --fit-on train, or it could see the class of the test rows"
            )


def _after_recipe(data: Dataset, ahead: list[Filter]) -> Dataset:
    """Fit --recipe on all the rows, only to see what comes out. Each split fits it anew."""
    if not ahead:
        return data
    with silenced():
        filtered = Pipeline(ahead).fit_transform(data)
    if filtered.schema.class_attribute != data.schema.class_attribute:
        raise DataError("changes the class", option="--recipe", advice="do that first, in a pipe")
    return filtered


def _require_text_used(data: Dataset, settings: StudySettings, out_dir: Location | None) -> None:
    """Refuse to leave out a column of prose, unless the folder's trials already do."""
    has_only_text = not len(data.schema.predictors("numeric", "nominal"))
    for column in data.schema.predictors("string"):
        name = data.schema.names[column]
        if not has_only_text and not _is_prose([cell for cell in data.column(name) if cell]):
            continue
        if has_trials(out_dir):
            warn(f"the text in {quoted(name)} is left out, as it is in the folder's trials")
            return
        recipe = " | ".join(filter(None, [settings.recipe, "vectorize --tfidf"]))
        raise DataError(
            f"the text in {quoted(name)} would be left out",
            advice=f"study its words with {shell_line(['--recipe', recipe])}, or set it aside "
            f"with {shell_line(['--id', selection_text([name])])}",
        )


def _is_prose(cells: list[str]) -> bool:
    """Tell sentences from the single words of a key or a code."""
    mean_words = sum(len(cell.split()) for cell in cells) / max(len(cells), 1)
    if mean_words >= _WORDS_IN_A_SENTENCE:
        return True
    return mean_words > 1 and is_free_text(set(cells), len(cells))


def _note_unknown_costs(plan: Plan) -> None:
    if any(classifier.traits.error_costs for classifier in plan.classifiers.values()):
        return
    decide = shell_line(["decide", "--error-costs", plan.scorer.error_costs or ""])
    option = shell_line(["--classifier", f"{next(iter(plan.classifiers))} | {decide}"])
    note(f"the classifiers do not know the costs; with {option}, one would")


def _note_a_rare_class(data: Dataset) -> None:
    target = data.schema.class_attribute
    classes = class_values(data)
    codes, counts = np.unique(classes[~np.isnan(classes)], return_counts=True)
    if target and len(counts) and counts.min() < _RARE_SHARE * counts.mean():
        label = target.labels[int(codes[counts.argmin()])]
        note(
            f"the class {quoted(label)} has only {counts.min() / counts.sum():.1%} of the rows, so "
            "percent correct says little about it; try --metric macro-f"
        )

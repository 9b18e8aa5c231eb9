"""What a study is asked to do, and the presets of the two publications."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Self

from arfftools.data.core.labels import REGRESSION_HELP
from arfftools.evaluation import splits
from arfftools.evaluation.metrics import ErrorCosts, MetricName, Positive, default_metric, scorer_of
from arfftools.filters.projections.rp import MATRICES, MATRIX_HELP
from arfftools.recipes.candidates import as_pipelines, default_classifiers, paired
from arfftools.recipes.pipeline import Pipeline, plain_recipes
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.steps.filter import Filter
from arfftools.steps.traits import RAW, STANDARDIZED
from arfftools.study.methods import (
    FULL,
    METHODS,
    RP_LSI_WIDENING,
    SCALERS,
    VOTERS,
    Method,
    UncentredStandardize,
    own_method,
    scaling_of,
)
from arfftools.support.checks import dimension, numbers, one_of, random_seed, whole_number
from arfftools.support.errors import OptionError, quoted, shell_line
from arfftools.support.options import Option, check_declared, declared_options

PRESETS: dict[str, dict[str, Any]] = {
    "vincent-2004": {
        "methods": ("pca", "rp"),
        "classifiers": ("j48", "ib1"),
        "runs": 5,
        "repeats": 1,
        "split": "66%",
        "matrix": "sign",
        "fit_on": "all",
        "standardize": False,
    },
    "fradkin-2003": {
        "methods": ("pca", "rp"),
        "classifiers": ("j48", "knn:1", "knn:5", "svm"),
        "runs": 1,
        "matrix": "sign",
        "sqrt_dim": False,
        "fit_on": "train",
        "standardize": True,
    },
}

_DIM_LADDER = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200)
_DEFAULT_DIM_COUNT = 6


def _with_commas(items: Sequence[Any] | str) -> str:
    return items if isinstance(items, str) else ",".join(map(str, items))


_list = partial(Option, metavar="LIST", format=_with_commas)
_DIMS = _list("Dimensions, such as 5,10,20.", read=lambda text: numbers(text, int, "--dims"))
_OWN = Option(
    "Add your own, with {dim} in it. Repeatable.",
    "NAME=RECIPE",
    flag="--method",
    is_repeatable=True,
)
_RECIPE = Option('Steps ahead of every method: "vectorize --tfidf".', "RECIPE")


class _Defaults(tuple[str, ...]):
    """The default classifiers. Its type tells them from equal ones that the caller gave."""


class _DefaultCount(int):
    """The default repeats, which --time lowers to 1. It refuses a higher number that was given."""


_DEFAULT_CLASSIFIERS, _DEFAULT_REPEATS = _Defaults(("j48", "ib1")), _DefaultCount(10)


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The options of ``arfftools study``. `test_rows` or `folds` replaces `split`.

    `own_methods` are those of --method: texts such as "gain=select --by gainratio --dim {dim}".
    """

    dims: Annotated[Sequence[int] | None, _DIMS] = None
    methods: Annotated[Sequence[str], _list(f"Any of {', '.join(METHODS)}.")] = ("pca", "rp")
    classifiers: Annotated[Sequence[str], _list(CLASSIFIER_HELP, flag="--classifier")] = (
        _DEFAULT_CLASSIFIERS
    )
    runs: Annotated[int, Option("RP matrices for each split.", "N", check=whole_number)] = 3
    repeats: Annotated[int, Option(splits.REPEATS_HELP, "N", check=whole_number)] = _DEFAULT_REPEATS
    split: splits.Percent = splits.DEFAULT_SPLIT
    test_rows: splits.TestRows = None
    seed: Annotated[int, Option("The first RP seed.", "N", check=random_seed)] = 42
    split_seed: Annotated[int, Option("The first split's seed.", "N", check=random_seed)] = 1
    matrix: Annotated[str, Option(MATRIX_HELP, "KIND", MATRICES)] = "gaussian"
    sqrt_dim: Annotated[bool, Option("Divide RP by the root of dim.")] = True
    fit_on: Annotated[str, Option("Fit on train or all.", "ROWS", ("train", "all"))] = "train"
    standardize: Annotated[bool, Option("For RP and the baseline.")] = True
    tolerance: Annotated[float, Option("The loss to accept.", "POINTS")] = 1.0
    recipe: Annotated[str | None, _RECIPE] = None
    own_methods: Annotated[Sequence[str], _OWN] = ()
    metric: MetricName = None
    folds: splits.Folds = None
    regression: Annotated[bool, Option(REGRESSION_HELP)] = False
    encoding: str | None = None  # of the files that recipes name, if not UTF-8
    group: splits.Group = None
    time: splits.Time = None
    positive: Positive = None
    error_costs: ErrorCosts = None

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        """The settings of vincent-2004 or fradkin-2003, with any of them changed."""
        return cls(**PRESETS[one_of(name, PRESETS, "--preset")] | overrides)

    def as_options(self) -> str:
        """These settings as a command line."""
        return " ".join(options_of(self))


def options_of(settings: StudySettings) -> list[str]:
    """Each option with its value, as a shell takes it: those at their defaults too."""
    options = [["--encoding", settings.encoding]] if settings.encoding else []
    for entry in declared_options(settings):
        value = getattr(settings, entry.name)
        if entry.kind is bool:  # only a switch that is on by default has an opposite
            options += [[entry.flag]] if value else [[entry.opposite]] if entry.default else []
        elif value is not None:
            values = value if entry.option.is_repeatable else [entry.option.format(value)]
            options += [[entry.flag, str(item)] for item in values]
    return list(map(shell_line, options))


def known_methods(settings: StudySettings) -> dict[str, Method]:
    return METHODS | dict(map(own_method, settings.own_methods))


def steps_ahead(settings: StudySettings) -> list[Filter]:
    return [] if settings.recipe is None else _filters(settings.recipe, "--recipe", settings)


def method_steps(settings: StudySettings, method: str, dim: int, seed: int) -> list[Filter]:
    """Its filters; of a method that votes, those of one voter."""
    return _filters(_method_text(settings, method, dim, seed, seed), "--method", settings)


def method_recipe(
    settings: StudySettings, method: str, dim: int | str, seed: int, classifier: str
) -> str:
    """The method with the classifier. One that votes takes its seeds from `seed` up."""
    text = _method_text(settings, method, dim, seed, f"{{{seed}..{seed + VOTERS - 1}}}")
    return " | ".join(filter(None, [text, classifier, known_methods(settings)[method].ending]))


def _method_text(
    settings: StudySettings, method: str, dim: int | str, seed: int, seeds: object
) -> str:
    text = known_methods(settings)[method].template
    places = {
        "{dim}": dim,
        "{wide}": RP_LSI_WIDENING * dim,
        "{seed}": seed,
        "{seeds}": seeds,
        "{matrix}": f"--matrix {settings.matrix}" + ("" if settings.sqrt_dim else " --no-sqrt-dim"),
        "{standardize}": "--standardize" if settings.standardize else "",
    }
    for place, value in places.items():
        text = text.replace(place, str(value))
    return text.strip()


def method_scaling(settings: StudySettings, method: str) -> str:
    return scaling_of(method_steps(settings, method, max(settings.dims or [1]), settings.seed))


def unreduced_names(settings: StudySettings) -> dict[str, str]:
    """For each scaling that the study needs, the name of the unreduced data with it.

    The one named `full` is scaled as RP is; but it is raw if every method takes the data raw.
    """
    needed = [method_scaling(settings, method) for method in settings.methods]
    main = RAW if set(needed) == {RAW} else method_scaling(settings, "rp")
    return {main: FULL} | {scaling: f"{FULL}-{scaling}" for scaling in needed if scaling != main}


def centres_sparse_data(settings: StudySettings) -> bool:
    """True if the unreduced data is centred, and so made dense: only where a score needs it."""
    models = as_pipelines(settings.classifiers)
    return settings.standardize and not all(m.traits.is_shift_invariant for m in models)


def scaling_steps(settings: StudySettings, scaling: str, is_sparse: bool) -> list[Filter]:
    """The steps that scale the unreduced data."""
    if scaling == STANDARDIZED and is_sparse and not centres_sparse_data(settings):
        return [UncentredStandardize()]
    return SCALERS[scaling]


def splitter_of(settings: StudySettings) -> splits.Splitter:
    rows, folds = settings.test_rows, settings.folds
    is_once = settings.time is not None and isinstance(settings.repeats, _DefaultCount)
    return splits.Splitter(
        split=settings.split if rows is None and folds is None else None,
        test_rows=rows,
        folds=folds,
        repeats=1 if is_once else settings.repeats,
        seed=random_seed(settings.split_seed, "--split-seed"),
        group=settings.group,
        time=settings.time,
    )


def named_classifiers(settings: StudySettings) -> list[Pipeline]:
    """The classifiers that the caller gave; empty for the default, which depends on the class."""
    if isinstance(settings.classifiers, _Defaults):
        return []
    if not all(isinstance(name, str) for name in settings.classifiers):
        raise OptionError("a study takes its classifiers by name, such as 'j48' or 'knn:5'")
    classifiers = paired([], as_pipelines(settings.classifiers))
    if any(recipe.filters for recipe in plain_recipes(classifiers)):
        raise OptionError("--classifier takes no filters; they go in --recipe or --method")
    return classifiers


def resolved(settings: StudySettings, is_regression: bool, width: int) -> StudySettings:
    """Checked, with each value in one form, and every default chosen."""
    check_declared(settings)
    if not 0 <= settings.tolerance < math.inf:
        raise OptionError(f"--tolerance takes points, from 0 up, not {settings.tolerance}")
    dims = _default_dims(width) if settings.dims is None else settings.dims
    classifiers = named_classifiers(settings) or default_classifiers(is_regression)
    scorer = scorer_of(settings).resolved(classifiers, default_metric(is_regression))
    scorer.require_suits(is_regression)
    scorer.require_positive_used()
    done = replace(
        _with_splits_resolved(_with_methods_resolved(settings)),
        dims=tuple(sorted({dimension(dim, "--dims") for dim in dims})),
        classifiers=tuple(map(str, classifiers)),
        runs=int(settings.runs),
        seed=int(settings.seed),
        recipe=" | ".join(map(str, steps_ahead(settings))) or None,
        metric=scorer.metric,
        error_costs=scorer.error_costs if scorer.metric == "cost" else settings.error_costs,
        regression=is_regression,
    )
    if not done.dims or not done.methods:
        raise OptionError("a study needs at least one dimension and one method")
    for method in done.methods:
        for dim in done.dims:
            method_steps(done, method, dim, done.seed)
        if done.fit_on == "all" and known_methods(done)[method].may_use_class:
            raise OptionError(
                f"{method} needs --fit-on train, or it could see the class of the test rows"
            )
    return done


def _with_methods_resolved(settings: StudySettings) -> StudySettings:
    definitions = settings.own_methods
    pairs = list(map(own_method, [definitions] if isinstance(definitions, str) else definitions))
    own = dict(pairs)
    if len(own) < len(pairs):
        raise OptionError("two of --method have the same name")
    listed = settings.methods.split(",") if isinstance(settings.methods, str) else settings.methods
    names = [one_of(name.strip(), (*METHODS, *own, FULL), "--methods") for name in listed]
    return replace(
        settings,
        methods=(*(name for name in METHODS if name in names), *own),
        own_methods=tuple(f"{name}={method.template}" for name, method in pairs),
    )


def _with_splits_resolved(settings: StudySettings) -> StudySettings:
    splitter = splitter_of(settings)
    is_percent = splitter.test_rows is None and splitter.folds is None
    return replace(
        settings,
        repeats=int(splitter.repeats or 1),
        split=splits.percent_text(splitter.split or splits.DEFAULT_SPLIT) if is_percent else None,
        test_rows=splitter.test_rows and int(splitter.test_rows),
        folds=splitter.folds and int(splitter.folds),
        split_seed=int(splitter.seed),
    )


def _filters(text: str, option: str, settings: StudySettings) -> list[Filter]:
    recipe = Pipeline.parse(text, settings.encoding or "utf-8")
    if model := recipe.classifier:
        raise OptionError(f"{option} takes only filters; give {quoted(model.name)} to --classifier")
    return recipe.filters


def _default_dims(width: int) -> list[int]:
    return [dim for dim in _DIM_LADDER if dim < width][-_DEFAULT_DIM_COUNT:] or [1]

"""What a study is asked to do, and the presets of the two publications."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from arfftools.data.core.labels import REGRESSION_HELP
from arfftools.data.core.roles import NO_COLUMN
from arfftools.filters.projections.rp import MATRICES, MATRIX_HELP
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.scoring import splits
from arfftools.scoring.metrics import ErrorCosts, MetricName, Positive
from arfftools.study.methods import METHODS
from arfftools.support.checks import numbers, one_of, random_seed, whole_number
from arfftools.support.errors import shell_line
from arfftools.support.options import Declared, Option, declared_options

DEFAULT_REPEATS = 10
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


def _with_commas(items: Sequence[Any] | str) -> str:
    return items if isinstance(items, str) else ",".join(map(str, items))


def _read_dims(text: str) -> list[int]:
    return numbers(text, int, "--dims")


_DIMS = Option("Dimensions, such as 5,10,20.", "LIST", read=_read_dims, format=_with_commas)
_METHODS = Option(f"The reductions to try: {', '.join(METHODS)}.", "LIST", format=_with_commas)
_CLASSIFIERS = Option(
    f"{CLASSIFIER_HELP} [default: j48,ib1; or linear,ibk:1]",
    "LIST",
    flag="--classifier",
    format=_with_commas,
)
_RUNS = Option("Random matrices to try on each split.", "N", check=whole_number)
_REPEATS = Option(f"{splits.REPEATS_HELP} [default: {DEFAULT_REPEATS}]", "N", check=whole_number)
_FIT_ON = Option(
    "Fit the reductions on the training rows (train), or on the test rows too (all).",
    "ROWS",
    ("train", "all"),
)
_TOLERANCE = Option("The loss against the unreduced data that you would accept.", "POINTS")
_RECIPE = Option('Steps ahead of every method: "vectorize --tfidf".', "RECIPE")
_OWN_METHODS = Option(
    "Add a method of your own, with {dim} in it. Repeatable.",
    "NAME=RECIPE",
    flag="--method",
    is_repeatable=True,
)
_UNIT = Option("Scale each row to length 1 after every reduction, and in the unreduced data.")


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The options of ``arfftools study``. Give at most one of `split`, `test_rows` and `folds`.

    `own_methods` are those of --method: texts such as "gain=select --by gainratio --dim {dim}".

    In Python:
        >>> settings = arfftools.StudySettings.preset("fradkin-2003", dims=[5, 10], runs=2)
        >>> settings.classifiers, settings.runs
        (('j48', 'knn:1', 'knn:5', 'svm'), 2)
    """

    dims: Annotated[Sequence[int] | None, _DIMS] = None
    methods: Annotated[Sequence[str], _METHODS] = ("pca", "rp")
    classifiers: Annotated[Sequence[str] | None, _CLASSIFIERS] = None
    runs: Annotated[int, _RUNS] = 3
    repeats: Annotated[int | None, _REPEATS] = None
    split: splits.Percent = None
    test_rows: splits.TestRows = None
    seed: Annotated[int, Option("The first random matrix's seed.", "N", check=random_seed)] = 42
    split_seed: Annotated[int, Option("The first split's seed.", "N", check=random_seed)] = 1
    matrix: Annotated[str, Option(MATRIX_HELP, "KIND", MATRICES)] = "gaussian"
    sqrt_dim: Annotated[bool, Option("Divide RP's output by the root of the dimension.")] = True
    fit_on: Annotated[str, _FIT_ON] = "train"
    standardize: Annotated[bool, Option("Standardise ahead of RP, and its unreduced data.")] = True
    tolerance: Annotated[float, _TOLERANCE] = 1.0
    recipe: Annotated[str | None, _RECIPE] = None
    own_methods: Annotated[Sequence[str], _OWN_METHODS] = ()
    metric: MetricName = None
    folds: splits.Folds = None
    regression: Annotated[bool, Option(REGRESSION_HELP)] = False
    encoding: str | None = None  # of the files that recipes name, if not UTF-8
    group: splits.Group = None
    time: splits.Time = None
    positive: Positive = None
    error_costs: ErrorCosts = None
    unit: Annotated[bool, _UNIT] = False

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        """Give the settings of vincent-2004 or fradkin-2003, with any of them changed."""
        preset = dict(PRESETS[one_of(name, PRESETS, "--preset")])
        if overrides.get("test_rows") is not None or overrides.get("folds") is not None:
            preset.pop("split", None)
        return cls(**preset | overrides)

    def as_options(self) -> str:
        """Write these settings as a command line."""
        return " ".join(self.each_option())

    def each_option(self) -> list[str]:
        """List each option with its value, as a shell takes it: those at their defaults too."""
        options = [["--encoding", self.encoding]] if self.encoding else []
        for declared in declared_options(self):
            options += _as_typed(declared, getattr(self, declared.name))
        return [shell_line(words) for words in options]


def resolved_repeats(repeats: int | None, time: str | None) -> int:
    """Choose the default of --repeats, for `compare` too. A split by time has only one outcome."""
    if repeats is not None:
        return repeats
    return DEFAULT_REPEATS if time in (None, NO_COLUMN) else 1


def _as_typed(declared: Declared, value: Any) -> list[list[str]]:
    """Give the words of each use of the option that this value takes."""
    if value is None:
        return []
    if declared.kind is bool and value:
        return [[declared.flag]]
    if declared.kind is bool:
        return [[declared.opposite]] if declared.default else []
    if declared.option.is_repeatable:
        return [[declared.flag, str(item)] for item in value]
    return [[declared.flag, str(declared.option.format(value))]]

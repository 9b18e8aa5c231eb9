"""What a study is asked to do, and the presets of the two publications."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from arfftools.data.dataset import Dataset
from arfftools.data.features import Features
from arfftools.evaluation import splits
from arfftools.filters.projections.rp import MATRICES
from arfftools.recipes.contenders import as_pipelines, paired
from arfftools.support.checks import dimension, one_of, random_seed, whole_number
from arfftools.support.errors import OptionError

METHODS = ("pca", "rp", "lsi", "kpca")
FULL = "full"  # the unreduced baseline, which every study has
MAX_TRIALS = 1_000_000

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


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The options of ``arfftools study``. `test_rows`, when given, replaces `split`."""

    dims: Sequence[int] | None = None
    methods: Sequence[str] = ("pca", "rp")
    classifiers: Sequence[str] = ("j48", "ib1")
    runs: int = 3
    repeats: int = 10
    split: str | float | None = splits.DEFAULT_SPLIT
    test_rows: int | None = None
    seed: int = 42
    split_seed: int = splits.DEFAULT_SPLIT_SEED
    matrix: str = "gaussian"
    sqrt_dim: bool = True
    fit_on: str = "train"
    standardize: bool = True
    tolerance: float = 1.0

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> Self:
        """The settings of vincent-2004 or fradkin-2003, with any of them changed."""
        return cls(**PRESETS[one_of(name, PRESETS, "--preset")] | overrides)

    def as_options(self) -> str:
        """These settings as a command line."""
        words = []
        for name, value in asdict(self).items():
            option = "classifier" if name == "classifiers" else name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            elif isinstance(value, list | tuple):
                words.append(f"--{option} {','.join(map(str, value))}")
            elif value is not None:
                words.append(f"--{option} {value}")
        return " ".join(words)

    def _training_size(self, rows: int) -> int:
        if self.test_rows is not None:
            return rows - self.test_rows
        return splits.training_size(rows, self._share())

    def _share(self) -> str | float:
        return splits.DEFAULT_SPLIT if self.split is None else self.split

    def _settled(self, data: Dataset) -> Self:
        """Checked, with one spelling for each value, and the dimensions chosen if they were not."""
        methods = self.methods.split(",") if isinstance(self.methods, str) else self.methods
        methods = [one_of(method.strip(), (*METHODS, FULL), "--methods") for method in methods]
        if not 0 <= self.tolerance < math.inf:
            raise OptionError(f"--tolerance takes points of percent correct, not {self.tolerance}")
        dims = _default_dims(Features(data.schema).width) if self.dims is None else self.dims
        has_rows = self.test_rows is not None
        settled = replace(
            self,
            dims=tuple(sorted({dimension(dim, "--dims") for dim in dims})),
            methods=tuple(method for method in METHODS if method in methods),
            classifiers=tuple(map(str, paired([], as_pipelines(self.classifiers)))),
            runs=whole_number(self.runs, "--runs"),
            repeats=whole_number(self.repeats, "--repeats"),
            split=None if has_rows else f"{splits.training_share(self._share()):.15g}%",
            test_rows=whole_number(self.test_rows, "--test-rows") if has_rows else None,
            seed=random_seed(self.seed),
            split_seed=random_seed(self.split_seed, "--split-seed"),
            matrix=one_of(self.matrix, MATRICES, "--matrix"),
            fit_on=one_of(self.fit_on, ("train", "all"), "--fit-on"),
        )
        if not settled.dims or not settled.methods:
            raise OptionError("a study needs at least one dimension and one method")
        if not isinstance(self.classifiers, str) and not all(
            isinstance(c, str) for c in self.classifiers
        ):
            raise OptionError("a study takes its classifiers by name, such as 'j48' or 'knn:5'")
        reductions = (len(settled.methods) + settled.runs) * len(settled.dims)
        if settled.repeats * reductions * len(settled.classifiers) > MAX_TRIALS:
            raise OptionError(f"these settings are past the limit of {MAX_TRIALS:,} trials")
        return settled


def _default_dims(width: int) -> list[int]:
    return [dim for dim in _DIM_LADDER if dim < width][-_DEFAULT_DIM_COUNT:] or [1]

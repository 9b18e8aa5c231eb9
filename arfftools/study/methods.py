"""The table of a study's methods. Each is a recipe with a place for the dimension."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.statistics.moments import Moments
from arfftools.filters.columns.normalize import Normalize
from arfftools.filters.columns.scaling import deviations
from arfftools.filters.columns.standardize import Standardize
from arfftools.steps.filter import Filter
from arfftools.steps.traits import NORMALIZED, RAW, STANDARDIZED, in_sequence
from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import declared_options

RP_LSI_WIDENING = 4  # RP first goes to this many times the dimension
VOTERS = 25
_NAME_AND_RECIPE = re.compile(r"\s*([A-Za-z][\w.-]*)\s*=(.*)", re.DOTALL)


class Method(NamedTuple):
    """`template` has {dim}. One that has {seed} is tried with several seeds on each split."""

    title: str
    template: str
    may_use_class: bool = False
    votes: bool = False  # each trial is a vote over VOTERS seeds

    @property
    def has_runs(self) -> bool:
        return "{seed}" in self.template

    @property
    def is_random(self) -> bool:
        return self.has_runs or self.votes


# {matrix} and {standardize} stand for the study's options of RP, {wide} for a widened {dim}, and
# {seeds} for those of the voters.
METHODS = {
    "pca": Method("PCA", "pca --dim {dim}"),
    "rp": Method("RP", "rp --dim {dim} --seed {seed} {matrix} {standardize}"),
    "lsi": Method("LSI", "pca --dim {dim} --no-center"),
    "kpca": Method("kernel PCA", "kpca --dim {dim}"),
    "dct": Method("DCT", "dct --dim {dim}"),
    "rp-lsi": Method(
        "RP then LSI", "rp --dim {wide} --seed {seed} {matrix} | pca --dim {dim} --no-center"
    ),
    "rp-vote": Method(
        f"vote of {VOTERS} RPs",
        "rp --dim {dim} --seed {seeds} {matrix} {standardize}",
        votes=True,
    ),
    "lda": Method("LDA", "lda --dim {dim}", may_use_class=True),
    "infogain": Method("info gain", "select --by infogain --dim {dim}", may_use_class=True),
    "chi2": Method("chi-squared", "select --by chi2 --dim {dim}", may_use_class=True),
}

# The unreduced data. Every study has this one; with other scalings, it has full-SCALING too.
FULL = "full"
SCALERS: dict[str, list[Filter]] = {
    RAW: [],
    STANDARDIZED: [Standardize()],
    NORMALIZED: [Normalize()],
}


@dataclass(eq=False)
class UncentredStandardize(Standardize):
    """Divide by the deviations alone, which leaves sparse data sparse."""

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        return np.zeros_like(moments.mean), deviations(moments)


def is_unreduced(method: str) -> bool:
    return method.partition("-")[0] == FULL


def own_method(definition: str) -> tuple[str, Method]:
    """Read NAME=RECIPE."""
    match = _NAME_AND_RECIPE.fullmatch(definition)
    if not match or "{dim}" not in match[2]:
        raise OptionError(
            "takes a name and a recipe with {dim} in it, such as "
            f"'gain=select --by gainratio --dim {{dim}}', not {quoted(definition)}",
            option="--method",
        )
    name = match[1]
    if name in METHODS or is_unreduced(name):
        raise OptionError(f"cannot be named {quoted(name)}: that name is taken", option="--method")
    return name, Method(name, match[2].strip(), may_use_class=True)


def scaling_of(steps: Sequence[Filter]) -> str:
    """Tell how the data is scaled when these steps come to reduce it."""
    traits = []
    for step in steps:
        traits.append(step.traits)
        if any(option.flag == "--dim" for option in declared_options(step)):
            break  # any later scaling is of the reduced data
    return in_sequence(traits).scaling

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

RP_LSI_WIDENING = 4  # RP first goes to this many times the dimension
VOTERS = 25
_OWN = re.compile(r"\s*([A-Za-z][\w.-]*)\s*=(.*)", re.DOTALL)


class Method(NamedTuple):
    """`template` has {dim}. One that has {seed} is tried with several seeds on each split."""

    title: str
    template: str
    may_use_class: bool = False
    ending: str = ""  # the steps after the classifier
    votes: bool = False  # so each trial takes VOTERS seeds

    @property
    def is_random(self) -> bool:
        return "{seed}" in self.template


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
        ending="vote --over seed",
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
    """Leaves sparse data sparse."""

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        return np.zeros_like(moments.mean), deviations(moments)


def is_unreduced(method: str) -> bool:
    return method.partition("-")[0] == FULL


def own_method(definition: str) -> tuple[str, Method]:
    """From NAME=RECIPE."""
    match = _OWN.fullmatch(definition)
    if not match or "{dim}" not in match[2]:
        raise OptionError(
            "--method takes a name and a recipe with {dim} in it, such as "
            f"'gain=select --by gainratio --dim {{dim}}', not {quoted(definition)}"
        )
    name = match[1]
    if name in METHODS or is_unreduced(name):
        raise OptionError(f"--method cannot be named {quoted(name)}: that name is taken")
    return name, Method(name, match[2].strip(), may_use_class=True)


def scaling_of(steps: Sequence[Filter]) -> str:
    """How the data is scaled when these steps come to reduce it."""
    # Past the step that sets the dimension, scaling would be of the reduced data.
    last = next((index for index, step in enumerate(steps) if hasattr(step, "dim")), len(steps))
    return in_sequence([step.traits for step in steps[: last + 1]]).scaling

"""The table of a study's methods. Each is a recipe with a place for the dimension."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from arfftools.filters.columns.normalize import Normalize
from arfftools.filters.columns.standardize import Standardize
from arfftools.filters.projections.kpca import KernelPCA
from arfftools.filters.projections.pca import PCA
from arfftools.filters.projections.rp import RandomProjection
from arfftools.steps.filter import Filter
from arfftools.support.errors import OptionError, quoted

RP_LSI_WIDENING = 4  # RP first goes to this many times the dimension
_OWN = re.compile(r"\s*([A-Za-z][\w.-]*)\s*=(.*)", re.DOTALL)


class Method(NamedTuple):
    """`template` has {dim}. One that has {seed} is tried with several seeds on each split."""

    title: str
    template: str
    may_use_class: bool = False

    @property
    def is_random(self) -> bool:
        return "{seed}" in self.template


# {matrix} and {standardize} stand for the study's options of RP, and {wide} for a widened {dim}.
METHODS = {
    "pca": Method("PCA", "pca --dim {dim}"),
    "rp": Method("RP", "rp --dim {dim} --seed {seed} {matrix} {standardize}"),
    "lsi": Method("LSI", "pca --dim {dim} --no-center"),
    "kpca": Method("kernel PCA", "kpca --dim {dim}"),
    "dct": Method("DCT", "dct --dim {dim}"),
    "rp-lsi": Method(
        "RP then LSI", "rp --dim {wide} --seed {seed} {matrix} | pca --dim {dim} --no-center"
    ),
    "infogain": Method("info gain", "select --by infogain --dim {dim}", may_use_class=True),
    "chi2": Method("chi-squared", "select --by chi2 --dim {dim}", may_use_class=True),
}

# The unreduced data. Every study has this one; with other scalings, it has full-SCALING too.
FULL = "full"
RAW, STANDARDIZED, NORMALIZED = "raw", "standardized", "normalized"
SCALERS: dict[str, list[Filter]] = {
    RAW: [],
    STANDARDIZED: [Standardize()],
    NORMALIZED: [Normalize()],
}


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
    scaling = RAW
    for step in steps:
        if isinstance(step, Normalize):
            scaling = NORMALIZED
        elif _standardizes(step):
            scaling = STANDARDIZED
        if hasattr(step, "dim"):
            break
    return scaling


def _standardizes(step: Filter) -> bool:
    if isinstance(step, PCA):
        return step.center and not step.covariance
    if isinstance(step, RandomProjection):
        return step.standardize
    return isinstance(step, Standardize | KernelPCA)

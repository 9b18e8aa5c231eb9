"""J48's options, and which of them go together."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import OptionError
from arfftools.support.options import Option


def _check_confidence(value: float, flag: str) -> None:
    if not 0 < value <= 0.5:
        raise OptionError(f"{flag} must be above 0 and at most 0.5, not {value}")


@dataclass(eq=False)
class J48Options:
    confidence: Annotated[
        float, Option("J48's -C: lower prunes more.", "X", check=_check_confidence)
    ] = 0.25
    min_leaf: Annotated[
        int, Option("J48's -M: fewest rows in a leaf.", "N", check=whole_number)
    ] = 2
    unpruned: Annotated[bool, Option("J48's -U: do not prune.")] = False
    binary_splits: Annotated[bool, Option("J48's -B: split one label from the rest.")] = False
    raising: Annotated[bool, Option("Let pruning raise subtrees; off is J48's -S.")] = True
    collapse: Annotated[bool, Option("Drop splits that save no error; off is J48's -O.")] = True
    mdl: Annotated[bool, Option("Charge a numeric split for its cuts; off is J48's -J.")] = True
    laplace: Annotated[bool, Option("J48's -A: add 1 to each class's count in a leaf.")] = False
    reduced_error: Annotated[bool, Option("J48's -R: prune on held-out rows.")] = False
    pruning_folds: Annotated[
        int, Option("J48's -N: hold out one row in N.", "N", check=partial(whole_number, least=2))
    ] = 3
    pruning_seed: Annotated[
        int, Option("J48's -Q: shuffles the rows that are not held out.", "N", check=random_seed)
    ] = 1

    def _check_options(self) -> None:
        """Refuse an option that another makes idle, as Weka does."""
        if self.unpruned and (self.reduced_error or not self.raising):
            other = "--reduced-error" if self.reduced_error else "--no-raising"
            raise OptionError(f"{other} is a way of pruning, so it does not go with --unpruned")
        if self.reduced_error and self.confidence != J48Options.confidence:
            raise OptionError(
                "--reduced-error prunes on held-out rows, so it takes no --confidence"
            )
        defaults = (J48Options.pruning_folds, J48Options.pruning_seed)
        if not self.reduced_error and (self.pruning_folds, self.pruning_seed) != defaults:
            raise OptionError("--pruning-folds and --pruning-seed need --reduced-error")

"""J48's options, and which of them go together."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import OptionError
from arfftools.support.options import Option


def _check_confidence(value: float, flag: str) -> None:
    if not 0 < value <= 0.5:
        raise OptionError(f"must be above 0 and at most 0.5, not {value}", option=flag)


@dataclass(eq=False)
class J48Options:
    confidence: Annotated[
        float,
        Option("How much to prune: lower prunes more. Weka's -C.", "X", check=_check_confidence),
    ] = 0.25
    min_leaf: Annotated[
        int, Option("The fewest rows in a leaf. Weka's -M.", "N", check=whole_number)
    ] = 2
    unpruned: Annotated[bool, Option("Do not prune. Weka's -U.")] = False
    binary_splits: Annotated[bool, Option("Split one label from the rest. Weka's -B.")] = False
    raising: Annotated[bool, Option("Let pruning raise subtrees; off is Weka's -S.")] = True
    collapse: Annotated[bool, Option("Drop splits that save no error; off is Weka's -O.")] = True
    mdl: Annotated[bool, Option("Charge a numeric split for its cuts; off is Weka's -J.")] = True
    laplace: Annotated[bool, Option("Add 1 to each class's count in a leaf. Weka's -A.")] = False
    reduced_error: Annotated[bool, Option("Prune on held-out rows. Weka's -R.")] = False
    pruning_folds: Annotated[
        int, Option("Hold out one row in N. Weka's -N.", "N", check=partial(whole_number, least=2))
    ] = 3
    pruning_seed: Annotated[
        int, Option("Shuffles the rows that are not held out. Weka's -Q.", "N", check=random_seed)
    ] = 1

    def _check_options(self) -> None:
        """Refuse an option that another makes idle, as Weka does."""
        if self.unpruned and (self.reduced_error or not self.raising):
            other = "--reduced-error" if self.reduced_error else "--no-raising"
            cause = "is a way of pruning, so it does not go with --unpruned"
            raise OptionError(cause, option=other)
        if self.reduced_error and self.confidence != J48Options.confidence:
            cause = "prunes on held-out rows, so it takes no --confidence"
            raise OptionError(cause, option="--reduced-error")
        defaults = (J48Options.pruning_folds, J48Options.pruning_seed)
        if not self.reduced_error and (self.pruning_folds, self.pruning_seed) != defaults:
            raise OptionError("--pruning-folds and --pruning-seed need --reduced-error")

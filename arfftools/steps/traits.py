"""What a step declares about itself, so that no other layer tests its name or class."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

RAW = "raw"
STANDARDIZED = "standardized"
NORMALIZED = "normalized"


@dataclass(frozen=True)
class Traits:
    """A step's traits under its present options. Tests check each against its behaviour."""

    # Its fit reads the rows' values, and not only the header.
    learns_from_rows: bool = True
    # All that it learns is which labels occur, which is no more than a header tells.
    only_lists_labels: bool = False
    # Its fit reads the class, so other labels would give another output.
    uses_class: bool = False
    # It makes a predictor of each row's own class. Only the header can tell, so it takes a fit.
    leaks_class: bool = False
    # It pairs rows with another table's by position, which means nothing after a split.
    pairs_by_position: bool = False
    # It repeats training rows, or makes new rows from them.
    copies_rows: bool = False
    # It decides which rows there are, by dropping or adding some.
    chooses_rows: bool = False
    # It gives the rows weights.
    sets_weights: bool = False
    # It scores, selects, bins or mixes columns, so a row's key or the class must not be among them.
    needs_true_predictors: bool = False
    # It may give a column, the class too, values in another unit.
    computes_values: bool = False
    # Each column of its output comes from the input's column of that name alone.
    works_by_column: bool = False
    # Its output depends on its `seed`.
    is_random: bool = False
    # It makes predictors of string attributes.
    takes_text: bool = False
    # Sparse rows come out sparse.
    keeps_sparse: bool = False
    # Training rows, or cells of another table, are part of what it saves.
    holds_training_rows: bool = False
    predicts_labels: bool = False
    predicts_amounts: bool = False
    # Its probabilities can rank rows: they are not only 0 and 1.
    gives_probabilities: bool = False
    # Its outputs are votes, not probabilities, and `margins` ranks the rows.
    gives_margins: bool = False
    # It learns the same whatever the rows' weights are.
    ignores_weights: bool = False
    # It predicts the same wherever each attribute has its zero.
    is_shift_invariant: bool = False
    # It predicts without looking at the predictors, as the baseline of a report does.
    is_baseline: bool = False
    # It is one decision tree, with `to_dot`. A step that only holds a tree is none.
    is_tree: bool = False
    # It may rename or merge labels, the class's too.
    renames_labels: bool = False
    # All that it does is remove columns.
    only_removes: bool = False
    # How it scales the columns, as its output or before it reduces them.
    scaling: str = RAW
    # It splits its training rows again, to choose among recipes.
    tunes: bool = False
    # What its mistakes cost, as given to `decide`.
    error_costs: tuple[str, ...] = ()
    # Names that it gives to attributes, as far as they are known before a fit.
    new_names: tuple[str, ...] = ()
    # The files that it reads besides its input.
    files: tuple[str, ...] = ()


def in_sequence(steps: Sequence[Traits]) -> Traits:
    """Combine the traits of steps that run in turn: mostly, into those that any of them has."""
    of_any = {
        field.name: any(getattr(step, field.name) for step in steps) for field in fields(Traits)
    }
    learners = [step for step in steps if step.learns_from_rows]
    all_only_list_labels = all(step.only_lists_labels for step in learners)
    scalings = [step.scaling for step in steps if step.scaling != RAW]
    return replace(
        Traits(**of_any),  # type: ignore[arg-type]
        only_lists_labels=of_any["only_lists_labels"] and all_only_list_labels,
        is_tree=False,
        works_by_column=all(step.works_by_column for step in steps),
        only_removes=all(step.only_removes for step in steps),
        keeps_sparse=all(step.keeps_sparse for step in steps),
        scaling=scalings[-1] if scalings else RAW,
        error_costs=tuple(text for step in steps for text in step.error_costs),
        new_names=tuple(name for step in steps for name in step.new_names),
        files=tuple(path for step in steps for path in step.files),
    )

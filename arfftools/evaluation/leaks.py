"""Leaks: the ways in which training would see the rows that will test it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import distinct_numbers
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.matching.alignment import align
from arfftools.data.provenance.facts import HistoryEntry, Leak
from arfftools.fitting.chain import Chain, plain_recipes
from arfftools.steps.filter import Filter
from arfftools.steps.identity import row_hashes
from arfftools.support.allow import allowing, refuse_unless_allowed
from arfftools.support.errors import (
    DataError,
    OptionError,
    first_few,
    note,
    quoted,
    shell_line,
    silenced,
)

TOO_HIGH = "on which scores are higher than new rows will get"

# The leaks that are refused, the gravest first.
_HARMS = {
    Leak.COPIES: "copied rows, so test rows would have copies in training",
    Leak.CLASS: "saw the class of the test rows, so the scores would be too high",
}
# Weka's filters add their names and options to the relation's. Each of these has its leak.
_WEKA_FILTER = re.compile(
    r"weka\.filters\.((?:un)?supervised\.\w+\.(\w+))"  # its path, and its name
    r"((?:(?!-weka\.filters\.).)*)"  # its options
)
_WEKA_LEAKS = {
    "supervised.attribute.AddClassification": Leak.CLASS,
    "supervised.attribute.AttributeSelection": Leak.CLASS,
    "supervised.attribute.ClassConditionalProbabilities": Leak.CLASS,
    "supervised.attribute.Discretize": Leak.CLASS,
    "supervised.attribute.MergeNominalValues": Leak.CLASS,
    "supervised.attribute.PartitionMembership": Leak.CLASS,
    "supervised.attribute.PLSFilter": Leak.CLASS,
    "supervised.instance.ClassBalancer": Leak.CLASS,
    "supervised.instance.Resample": Leak.COPIES,
    "supervised.instance.SMOTE": Leak.COPIES,
    "unsupervised.instance.RemoveMisclassified": Leak.CLASS,
    "unsupervised.instance.Resample": Leak.COPIES,
}
_NEARLY_ALL = 0.9
_MOST_COPIES = 0.25  # of the rows. Well-known data sets, such as Spambase, have a tenth.
_FEWEST_ROWS = 20
_FEWEST_FINE_COLUMNS = 2
_FEWEST_TEST_ROWS = 5  # fewer may all be in training by chance


def fitted_steps(schema: Schema) -> tuple[str, ...]:
    """Name the steps that learned from these very rows."""
    fitted = (step.name for step in schema.provenance.history if step.leak is not Leak.NOTHING)
    return tuple(dict.fromkeys(fitted))


def require_no_leak(schema: Schema, recipes: Sequence[Chain], command: Sequence[str]) -> None:
    """Refuse to split rows that a step has copied, or whose class it saw.

    `command` is the name and the options of the command that would score `recipes` honestly.
    """
    history = schema.provenance.history
    for leak, harm in _HARMS.items():
        if culprits := [step.name for step in history if step.leak is leak]:
            cause = f"this data went through {first_few(culprits, 3)}, which {harm}"
            refuse_unless_allowed("leak", cause, _honest_way(schema, leak, recipes, command))
    for name, leak in _weka_filters(schema.relation):
        cause = f"by its relation, this data went through Weka's {name}, which {_HARMS[leak]}"
        advice = "score the unfiltered file, with that filter in --recipe"
        refuse_unless_allowed("leak", cause, advice)


def require_few_copies(data: Dataset) -> None:
    """Refuse to split a file much of which is copies, as one that was oversampled elsewhere is."""
    roles = data.schema.roles
    if roles.group or roles.time or data.is_sparse or len(data) < _FEWEST_ROWS:
        return
    hashes = np.sort(row_hashes(data))
    copies = int(np.count_nonzero(hashes[1:] == hashes[:-1]))
    if copies >= _MOST_COPIES * len(data) and _differ_by_nature(data, len(data) - copies):
        cause = f"{copies:,} of the {len(data):,} rows are copies, so test rows would be trained on"
        refuse_unless_allowed("leak", cause, "`arfftools rows --distinct` drops them")


def _differ_by_nature(data: Dataset, distinct_rows: int) -> bool:
    """Tell whether the rows have measurements so fine that no two would be equal by chance."""
    columns = data.schema.predictors("numeric")
    counts = (len(distinct_numbers(matrix.column(data.values, column))) for column in columns)
    fine_columns = sum(2 * count > distinct_rows for count in counts)
    return distinct_rows >= _FEWEST_ROWS and fine_columns >= _FEWEST_FINE_COLUMNS


def require_unseen(trained: Schema, tested: Schema) -> None:
    """Refuse test rows whose class a step saw, or that it copied along with the training rows."""
    shared_steps = set(trained.provenance.history)
    for step in tested.provenance.history:
        if step.leak is Leak.CLASS or (step.leak is Leak.COPIES and step in shared_steps):
            cause = f"the test data went through {step.name}, which {_HARMS[step.leak]}"
            advice = "give unfiltered files, with that step in --recipe"
            refuse_unless_allowed("leak", cause, advice)


def require_new_rows(train: Dataset, test: Dataset) -> None:
    """Refuse a test file that a step has leaked, or whose rows are nearly all training rows."""
    require_unseen(train.schema, test.schema)
    if (count := _rows_trained_on(train, test)) >= max(_FEWEST_TEST_ROWS, _NEARLY_ALL * len(test)):
        cause = f"{count:,} of the {len(test):,} test rows are training rows, {TOO_HIGH}"
        refuse_unless_allowed("leak", cause, "`arfftools split` makes two files that share no row")


def are_same_rows(train: Dataset, test: Dataset) -> bool:
    """Tell whether the test file is the training file, as in Weka's "use training set"; say so."""
    has_same_texts = all(
        np.array_equal(cells, train.objects.get(name, ())) for name, cells in test.objects.items()
    )
    is_same = has_same_texts and np.array_equal(
        matrix.stored(test.values), matrix.stored(train.values), equal_nan=True
    )
    if is_same:
        note(f"these are the training rows, {TOO_HIGH}")
    return is_same


def require_untrained_on(recipes: Sequence[Chain], tested: Dataset) -> None:
    """Refuse a recipe that adds the tested rows to the training rows, from a file of any name."""
    steps = {str(step): step for recipe in plain_recipes(recipes) for step in recipe.filters}
    for text, step in steps.items():
        if step.traits.chooses_rows and step.traits.files and _adds_again(step, tested):
            raise OptionError(
                f"{quoted(text)} adds the tested data to the training rows, so every test row "
                "would be trained on"
            )


def _adds_again(step: Filter, data: Dataset) -> bool:
    try:
        with silenced():
            longer = step.clone().fit_transform(data)
    except DataError:  # its files have other columns
        return False
    hashes = row_hashes(longer)
    given = hashes[: len(data)]
    added = hashes[len(data) :]
    return len(data) > 0 and not Counter(given.tolist()) - Counter(added.tolist())


def _rows_trained_on(train: Dataset, test: Dataset) -> int:
    """Count the test rows that are training rows. Give 0 where equal rows are common anyway."""
    try:
        with silenced(), allowing(["far", "unverified"]):
            test = align(test, train.schema)
    except DataError:  # a recipe may not need what differs; if it does, it will say so
        return 0
    distinct, counts = np.unique(row_hashes(train), return_counts=True)
    # With a few nominals, most new rows repeat an old one, as most training rows do.
    if 2 * (counts == 1).sum() < len(train) or not len(distinct):
        return 0
    tested = np.sort(row_hashes(test))
    places = np.searchsorted(distinct, tested).clip(max=len(distinct) - 1)
    return int(np.count_nonzero(distinct[places] == tested))


def _weka_filters(relation: str) -> list[tuple[str, Leak]]:
    """List the leaking filters of Weka's that a relation's name records."""
    return [
        (name, _WEKA_LEAKS[path])
        for path, name, options in _WEKA_FILTER.findall(relation)
        if path in _WEKA_LEAKS and "-no-replacement" not in options
    ]


def _honest_way(
    schema: Schema, leak: Leak, recipes: Sequence[Chain], command: Sequence[str]
) -> str:
    """Give the command that runs the history's steps inside each split."""
    history = schema.provenance.history
    outside = _steps_outside_the_recipe(history, schema)
    inside = history[outside:]
    if all(step.leak is not leak for step in inside):
        return f"no recipe can mend that, since {history[outside - 1].name} made the class"
    file = f"FILE as {history[outside - 1].name} left it" if outside else "the unfiltered FILE"
    name, *options = command
    words = ["arfftools", name, "FILE", *_role_options(schema), *options]
    for ending in [[str(recipe)] for recipe in recipes] or [[]]:
        words += ["--recipe", " | ".join([*(step.text for step in inside), *ending])]
    return f"with {file}, run: `{shell_line(words)}`"


def _steps_outside_the_recipe(history: Sequence[HistoryEntry], schema: Schema) -> int:
    """Count the first steps, which must have run before the command does.

    In a recipe, one that chose the rows would skip the test rows, and one that made the class
    would come too late for --class. A harmless step that follows a leak stays in the recipe.
    """
    class_name = schema.class_attribute.name if schema.class_attribute else None
    count = 0
    has_leaked = False
    for number, step in enumerate(history, start=1):
        is_leak = step.leak is not Leak.NOTHING
        has_leaked |= is_leak
        made_class = class_name in step.new_names
        if (made_class and is_leak) or (not has_leaked and (made_class or step.chooses_rows)):
            count = number
    return count


def _role_options(schema: Schema) -> list[str]:
    """Name the ids, and always the class: a filter may have moved it to the end."""
    ids = [schema.names[column] for column in schema.marked_columns("id")]
    words = ["--id", selection_text(ids)] if ids else []
    if schema.class_attribute:
        words += ["--class", selection_text([schema.class_name])]
    return words

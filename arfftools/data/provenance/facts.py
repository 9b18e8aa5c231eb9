"""What is known of a data set besides its columns: their roles, and what it has been through."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import dropwhile
from typing import Any, Literal, Self, get_args

GuessedRole = Literal["id", "group", "time"]
GUESSED_ROLES: tuple[GuessedRole, ...] = get_args(GuessedRole)


@dataclass(frozen=True)
class Roles:
    """The roles that a schema's `class_index` and its attributes' marks do not tell.

    Attributes:
        is_class_chosen: The user named the class, so it is not guessed again.
        has_several_labels: The columns that are marked as labels are all to be predicted.
        chosen_labels: The names of those to predict, if the user named only some of them.
        amounts: The name of a class of whole numbers that was taken for amounts.
        group: The name of the id whose rows stay on one side of any split.
        time: The name of the column by which test rows come after training rows.
        declined: The roles for which the user said "none", so that no column is given them.
    """

    is_class_chosen: bool = False
    has_several_labels: bool = False
    chosen_labels: tuple[str, ...] = ()
    amounts: str | None = None
    group: str | None = None
    time: str | None = None
    declined: frozenset[GuessedRole] = frozenset()


class Leak(Enum):
    """What a step tells a later split about its test rows. The value is the comment's wording."""

    NOTHING = "applied"
    VALUES = "fitted"
    CLASS = "fitted with the class"
    COPIES = "copied rows"


@dataclass(frozen=True)
class HistoryEntry:
    """A step that the rows went through.

    Attributes:
        text: Its name and then its options, less the user's own values.
        leak: What it tells a later split about the test rows.
        chooses_rows: It dropped or added rows.
        sets_weights: It gave the rows weights.
        new_names: The names that it gave to columns.
        hidden_groups: The predictors that acted as groups, and that it turned into other columns.
    """

    text: str
    leak: Leak
    chooses_rows: bool = False
    sets_weights: bool = False
    new_names: tuple[str, ...] = ()
    hidden_groups: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.text.partition(" ")[0]


@dataclass(frozen=True)
class WekaModel:
    """What `arfftools weka -l` needs of a saved model besides its steps.

    Attributes:
        class_name: The short name of Weka's class.
        text: The printed model, unless the classifier can print it again.
        dropping: The places among the steps of the row filters that drop test rows.
    """

    class_name: str
    text: str | None
    dropping: tuple[int, ...]


@dataclass(frozen=True)
class Provenance:
    """How the rows were read, and what was done to them since.

    Attributes:
        history: The steps, in the order that they ran.
        fingerprint: Names the fit, such as a projection, that the columns came from.
        first_rows: The hash of the first row before each shuffle. A filter knows its training
            data by that hash.
        is_shuffled_training: The last filter found these to be its training rows, in another order.
        read_with: The options that gave a table's cells their values, by name.
        missing_numbers: Those of the codes for missing that are numbers.
        empty_columns: The predictors that had no value, so that their type is a guess.
        is_from_header: The rows came in a format that keeps these facts.
        unused_columns: In a saved model, the columns that predicting has no use for.
        ranges: In a saved step, the least and greatest value of each number in training.
        weka_model: In a model that `arfftools weka -d` saved.
    """

    history: tuple[HistoryEntry, ...] = ()
    fingerprint: str | None = None
    first_rows: tuple[str, ...] = ()
    is_shuffled_training: bool = False
    read_with: Mapping[str, Any] = field(default_factory=dict)
    missing_numbers: tuple[float, ...] = ()
    empty_columns: tuple[str, ...] = ()
    is_from_header: bool = False
    unused_columns: tuple[str, ...] = ()
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    weka_model: WekaModel | None = None

    def after(self, step: HistoryEntry) -> Self:
        """Add a step to the history."""
        later = replace(self, history=(*self.history, step))
        return later.without_row_order() if step.chooses_rows else later

    def without_row_order(self) -> Self:
        """Forget the shuffles, which say nothing once rows are added or removed."""
        return replace(self, first_rows=(), is_shuffled_training=False)

    def only_reading(self) -> "Provenance":
        """Keep only what is needed to read new data in the same way."""
        return Provenance(
            read_with=self.read_with,
            missing_numbers=self.missing_numbers,
            empty_columns=self.empty_columns,
        )

    def since_copying(self) -> list[HistoryEntry]:
        """List the steps from the first that copied or made rows. Empty if none did."""
        return list(dropwhile(lambda step: step.leak is not Leak.COPIES, self.history))

"""What a row of the table is, and a scheme: a Weka class with values for its options."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_as_java
from arfftools.support.errors import OptionError
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.cases import Case
from arfftools.weka.table.words import join_words

Words = list[str]
# A step's options that are not at their defaults, by flag: True for a switch, or else its text.
Options = dict[str, Any]
# Builds a step, fits it to the rows, and gives its output.
ApplyStep = Callable[[StepCall, Dataset], Dataset]


class UnsupportedError(OptionError):
    """Weka has this class, option or case, and arfftools cannot give the same result."""


class FlagUse(Enum):
    """What becomes of an option that is not simply one of ours."""

    DEFAULT_ONLY = "any other value is refused"
    NO_EFFECT = "it changes no result"
    MODEL_TEXT = "it changes only the printed model, so another value is refused where that prints"
    READ = "the row's functions, or the command, read it"


class Routine(Enum):
    """What runs a class. The code is in the layers above the table, since it needs recipes."""

    STEPS = auto()  # the row's steps, and no more
    # Classifiers that hold others
    FILTER_FIRST = auto()
    SELECT_FIRST = auto()
    LEAST_COST = auto()
    AVERAGE = auto()
    MATCH_BY_NAME = auto()
    # Filters that run alone
    ONE_FOLD = auto()
    ADD_PREDICTIONS = auto()
    # Evaluators and searches
    RANK = auto()
    SEARCH_SUBSETS = auto()
    COMPONENTS = auto()
    # Loaders, savers and formats of predictions
    ARFF = auto()
    CSV = auto()
    LIBSVM = auto()
    FOLDER = auto()
    PLAIN_TEXT = auto()
    NO_OUTPUT = auto()
    # Programs
    INSTANCES = auto()
    LAUNCH = auto()  # runs the class that is named next


class Storage(Enum):
    """Whether a filter's rows come out sparse."""

    AS_INPUT = auto()
    DENSE = auto()
    SPARSE = auto()
    SPARSE_IF_CHANGED = auto()


@dataclass(frozen=True)
class Flag:
    """One of Weka's options. The default's type is the value's: False makes it a switch."""

    name: str
    default: Any = False
    # Our option's flag, with its value if Weka's is a switch: "--method frequency".
    ours: str | FlagUse = FlagUse.DEFAULT_ONLY
    # Our options for each value that is taken, where it cannot be passed on as it is.
    values: Mapping[Any, str] = field(default_factory=dict)
    # From what was typed to the value as Weka lists it.
    read: Callable[[str], str] = str
    # For the manual and for messages: what the row's functions make of it.
    becomes: str = ""
    # The family of the class that the value names, if it is a scheme itself.
    holds: str = ""
    is_repeatable: bool = False
    # A meta classifier's -W, whose options follow a bare --.
    is_base: bool = False
    # Whether Weka lists it among the class's options. None: where it has a value.
    is_listed: Callable[["Scheme"], bool] | None = None

    @property
    def is_switch(self) -> bool:
        return self.default is False


def _never(scheme: "Scheme") -> bool:
    return False


def _always(scheme: "Scheme") -> bool:
    return True


@dataclass(frozen=True)
class FilterWays:
    """What one of Weka's filters does that its steps do not."""

    storage: Storage = Storage.AS_INPUT
    # What its inner workings add to the relation's name, ahead of its own name.
    added_to_relation: Callable[["Scheme", Schema], str] | None = None
    # Its options as it rewrites them once it has seen the header.
    resolved: Callable[["Scheme", Schema], "Scheme"] | None = None
    # The steps that give Weka's names, labels and column order, given the last step, fitted.
    finishing: Callable[["Scheme", Any], list[StepCall]] | None = None
    # Each refuses a block on which Weka would give another result.
    check_input: Callable[["Scheme", Dataset, ApplyStep], None] | None = None
    check_output: Callable[["Scheme", Dataset], None] | None = None
    # The columns that it computes from, where the class may be one.
    columns_read: Callable[["Scheme"], list[int]] = lambda scheme: []
    # The option that lists the filters that it runs in turn.
    members_flag: str = ""
    # The option that names the output's class.
    class_flag: str = ""
    # Whether it is supervised by its package, but needs no class with these options.
    ignores_class: Callable[["Scheme"], bool] = _never
    # Without -c, it takes the last attribute for the class while it works.
    borrows_class: bool = False
    # Whether a row filter also drops test rows, which no step of ours does.
    drops_test_rows: Callable[["Scheme"], bool] = _never
    # If not, what it does with later rows is not what our fitted step does.
    takes_second_batch: bool = True


@dataclass(frozen=True)
class WekaClass:
    """A row of the table."""

    name: str  # without the leading "weka."
    family: str
    # The step that it becomes, with any fixed options; or only options, for part of a scheme.
    step: str = ""
    flags: Sequence[Flag] = ()
    routine: Routine = Routine.STEPS
    # Where a short name fits another class too, it means that one.
    yields_its_name: bool = False

    # --- Its options ---
    # Pairs of flags that Weka refuses to see changed together.
    exclusive: Sequence[tuple[str, str]] = ()
    seed_flag: str = ""  # the one that FilteredClassifier and MultiFilter overwrite
    hands_on_batch_size: bool = False  # to its base classifier

    # --- From Weka to our steps ---
    # Where the flags alone cannot say it: the steps, given the header if that is known.
    steps: Callable[["Scheme", Schema | None], list[StepCall]] | None = None
    # For part of a scheme, where the flags alone cannot say it: its options of the holder's step.
    step_options: Callable[["Scheme"], Options] | None = None
    # The schemes that do its work in turn, if it is more than one. It may be among them.
    parts: Callable[["Scheme"], list["Scheme"]] | None = None
    # Whether steps can stand for it among others, as in a recipe.
    fits_a_recipe: Callable[["Scheme"], bool] = _always
    # Where its steps give another result than it does, outside `arfftools weka`.
    differences: Callable[["Scheme"], list[str]] = lambda scheme: []
    # The same, for a model that is saved and then applied.
    difference_once_saved: str = ""
    # Whether its probabilities are only votes, which our commands do not pass off as such.
    gives_votes: Callable[["Scheme"], bool] = _never

    # --- From our steps to Weka ---
    # Weka's options from ours, which it takes out of the dictionary. None: this class has none.
    options: Callable[[Options, Schema | None], Words | None] | None = None
    # For options of ours that need other filters: the words of those before and after this one.
    around: Callable[[Options], tuple[list[Words], list[Words]]] | None = None

    # --- The data that it takes ---
    refuses: Sequence[Case] | Callable[["Scheme"], Sequence[Case]] = ()
    # If not, a meta classifier would resample the rows by their weights.
    takes_weights: bool = True
    # If not, Weka fails on attributes that have weights, or passes those on in another way.
    takes_attribute_weights: bool = True

    # --- Running and printing ---
    ways: FilterWays = FilterWays()
    # Raises if a classifier's -g cannot draw it.
    check_graph: Callable[["Scheme"], None] | None = None
    # Asked for a label, it takes the first whose probability is within this of the highest.
    label_tolerance: float = 0.0
    # An evaluator's heading in its report.
    title: str = ""
    # For the manual, where `step` does not say it: what arfftools has in its place.
    instead: str = ""

    @property
    def full_name(self) -> str:
        return f"weka.{self.name}"

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def step_name(self) -> str:
        return self.step.partition("--")[0].strip()

    @property
    def is_supervised(self) -> bool:
        return "supervised" in self.name.split(".")

    @property
    def is_row_filter(self) -> bool:
        return "instance" in self.name.split(".")

    def scheme(self, values: Mapping[str, Any] | None = None) -> "Scheme":
        """Give its flags these values, or their defaults. Any that holds a scheme needs a value."""
        defaults = {flag.name: flag.default for flag in self.flags}
        return Scheme(self, {**defaults, **(values or {})})


@dataclass(frozen=True)
class Scheme:
    """A class and a value for each of its flags. `str()` gives it as Weka lists it."""

    row: WekaClass
    values: Mapping[str, Any]

    def __getitem__(self, flag: str) -> Any:
        return self.values[flag]

    def __str__(self) -> str:
        text = f"{self.row.full_name} {join_words(self.words())}"
        return text.rstrip() if self.row.family in ("stemmer", "stop word list") else text

    @property
    def name(self) -> str:
        return self.row.short_name

    @property
    def base(self) -> "Scheme | None":
        """Give a meta classifier's base classifier."""
        return next((self[flag.name] for flag in self.row.flags if flag.is_base), None)

    @property
    def members(self) -> list["Scheme"]:
        """List the filters that it runs in turn."""
        flag = self.row.ways.members_flag
        return self[flag] if flag else []

    @property
    def needs_class(self) -> bool:
        return self.row.is_supervised and not self.row.ways.ignores_class(self)

    @property
    def unsets_class(self) -> bool:
        return bool(self.values.get(CLASS_TOO.name))

    @property
    def drops_test_rows(self) -> bool:
        return self.row.ways.drops_test_rows(self)

    @property
    def relation_suffix(self) -> str:
        """Give what a filter adds to the relation's name."""
        return f"-{self.row.full_name}" + "".join(word.strip() for word in self.words())

    def with_values(self, changed: Mapping[str, Any]) -> "Scheme":
        return replace(self, values={**self.values, **changed})

    def with_seed(self, seed: int) -> "Scheme":
        """Give it another seed if it is random, and hand that on to its members."""
        if not self.row.seed_flag:
            return self
        changed: dict[str, Any] = {self.row.seed_flag: seed}
        if self.members:
            changed[self.row.ways.members_flag] = [each.with_seed(seed) for each in self.members]
        return self.with_values(changed)

    def walk(self) -> Iterator["Scheme"]:
        """Yield it, and every scheme that it holds at any depth."""
        yield self
        for flag in self.row.flags:
            if flag.holds:
                for inner in self._values_of(flag):
                    yield from inner.walk()

    def words(self) -> Words:
        """List the options as Weka does, with defaults spelled out."""
        words: Words = []
        for flag in filter(self._is_listed, self.row.flags):
            if flag.is_base:
                words += [flag.name, self[flag.name].row.full_name]
            elif flag.is_switch:
                words.append(flag.name)
            else:
                for value in self._values_of(flag):
                    words += [flag.name, value_text(value)]
        base_words = self.base.words() if self.base else []
        return [*words, "--", *base_words] if base_words else words

    def refusal(self, what: str, advice: str = "") -> UnsupportedError:
        return UnsupportedError(f"{self.name} {what} is not supported", advice=advice)

    def require_class(self, schema: Schema) -> None:
        if schema.class_index is None:
            raise self.refusal("without a class", "name one with -c")

    def _values_of(self, flag: Flag) -> list[Any]:
        return list(self[flag.name]) if flag.is_repeatable else [self[flag.name]]

    def _is_listed(self, flag: Flag) -> bool:
        if self[flag.name] is False:
            return False
        return flag.is_listed(self) if flag.is_listed else self[flag.name] != ""


def value_text(value: object) -> str:
    """Write an option's value as Weka lists it."""
    return format_as_java(value) if isinstance(value, float) else str(value)


# Every class takes it. Our own checks of the data stay on.
UNCHECKED = Flag("-do-not-check-capabilities", ours=FlagUse.NO_EFFECT)
CLASS_TOO = Flag("-unset-class-temporarily", ours=FlagUse.READ, becomes="--class none")

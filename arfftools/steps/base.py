"""What filters, classifiers and pipelines share: options, what was learned, and saving both."""

import copy
import importlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from math import isfinite
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from arfftools.data.ranges import RANGES, TrainingRanges
from arfftools.data.reading import recorded, with_recorded
from arfftools.data.schema import Schema
from arfftools.formats import files, overwrites
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError
from arfftools.support.options import check_declared, option_words

AnyStep = TypeVar("AnyStep", bound="Step")
# A small table: one dict of plain values for each row, all with the same keys.
Learned = list[dict[str, Any]]
_IMMUTABLE = (str, int, float, type(None))


class Record(NamedTuple):
    """A fitted step as plain data: all that the store knows of it."""

    name: str
    options: dict[str, Any]
    input: Schema
    learned: dict[str, Any]
    fingerprint: str | None = None  # of a filter's output
    first_row: str | None = None  # a hash by which a filter knows its training data
    in_recipe: bool = False  # a row filter that was saved by a Pipeline
    held: tuple[list[Any], ...] = ()  # the Records of each recipe that it holds


class Step:
    """A dataclass whose fields are its options. `fit` checks them; a later change needs a refit."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    # Its key in the table of steps: its command, and its name in a recipe and a saved file.
    name: ClassVar[str] = ""
    # The attributes that fitting sets: arrays, or anything JSON holds. They are what is saved.
    # One that a later release added has a default on the class, which older files get.
    _learned: ClassVar[tuple[str, ...]] = ()
    # The slow modules that its methods import. `preload` loads them before a fit is timed.
    _imports: ClassVar[tuple[str, ...]] = ()
    # An option, such as PCA's `dim`, for which `_shrink` turns a fit into that of a lower value.
    _size_option: ClassVar[str | None] = None
    # True of choose and vote: the braces to its left expand to the recipes that it holds.
    _takes_braces: ClassVar[bool] = False

    input_schema_: Schema
    # Set by a fit that reads the rows. Once saved, they are in the comments of `input_schema_`.
    _ranges: TrainingRanges | None = None

    def __str__(self) -> str:
        """The step as it is written in a recipe."""
        return self._text()

    def save(self, target: files.Location) -> None:
        """Keep what was learned, for `load_filter` or `load_model`."""
        contents = saved_bytes(self)
        with files.writing(target) as file:
            file.write(contents)

    def describe(self) -> Learned:
        """What the fitted step learned, as rows that ``pandas.DataFrame`` and JSON take."""
        return as_fitted(self)._describe()

    @property
    def _traits(self) -> Traits:
        """A class attribute, or a property where they depend on the options."""
        return Traits()

    def _describe(self) -> Learned:
        return []

    @classmethod
    def _saved_names(cls) -> tuple[str, ...]:
        return cls._learned

    def _check_options(self) -> None:
        """Raise OptionError for what no one option's declaration can check."""

    def _shrink(self, size: int) -> None:
        """Cut what was learned down to this smaller value of `_size_option`."""

    def _complete(self) -> None:
        """Build the attributes that derive from the learned ones, after `fit` or loading."""

    @contextmanager
    def _fitting(self) -> Iterator[Self]:
        """Give an unfitted clone to fit, which replaces this step unless the block raises."""
        fresh = unfitted(self)
        check_options(fresh)
        yield fresh
        finish(fresh)
        self.__dict__ = vars(fresh)

    def _text(self) -> str:
        return " ".join([self.name, *option_words(self)])

    def _fitted_text(self) -> str:
        return self._text()

    def _held(self) -> Sequence["Step"]:
        """The steps or recipes inside it: once it is fitted, those that it predicts with."""
        return ()

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _options_as_fitted(self) -> dict[str, Any]:
        options = self._options()
        is_plain = all(isinstance(value, _IMMUTABLE) for value in options.values())
        return options if is_plain else copy.deepcopy(options)

    def _records(self) -> list[Record]:
        if not type(self).__module__.startswith("arfftools."):
            raise OptionError("only arfftools' own steps can be saved, not a subclass of one")
        learned = {name: getattr(self, name) for name in self._saved_names()}
        name = self.name.partition(":")[0]
        schema = (
            self._ranges.recorded_in(self.input_schema_) if self._ranges else self.input_schema_
        )
        return [Record(name, self._options(), schema, learned)]

    def _restore(self, record: Record) -> None:
        self.input_schema_ = record.input
        for name in record.learned.keys() & self._saved_names():
            setattr(self, name, record.learned[name])
        finish(self)


def learned_table(**columns: Iterable[Any]) -> Learned:
    """Rows for `_describe` from equally long columns. A number that is not finite becomes None."""
    plain = (c.tolist() if hasattr(c, "tolist") else c for c in columns.values())
    cells = ([None if isinstance(x, float) and not isfinite(x) else x for x in c] for c in plain)
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def check_options(step: Step) -> None:
    check_declared(step)
    step._check_options()
    for path in step._traits.files:  # now, since another process may be the one to read it
        overwrites.declare_input(path)


def recipe_text(step: Step) -> str:
    """The canonical text: the options that are not at their defaults, in their declared order."""
    return step._text()


def fitted_text(step: Step) -> str:
    """Like `recipe_text`, but a fitted `choose` is replaced by the recipe that it picked."""
    return step._fitted_text()


def held_by(step: Step) -> Sequence[Step]:
    return step._held()


def every_step(step: Step) -> Iterator[Step]:
    """The step, and all that it holds at any depth."""
    yield step
    for inner in step._held():
        yield from every_step(inner)


def takes_braces(step: Step) -> bool:
    return step._takes_braces


def traits_of(step: Step) -> Traits:
    return step._traits


def unfitted(step: AnyStep) -> AnyStep:
    """A new step with the same options, like scikit-learn's `clone`."""
    return replace(step)


def is_fitted(step: Step) -> bool:
    return hasattr(step, "_fitted_options")


def finish(step: Step) -> None:
    """Build the derived attributes and record the options, after `fit` or loading."""
    step._complete()
    vars(step)["_fitted_options"] = step._options_as_fitted()


def as_fitted(step: AnyStep) -> AnyStep:
    """A copy with the options that it was fitted with. OptionError if it is not fitted."""
    if not is_fitted(step):
        raise OptionError(f"this {type(step).__name__} is not fitted yet: call fit first")
    fitted = object.__new__(type(step))  # several times as fast as `copy.copy`
    fitted.__dict__ = vars(step) | vars(step)["_fitted_options"]
    return fitted


def size_of(step: Step) -> int:
    """The value of its `_size_option`; 0 if it has none, or that is not set."""
    return (step._size_option and getattr(step, step._size_option)) or 0


def without_size(step: Step) -> tuple[type, str]:
    """A key that is equal for steps that differ at most in their `size_of`."""
    options = step._options()
    if step._size_option and size_of(step):
        del options[step._size_option]
    return type(step), repr(options)


def with_size(fitted: AnyStep, size: int) -> AnyStep:
    """What fitting with this value of `_size_option` would give, from the fit of a larger one."""
    smaller = as_fitted(fitted)
    if fitted._size_option and size != size_of(fitted):
        setattr(smaller, fitted._size_option, size)
        check_options(smaller)
        smaller._shrink(size)
        finish(smaller)
    return smaller


def preload(step: Step) -> None:
    """Import its libraries now, before a clock starts or threads are counted."""
    for module in {module for own in every_step(step) for module in own._imports}:
        importlib.import_module(module)


def records_of(step: Step) -> list[Record]:
    return as_fitted(step)._records()


def saved_bytes(step: Step) -> bytes:
    from arfftools.steps.store import pack

    records = records_of(step)
    # The first step that has ranges warns of new values for all that follow.
    for index in [i for i, record in enumerate(records) if recorded(record.input, RANGES)][1:]:
        schema = with_recorded(records[index].input, RANGES, None)
        records[index] = records[index]._replace(input=schema)
    predicts = step._traits.predicts_labels or step._traits.predicts_amounts
    return pack(records, "model" if predicts else "filter")


def restored(step_class: type[Step], record: Record) -> Step:
    """The inverse of `records_of`. OptionError if the record does not suit the class."""
    unknown = record.options.keys() - {field.name for field in fields(step_class)}
    required = {name for name in step_class._saved_names() if not hasattr(step_class, name)}
    if odd := unknown | (required - record.learned.keys()):
        raise OptionError(f"{record.name} differs in {min(odd)}")
    step = step_class(**record.options)
    check_options(step)
    step._restore(record)
    return step

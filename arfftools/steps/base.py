"""What filters, classifiers and pipelines share: options, what was learned, and saving both."""

import copy
import importlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from math import isfinite
from typing import Any, ClassVar, Protocol, Self

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.matching.ranges import TrainingRanges, require_near
from arfftools.formats import files, overwrites
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError
from arfftools.support.options import check_declared, option_words

# A small table: one dict of plain values for each row, all with the same keys.
Learned = list[dict[str, Any]]
_IMMUTABLE = (str, int, float, type(None))


class Scoring(Protocol):
    """What the user asked to be scored. None is not given."""

    @property
    def metric(self) -> str | None: ...
    @property
    def positive(self) -> str | None: ...
    @property
    def error_costs(self) -> str | None: ...


class Step:
    """A dataclass whose fields are its options. `fit` checks them; a later change needs a refit."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    # Its key in the table of steps: its command, and its name in a recipe and a saved file.
    name: ClassVar[str] = ""
    # The attributes that fitting sets: arrays, or anything JSON holds. They are what is saved.
    # To add one, give older files its value in `migrations.py`.
    _learned: ClassVar[tuple[str, ...]] = ()
    # The slow modules that its methods import. `preload` loads them before a fit is timed.
    _imports: ClassVar[tuple[str, ...]] = ()
    # An option, such as PCA's `dim`, for which `_shrink` turns a fit into that of a lower value.
    _size_option: ClassVar[str | None] = None
    # True of choose and vote: the braces to its left expand to the recipes that it holds.
    takes_braces: ClassVar[bool] = False

    input_schema_: Schema
    # Set by `finish`, so that a later change to an option does not reach the fit.
    _fitted_options: dict[str, Any]
    # Set by a fit that reads the rows. Once saved, they are in the provenance of `input_schema_`.
    _ranges: TrainingRanges | None = None

    def __str__(self) -> str:
        """Give the step as it is written in a recipe."""
        return self.recipe_text()

    def save(self, target: files.Location) -> None:
        """Keep what was learned, for `load_filter` or `load_model`."""
        contents = self.saved_bytes()
        with files.writing(target) as file:
            file.write(contents)

    def describe(self) -> Learned:
        """Give what the fitted step learned, as rows that ``pandas.DataFrame`` and JSON take."""
        return self.as_fitted()._describe()

    def check_options(self) -> None:
        check_declared(self)
        self._check_options()
        for path in self.traits.files:  # now, since another process may be the one to read it
            overwrites.declare_input(path)

    def written_stages(self) -> Sequence[Any]:
        """Give the stages that a step with braces was parsed from. Other steps have none."""
        return ()

    def tuned_for(self, scoring: Scoring) -> Self:
        """Give the step, with any choice that it makes ranked by what is scored."""
        return self

    @property
    def knows_ranges(self) -> bool:
        """True if its fit saw enough rows to tell what values are usual."""
        return self._ranges is not None and bool(self._ranges.by_name(self.input_schema_))

    def require_in_range(self, data: Dataset) -> None:
        """Refuse rows that lie far outside the training rows, as it would once saved."""
        if self._ranges:
            require_near(self._ranges.by_name(self.input_schema_), data)

    def every_step(self) -> "Iterator[Step]":
        """Yield the step, and all that it holds at any depth."""
        yield self
        for inner in self.held_steps():
            yield from inner.every_step()

    def clone(self) -> Self:
        """Make a new step with the same options, like scikit-learn's `clone`."""
        return replace(self)

    @property
    def is_fitted(self) -> bool:
        return hasattr(self, "_fitted_options")

    def finish(self) -> None:
        """Build the derived attributes and record the options, after `fit` or loading."""
        self._complete()
        self._fitted_options = self._options_as_fitted()

    def as_fitted(self) -> Self:
        """Copy it, with the options that it was fitted with. Refuse a step that is not fitted."""
        if not self.is_fitted:
            raise OptionError(f"this {type(self).__name__} is not fitted yet: call fit first")
        fitted = object.__new__(type(self))  # several times as fast as `copy.copy`
        fitted.__dict__ = vars(self) | self._fitted_options
        return fitted

    @property
    def size_value(self) -> int:
        """The value of its `_size_option`; 0 if it has none, or that is not set."""
        if self._size_option is None:
            return 0
        size: int | None = getattr(self, self._size_option)
        return 0 if size is None else size

    def family_key(self) -> tuple[type, str]:
        """Give a key that is equal for steps that differ at most in their `size_value`."""
        options = self._options()
        if self._size_option and self.size_value:
            del options[self._size_option]
        return type(self), repr(options)

    def with_size(self, size: int) -> Self:
        """Derive from this fit what a smaller value of `_size_option` would have given."""
        smaller = self.as_fitted()
        if self._size_option and size != self.size_value:
            setattr(smaller, self._size_option, size)
            smaller.check_options()
            smaller._shrink(size)
            smaller.finish()
        return smaller

    def preload(self, rows: int = 0) -> None:
        """Import its libraries now, before a clock starts or threads are counted."""
        modules = {module for step in self.every_step() for module in step._imports_for(rows)}
        for module in modules:
            importlib.import_module(module)

    def records(self) -> list[Record]:
        return self.as_fitted()._records()

    def saved_bytes(self) -> bytes:
        from arfftools.steps.store import pack  # zipfile would slow every start

        records = self.records()
        # The first step that has ranges checks new values for all that follow.
        with_ranges = [i for i, record in enumerate(records) if record.input.provenance.ranges]
        for index in with_ranges[1:]:
            schema = records[index].input.with_provenance(ranges={})
            records[index] = records[index]._replace(input=schema)
        predicts = self.traits.predicts_labels or self.traits.predicts_amounts
        return pack(records, "model" if predicts else "filter")

    @property
    def traits(self) -> Traits:
        """A class attribute, or a property where they depend on the options."""
        return Traits()

    def _imports_for(self, rows: int) -> tuple[str, ...]:
        """Name the libraries that a fit on this many rows needs. 0 is any number."""
        return self._imports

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
        fresh = self.clone()
        fresh.check_options()
        yield fresh
        fresh.finish()
        self.__dict__ = vars(fresh)

    def recipe_text(self) -> str:
        return " ".join([self.name, *option_words(self)])

    def fitted_text(self) -> str:
        return self.recipe_text()

    def held_steps(self) -> Sequence["Step"]:
        """Give the steps or recipes inside it: once it is fitted, those that it predicts with."""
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
        schema = self.input_schema_
        if self._ranges:
            schema = self._ranges.recorded_in(schema)
        return [Record(name, self._options(), schema, learned)]

    def _restore(self, record: Record) -> None:
        self.input_schema_ = record.input
        for name in record.learned.keys() & self._saved_names():
            setattr(self, name, record.learned[name])
        self.finish()


def learned_table(**columns: Iterable[Any]) -> Learned:
    """Make rows for `_describe` from columns. A number that is not finite becomes None."""
    rows = zip(*map(_plain_cells, columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _plain_cells(column: Iterable[Any]) -> list[Any]:
    cells = column.tolist() if hasattr(column, "tolist") else column
    return [None if isinstance(cell, float) and not isfinite(cell) else cell for cell in cells]


def restored(step_class: type[Step], record: Record) -> Step:
    """Rebuild a step from its record. Raise OptionError if that does not suit the class."""
    unknown = record.options.keys() - {field.name for field in fields(step_class)}
    required = {name for name in step_class._saved_names() if not hasattr(step_class, name)}
    lacking = required - record.learned.keys()
    if unknown or lacking:
        raise OptionError(f"{record.name} differs in {min(unknown | lacking)}")
    step = step_class(**record.options)
    step.check_options()
    step._restore(record)
    return step

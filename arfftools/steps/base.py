"""What filters, classifiers and pipelines share: options, what was learned, and saving both."""

import copy
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, ClassVar, Self, TypeVar

from arfftools.data.schema import Schema
from arfftools.formats import files, overwrites
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError
from arfftools.support.options import check_declared, option_words

AnyStep = TypeVar("AnyStep", bound="Step")
# A small table: one dict of plain values for each row, all with the same keys.
Learned = list[dict[str, Any]]


class Step:
    """A dataclass whose fields are its options. They are checked in `fit`, and count from it."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    # Its key in the table of steps: its command, and its name in a recipe and a saved file.
    name: ClassVar[str] = ""
    # The attributes that fitting sets: arrays, or anything JSON holds. They are what is saved.
    # One that a later release added has a default on the class, which older files get.
    _learned: ClassVar[tuple[str, ...]] = ()
    # The slow imports that it puts off until it runs.
    _imports: ClassVar[tuple[str, ...]] = ()

    input_schema_: Schema

    def __str__(self) -> str:
        """The step as a recipe spells it."""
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

    def _complete(self) -> None:
        """Derive what use needs from what was learned or loaded."""

    @contextmanager
    def _fitting(self) -> Iterator[Self]:
        """A blank twin to fit. It becomes this step only if the block ends well."""
        fresh = unfitted(self)
        check_options(fresh)
        yield fresh
        finish(fresh)
        self.__dict__ = vars(fresh)

    def _text(self) -> str:
        return " ".join([self.name, *option_words(self)])

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _options_as_fitted(self) -> dict[str, Any]:
        return copy.deepcopy(self._options())

    def _records(self) -> list[Record]:
        if not type(self).__module__.startswith("arfftools."):
            raise OptionError("only arfftools' own steps can be saved, not a subclass of one")
        learned = {name: getattr(self, name) for name in self._saved_names()}
        name = self.name.partition(":")[0]
        return [Record(name, self._options(), self.input_schema_, learned)]

    def _restore(self, record: Record) -> None:
        self.input_schema_ = record.input
        for name in record.learned.keys() & self._saved_names():
            setattr(self, name, record.learned[name])
        finish(self)


def check_options(step: Step) -> None:
    check_declared(step)
    step._check_options()
    for path in step._traits.files:  # now, since another process may be the one to read it
        overwrites.declare_input(path)


def recipe_text(step: Step) -> str:
    """The canonical text: the options that are not at their defaults, in their declared order."""
    return step._text()


def traits_of(step: Step) -> Traits:
    return step._traits


def files_read_by(steps: Iterable[Step]) -> list[str]:
    return [path for step in steps for path in step._traits.files]


def unfitted(step: AnyStep) -> AnyStep:
    return replace(step)


def is_fitted(step: Step) -> bool:
    return hasattr(step, "_fitted_options")


def finish(step: Step) -> None:
    """The last part of fitting or loading."""
    step._complete()
    vars(step)["_fitted_options"] = step._options_as_fitted()


def as_fitted(step: AnyStep) -> AnyStep:
    """A copy that a later fit or a changed option cannot reach: a stream may outlive both."""
    if not is_fitted(step):
        raise OptionError(f"this {type(step).__name__} is not fitted yet: call fit first")
    fitted = copy.copy(step)
    vars(fitted).update(vars(step)["_fitted_options"])
    return fitted


def preload(step: Step) -> None:
    """Import its libraries now, before a clock starts or threads are counted."""
    for module in step._imports:
        importlib.import_module(module)


def records_of(step: Step) -> list[Record]:
    return as_fitted(step)._records()


def saved_bytes(step: Step) -> bytes:
    from arfftools.steps.store import pack

    return pack(records_of(step))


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

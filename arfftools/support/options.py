"""Options, each declared once on a dataclass field. Flags, help, checks and text come from it."""

import functools
import inspect
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, fields
from typing import Annotated, Any, NamedTuple, get_args

from arfftools.support.checks import one_of, random_seed
from arfftools.support.input_file import UTF8, InputFile

HIDDEN = "…"  # stands for a private value


class Option(NamedTuple):
    """Goes in a field's annotation: ``dim: Annotated[int, Option("Keep N columns.", "N")]``.

    A bool field is a switch. A field with no Option is for Python alone.
    """

    help: str
    metavar: str | None = None
    choices: Collection[str] = ()
    # Raises OptionError, given the value and the flag.
    check: Callable[[Any, str], object] | None = None
    # Where it is not the field's name with hyphens.
    flag: str | None = None
    is_repeatable: bool = False
    # Written without its flag: as the 3 in ibk:3, or as bare words such as file names.
    is_in_name: bool = False
    is_bare: bool = False
    # Braces in its value are plain text, as they are in a file name.
    keeps_braces: bool = False
    # It holds the user's own map, condition, expression or constant, which no history may show.
    is_private: bool = False
    # Its value may be a path, though its metavar does not say FILE.
    may_be_path: bool = False
    # Those values of a private option or a path that are our own words, which a history shows.
    keywords: tuple[str, ...] = ()
    # From what was typed to the field's value, and back.
    read: Callable[[Any], Any] = lambda typed: typed
    format: Callable[[Any], Any] = lambda value: value

    @property
    def names_files(self) -> bool:
        """True if its values are paths. Each is then bound to the input's encoding."""
        return self.may_be_path or "FILE" in (self.metavar or "")


Seed = Annotated[int, Option("The random seed, as in Weka.", "N", check=random_seed)]


class Declared(NamedTuple):
    """An Option, with the name, type and default of its field."""

    name: str
    flag: str
    kind: type  # of what is typed: bool, int, float or str
    default: Any
    option: Option

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def opposite(self) -> str:
        """The flag that turns off a switch that is on by default."""
        return self.flag.replace("--", "--no-", 1)


def declared_options(options: Any) -> tuple[Declared, ...]:
    """Of a dataclass, or of an instance of one."""
    return _declared_by(options if isinstance(options, type) else type(options))


@functools.cache
def _declared_by(step_class: Any) -> tuple[Declared, ...]:
    found = []
    for entry in fields(step_class):
        notes = getattr(entry.type, "__metadata__", ())
        for option in (note for note in notes if isinstance(note, Option)):
            hint = get_args(entry.type)[0]
            kinds = set(get_args(hint) or [hint]) - {type(None)}
            kind = kinds.pop() if kinds in ({bool}, {int}, {float}) else str
            flag = option.flag or "--" + entry.name.replace("_", "-")
            found.append(Declared(entry.name, flag, kind, entry.default, option))
    return tuple(found)


def check_declared(step: Any) -> None:
    for name, flag, _, default, option in declared_options(step):
        value = getattr(step, name)
        if value is None and default is None:
            continue
        if option.choices:
            one_of(value, option.choices, flag)
        if option.check:
            option.check(value, flag)


def from_typed(step_class: Any, typed: Mapping[str, Any], encoding: str = UTF8) -> Any:
    """Make a step from what was typed for its options, by field name. None means not given."""
    values = {}
    for entry in declared_options(step_class):
        value = typed.get(entry.name)
        if value is None:
            continue
        if entry.option.names_files and entry.option.is_repeatable:
            value = [InputFile.of(path, encoding) for path in value]
        elif entry.option.names_files:
            value = InputFile.of(value, encoding)
        values[entry.name] = entry.option.read(value)
    return step_class(**values)


def given_options(options: Any) -> dict[str, Any]:
    """The declared options that are not at their defaults, by field name."""
    values = ((entry, getattr(options, entry.name)) for entry in declared_options(options))
    return {entry.name: value for entry, value in values if not _is_default(value, entry)}


def show_options(function: Any, options_class: type) -> None:
    """Make `help` show the class's fields in place of the function's ``**options``."""
    signature = inspect.signature(function)
    named = list(signature.parameters.values())[:-1]
    for entry in fields(options_class):
        kind, hint = inspect.Parameter.KEYWORD_ONLY, get_args(entry.type)[0]
        named.append(inspect.Parameter(entry.name, kind, default=entry.default, annotation=hint))
    function.__signature__ = signature.replace(parameters=named)


def option_words(step: Any, *, hides_private: bool = False) -> list[str]:
    """Give the options that are not at their defaults, as they would be typed."""
    words = []
    for entry in declared_options(step):
        value, option = getattr(step, entry.name), entry.option
        if option.is_in_name or _is_default(value, entry):
            continue
        if entry.kind is bool:
            words.append(entry.flag if value else entry.opposite)
            continue
        is_keyword = isinstance(value, str) and value in option.keywords
        if hides_private and (option.is_private or option.names_files) and not is_keyword:
            words += [HIDDEN] if option.is_bare else [entry.flag, HIDDEN]
            continue
        typed = option.format(value)
        for item in typed if option.is_repeatable and not isinstance(typed, str) else [typed]:
            text = str(item).removesuffix(".0") if entry.kind is float else str(item)
            words += [shlex.quote(text)] if option.is_bare else [entry.flag, shlex.quote(text)]
    return words


def option_arguments(options: Any) -> list[str]:
    """`option_words` without their quotes, for `shell_line`, which adds its own."""
    return shlex.split(" ".join(option_words(options)))


def _is_default(value: Any, entry: Declared) -> bool:
    return value is None or (isinstance(value, str | int | float) and value == entry.default)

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
    # By default, the flag is the field's name with hyphens.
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
    # `read` turns what was typed into the field's value, and `format` turns that back.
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
    """List the options of a dataclass, or of an instance of one."""
    return _declared_by(options if isinstance(options, type) else type(options))


@functools.cache
def _declared_by(step_class: Any) -> tuple[Declared, ...]:
    declared = []
    for entry in fields(step_class):
        for note in getattr(entry.type, "__metadata__", ()):
            if isinstance(note, Option):
                flag = note.flag or "--" + entry.name.replace("_", "-")
                kind = _typed_kind(get_args(entry.type)[0])
                declared.append(Declared(entry.name, flag, kind, entry.default, note))
    return tuple(declared)


def _typed_kind(hint: Any) -> type:
    """Give bool, int or float for a field that holds only that or None, and str for any other."""
    kinds: set[type] = set(get_args(hint) or [hint]) - {type(None)}
    return kinds.pop() if kinds in ({bool}, {int}, {float}) else str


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
    """Give the declared options that are not at their defaults, by field name."""
    values = ((entry, getattr(options, entry.name)) for entry in declared_options(options))
    return {entry.name: value for entry, value in values if not _is_default(value, entry)}


def show_options(function: Any, options_class: type) -> None:
    """Make `help` show the class's fields in place of the function's ``**options``."""
    signature = inspect.signature(function)
    *named, _options = signature.parameters.values()
    kind = inspect.Parameter.KEYWORD_ONLY
    for entry in fields(options_class):
        hint = get_args(entry.type)[0]
        named.append(inspect.Parameter(entry.name, kind, default=entry.default, annotation=hint))
    function.__signature__ = signature.replace(parameters=named)


def option_words(step: Any, *, hides_private: bool = False) -> list[str]:
    """Give the options that are not at their defaults, as they would be typed."""
    words = []
    for entry in declared_options(step):
        value = getattr(step, entry.name)
        if entry.option.is_in_name or _is_default(value, entry):
            continue
        if entry.kind is bool:
            words.append(entry.flag if value else entry.opposite)
            continue
        is_hidden = hides_private and _is_private(value, entry.option)
        texts = [HIDDEN] if is_hidden else _value_words(value, entry)
        for text in texts:
            words += [text] if entry.option.is_bare else [entry.flag, text]
    return words


def _is_private(value: Any, option: Option) -> bool:
    if isinstance(value, str) and value in option.keywords:
        return False
    # onehot's columns are named NAME=LABEL, and a label may be somebody's name.
    holds_labels = option.metavar == "LIST" and "=" in str(option.format(value))
    return option.is_private or option.names_files or holds_labels


def _value_words(value: Any, entry: Declared) -> list[str]:
    """Quote the value for a shell: one word, or one for each use of a repeatable option."""
    typed = entry.option.format(value)
    items = typed if entry.option.is_repeatable and not isinstance(typed, str) else [typed]
    texts = [str(item) for item in items]
    if entry.kind is float:
        texts = [text.removesuffix(".0") for text in texts]
    return [shlex.quote(text) for text in texts]


def option_arguments(options: Any) -> list[str]:
    """Give `option_words` without their quotes, for `shell_line`, which adds its own."""
    return shlex.split(" ".join(option_words(options)))


def _is_default(value: Any, entry: Declared) -> bool:
    return value is None or (isinstance(value, str | int | float) and value == entry.default)

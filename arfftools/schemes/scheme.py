"""What a row of the table is, and a scheme: a Weka class with values for its options."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_as_java
from arfftools.support.errors import OptionError, quoted

_WORD = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|([^"\s]\S*))', re.DOTALL)
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\", "'": "'", '"': '"', "%": "%"}
_ESCAPES = str.maketrans({plain: "\\" + letter for letter, plain in _ESCAPED.items()})


class UnsupportedError(OptionError):
    """Weka has this class, option or case, and arfftools cannot give the same result."""


class Use(Enum):
    """What becomes of an option that is not simply one of ours."""

    DEFAULT_ONLY = "any other value is refused"
    NO_EFFECT = "it changes no result"
    MODEL_TEXT = "it changes only the printed model, so another value is refused where that prints"
    READ = "the row's functions, or the command, read it"


@dataclass(frozen=True)
class Flag:
    """One of Weka's options. The default's type is the value's: False makes it a switch."""

    name: str
    default: Any = False
    # Our option's flag, with its value if Weka's is a switch: "--method frequency".
    ours: str | Use = Use.DEFAULT_ONLY
    # The words of ours for each value that is taken, where it cannot be passed on as it is.
    values: Mapping[Any, str] = field(default_factory=dict)
    # From what was typed to the value as Weka lists it.
    read: Callable[[str], str] = str
    # For the manual: what the row's functions make of it.
    becomes: str = ""
    # The family of the class that the value names, if it is a scheme itself.
    holds: str = ""
    is_repeatable: bool = False
    # A meta classifier's -W, whose options follow a bare --.
    is_base: bool = False
    # Whether Weka lists it among the class's options. None: where it has a value.
    is_listed: Callable[["Scheme"], bool] | None = None


@dataclass(frozen=True)
class WekaClass:
    """A row of the table."""

    name: str  # without the leading "weka."
    family: str
    # The step that it becomes, with any fixed options; or only options, for part of a scheme.
    step: str = ""
    flags: Sequence[Flag] = ()
    # For the manual, where `step` does not say it: what arfftools has in its place.
    instead: str = ""
    # Where the flags alone cannot say it: the steps, given the header if that is known.
    steps: Callable[["Scheme", Schema | None], list[str]] | None = None
    # The inverse: Weka's options from ours, which it takes out of the dictionary. None: no fit.
    options: Callable[[dict[str, Any], Schema | None], list[str] | None] | None = None
    # For options of ours that need other filters: the words of those before and after this one.
    around: Callable[[dict[str, Any]], tuple[list[list[str]], list[list[str]]]] | None = None
    # Pairs of flags that Weka refuses to see changed together.
    exclusive: Sequence[tuple[str, str]] = ()
    seed: str = ""  # the flag that FilteredClassifier and MultiFilter overwrite
    # Data that Weka refuses, or treats in a way that the step does not: kinds of attribute, and
    # the cases that weka/capabilities.py names.
    refuses: Sequence[str] | Callable[["Scheme"], Sequence[str]] = ()
    # If not, a meta classifier would resample the rows by their weights.
    takes_weights: bool = True
    # If not, Weka fails on attributes that have weights, or passes those on in another way.
    takes_attribute_weights: bool = True
    # Whether a row filter also drops test rows, which no step of ours does.
    drops_test_rows: Callable[["Scheme"], bool] = lambda scheme: False
    # Whether steps can stand for it among others, as in a recipe.
    fits_a_recipe: Callable[["Scheme"], bool] = lambda scheme: True
    # If not, what Weka's filter does with later rows is not what our fitted step does.
    takes_second_batch: bool = True

    @property
    def full_name(self) -> str:
        return f"weka.{self.name}"

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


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

    def with_values(self, changed: Mapping[str, Any]) -> "Scheme":
        return replace(self, values={**self.values, **changed})

    def with_seed(self, seed: int) -> "Scheme":
        """The same with another seed, if it is random. A MultiFilter hands it to its members."""
        if not self.row.seed:
            return self
        changed: dict[str, Any] = {self.row.seed: seed}
        if self.name == "MultiFilter":
            changed["-F"] = [member.with_seed(seed) for member in self["-F"]]
        return self.with_values(changed)

    def words(self) -> list[str]:
        """The options as Weka lists them, with defaults spelled out."""
        words: list[str] = []
        for flag in self.row.flags:
            value = self[flag.name]
            if value is False or not (flag.is_listed(self) if flag.is_listed else value != ""):
                continue
            if flag.is_base:
                words += [flag.name, value.row.full_name]
            elif value is True:
                words.append(flag.name)
            else:
                for item in value if flag.is_repeatable else [value]:
                    words += [
                        flag.name,
                        format_as_java(item) if isinstance(item, float) else str(item),
                    ]
        base = [self[flag.name].words() for flag in self.row.flags if flag.is_base]
        return [*words, "--", *base[0]] if base and base[0] else words

    def refusal(self, what: str, hint: str = "") -> UnsupportedError:
        return UnsupportedError(f"{self.name} {what} is not supported" + (hint and f"; {hint}"))

    def require_class(self, schema: Schema) -> None:
        if schema.class_index is None:
            raise self.refusal("without a class", "name one with -c")


def whole_part(name: str, default: float, becomes: str) -> Flag:
    """A flag whose number Weka cuts to a whole one."""
    return Flag(
        name, default, Use.READ, read=lambda text: re.sub(r"\.[0-9]*$", "", text), becomes=becomes
    )


def unless_default(name: str, default: Any, ours: str | Use = Use.DEFAULT_ONLY) -> Flag:
    """A flag that Weka lists only when it has another value."""
    return Flag(name, default, ours, is_listed=lambda scheme: scheme[name] != default)


TEXTS = ("string", "relational")  # the kinds of attribute that most classes refuse
SPARSE_ENDS = "zeros only at the ends of sparse predictors"  # the clusterers refuse these
# Every class takes it. Our own checks of the data stay on.
UNCHECKED = Flag("-do-not-check-capabilities", ours=Use.NO_EFFECT)


def split_words(text: str) -> list[str]:
    """A scheme's words, as Weka splits them: double quotes group, and backslashes escape."""
    words, end = [], 0
    while text[end:].strip():
        match = _WORD.match(text, end)
        if not match:
            raise OptionError(f"{quoted(text)} has a quote that is not closed")
        words.append(match[2] or unescaped(match[1]))
        end = match.end()
    return words


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), text)


def join_words(words: Iterable[str]) -> str:
    """The inverse of `split_words`."""
    return " ".join(
        f'"{w.translate(_ESCAPES)}"' if re.search(r"""[\s'"]""", w) else w for w in words if w
    )

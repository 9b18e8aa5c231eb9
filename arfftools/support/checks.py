"""Checks of the option values that many filters, classifiers and commands share."""

import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import TypeVar

from arfftools.support.errors import OptionError, quoted
from arfftools.support.limits import MAX_ATTRIBUTES

_JAVA_LONG = 2**63
_Number = TypeVar("_Number", int, float)


def whole_number(value: object, option: str, least: int = 1, most: int = 2**31 - 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise OptionError(f"must be a whole number of at least {least}, not {value}", option=option)
    if int(value) > most:
        raise OptionError(f"{value} is past the limit of {most:,}", option=option)
    return int(value)


def dimension(value: object, option: str = "--dim") -> int:
    return whole_number(value, option, most=MAX_ATTRIBUTES - 1)


def random_seed(value: object, option: str = "--seed") -> int:
    return whole_number(value, option, -_JAVA_LONG, _JAVA_LONG - 1)


def positive(value: object, option: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise OptionError(f"must be above 0, not {value}", option=option)
    return float(value)


def not_negative(value: object, option: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise OptionError(f"must be 0 or more, not {value}", option=option)
    return float(value)


def finite(value: object, option: str) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise OptionError(f"must be a finite number, not {value}", option=option)
    return float(value)


def one_of(value: str, choices: Collection[str], option: str) -> str:
    if value not in choices:
        from arfftools.support.guesses import value_hint

        cause = f"takes {', '.join(choices)}, not {quoted(str(value))}"
        raise OptionError(cause, option=option, advice=value_hint(str(value), choices) or "")
    return value


def percent(value: str | float, option: str) -> float:
    """Read ``67%`` or ``67``. A bare 0.67 could be a share or a percentage, so it is refused."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise OptionError(f"takes a share from 0% to 100%, not {quoted(text)}", option=option)
    if 0 < number <= 1 and not text.endswith("%"):
        raise OptionError(
            f"{text} could mean {number * 100:g}% or {number:g}%: write one", option=option
        )
    return number


def numbers(text: str, kind: Callable[[str], _Number], option: str) -> list[_Number]:
    try:
        return [kind(item) for item in text.split(",")]
    except ValueError:
        raise OptionError(
            f"takes numbers with commas between, not {quoted(text)}", option=option
        ) from None

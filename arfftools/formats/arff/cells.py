"""Reading the numbers and dates that the scanner leaves, and refusing those that would change."""

import re

from arfftools.data.core.schema import Attribute
from arfftools.formats.arff import row_faults, tokens
from arfftools.formats.arff.faults import Faults
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import iso_pattern
from arfftools.support.errors import DataError, quoted, shell_line
from arfftools.support.weka_mode import is_weka_mode

_ZERO_TIME = re.compile(r"[\sT:.0]*")  # such as T00:00:00, whose loss changes nothing


def read_number(attribute: Attribute, text: str) -> float:
    number = tokens.parse_number(text)
    if number is None:
        raise DataError(row_faults.not_a_number(attribute, text))
    loss = tokens.loss_as_number(text, number)
    if loss is None or is_weka_mode():
        return number
    cure = f"declare {quoted(attribute.name)} as string"
    if not attribute.mark:
        cure += f" or pass {shell_line(['--id', attribute.name])}"
    advice = f"if it is a code, {cure}; {tokens.IF_AN_AMOUNT}"
    raise DataError(f"{quoted(text)} {loss}", advice=advice)


def read_date(attribute: Attribute, text: str, line: int, faults: Faults) -> float:
    pattern = attribute.date_format
    moment, rest = date_format(pattern).parse(text)
    if rest.strip() and is_weka_mode():
        name = quoted(attribute.name)
        faults.warning(line, f"text after the date pattern of {name} is dropped, as in Weka")
    elif not _ZERO_TIME.fullmatch(rest):
        fitting = iso_pattern(text)
        raise DataError(
            f"the date {quoted(text)} runs on past the pattern {quoted(pattern)}; declare "
            f"{quoted(attribute.name)} with one that covers all of it"
            + (f': date "{fitting}"' if fitting else "")
        )
    if date_format(pattern).has_short_fraction:
        _require_one_fraction(pattern, text, moment)
    return moment


def _require_one_fraction(pattern: str, text: str, moment: float) -> None:
    """Refuse .5 under ss.S, which Java writes for 5 ms and all others for 500."""
    try:
        as_java = date_format(pattern, as_weka=True).parse(text)[0]
    except DataError:
        return  # Java did not write it
    if as_java != moment:
        raise DataError(
            f"under {quoted(pattern)}, the date {quoted(text)} may end in a fraction of a second "
            "or in Java's count of milliseconds; for a fraction, declare SSS; for a count, pad it "
            "with zeros to three digits"
        )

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
    moment, rest = date_format(pattern, in_arff=True).parse(text)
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
    return moment

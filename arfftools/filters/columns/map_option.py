"""The option --map OLD=NEW, which `relabel` and `rename` share."""

import re
from collections.abc import Mapping

from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import Option

_BARE_EQUALS = re.compile(r"(?<!\\)=")


def _read_rules(rules: list[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for rule in rules:
        parts = [part.replace(r"\=", "=") for part in _BARE_EQUALS.split(rule)]
        if len(parts) != 2:
            raise OptionError(
                f"takes OLD=NEW, not {quoted(rule)}; for = in either, write \\=", option="--map"
            )
        mapping.setdefault(*parts)
    return mapping


def _format_rules(mapping: Mapping[str, str]) -> list[str]:
    return ["=".join(label.replace("=", r"\=") for label in pair) for pair in mapping.items()]


def map_option(help: str) -> Option:
    """Declare --map OLD=NEW, for a field that is a mapping."""
    return Option(
        help,
        "OLD=NEW",
        flag="--map",
        is_repeatable=True,
        keeps_braces=True,
        is_private=True,
        read=_read_rules,
        format=_format_rules,
    )

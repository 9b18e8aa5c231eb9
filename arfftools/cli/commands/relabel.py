import re
from typing import Annotated

from typer import Option

from arfftools.cli.options import Attributes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.relabel import Relabel
from arfftools.support.errors import OptionError, quoted

_BARE_EQUALS = re.compile(r"(?<!\\)=")


def relabel(
    source: Source,
    sink: SavingSink,
    rules: Annotated[
        list[str],
        Option(
            "--map",
            metavar="OLD=NEW",
            help=r"Repeatable. In OLD, * is any text. For = in a label, write \=.",
        ),
    ],
    attributes: Attributes = None,
) -> None:
    """Rename or merge labels.

    Only the class changes, unless --attributes names others. Labels that get one name merge.
    Streams in constant memory.

    \b
    Example:
      arfftools relabel ionosphere.arff --map 'g*=good' --map b=bad -o named.arff
    """
    mapping: dict[str, str] = {}
    for rule in rules:
        parts = [part.replace(r"\=", "=") for part in _BARE_EQUALS.split(rule)]
        if len(parts) != 2:
            raise OptionError(
                rf"--map takes OLD=NEW, not {quoted(rule)}; for = in a label, write \="
            )
        mapping.setdefault(*parts)
    sink.run(Relabel(mapping, attributes), source)

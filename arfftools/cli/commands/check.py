from dataclasses import asdict
from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Source
from arfftools.formats import check as checking
from arfftools.formats.arff.faults import Fault
from arfftools.support.errors import DataError, counted, printable

GROUP = "look"


def check(
    source: Source,
    portable: Annotated[
        bool, Option("--portable", help="Also: do liac-arff and SciPy read it alike?")
    ] = False,
    as_json: Json = False,
) -> None:
    """List every fault in a file, by line.

    The status is 1 if there is an error, and 0 if there are only warnings. In any format but
    ARFF, the list ends at the first error. --portable holds the data in memory.

    Example:
      arfftools check ionosphere.arff --portable
    """
    faults = checking.check(
        source.location, encoding=source.encoding, portable=portable, format=source.from_format
    )
    errors = sum(not fault.is_warning for fault in faults)
    tally = f"{counted(errors, 'error')}, {counted(len(faults) - errors, 'warning')}"
    lines = [_line(fault, source.name) for fault in faults]
    if not errors:
        lines.append(printable(f"{source.name}: {tally}"))
    listing = {"ok": not errors, "faults": list(map(asdict, faults))}
    console.report(listing if as_json else "\n".join(lines))
    if errors:
        raise DataError(tally)


def _line(fault: Fault, source: str) -> str:
    cause = f"warning: {fault.cause}" if fault.is_warning else fault.cause
    return printable(str(DataError(cause, source, fault.line)))

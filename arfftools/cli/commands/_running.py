"""The options that compare and study share."""

from typing import Annotated

from typer import Option

from arfftools.evaluation.metrics import METRICS

Jobs = Annotated[int | None, Option(metavar="N", help="Processes. [default: one a core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster: tcp://HOST:PORT.")
]
Metric = Annotated[
    str | None,
    Option(metavar="NAME", help=f"{', '.join(METRICS)}. [default: percent; or correlation]"),
]

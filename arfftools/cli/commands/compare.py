import glob
import os
from dataclasses import dataclass, replace
from typing import Annotated

from typer import Argument, Option

from arfftools.cli import console
from arfftools.cli.options import (
    Expand,
    Jobs,
    Json,
    Recipes,
    Regression,
    Scheduler,
    Source,
    TableFile,
)
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import repeated
from arfftools.recipes.candidates import as_pipelines
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.reports.table_files import table_format
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import Splitter, training_percent
from arfftools.study import comparison
from arfftools.study.reporting.comparison_text import comparison_text, write_comparison_table
from arfftools.support import options
from arfftools.support.errors import OptionError, blaming, printable, quoted
from arfftools.support.options import given_options

GROUP = "score"
_SPLIT = options.Option(
    "Train on this share of the rows, in place of folds.", "PERCENT", check=training_percent
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FoldsByDefault(Splitter):
    """The same options, with help that gives --split no default."""

    split: Annotated[str | float | None, _SPLIT] = None


def compare(
    source: Source,
    splitter: FoldsByDefault,
    scorer: Scorer,
    others: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Any number of inputs, or *.arff.")
    ] = None,
    recipes: Recipes = None,
    classifier: Annotated[
        str | None,
        Option(metavar="LIST", help=f"{CLASSIFIER_HELP} Each ends a --recipe that has none."),
    ] = None,
    expand: Expand = False,
    regression: Regression = False,
    table: TableFile = None,
    out_dir: Annotated[
        str | None, Option(metavar="DIR", help="Keep each fold's score here, to resume or add to.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Compare recipes on many data sets: Weka's Experimenter.

    Scores each --recipe or --classifier on each file, by default in 10 repeats of 10 folds, and
    marks it better or worse than the first by the corrected paired t-test. Holds all the data in
    memory.

    Example:
      arfftools compare ionosphere.arff --recipe j48 --recipe "pca | j48"
    """
    pipelines = None if recipes is None else as_pipelines(recipes, source.encoding)
    patterns = [*(others or ()), source.location]  # the last one is the source's own
    sources = [
        replace(source.with_group(splitter.group), file=path)
        for pattern in patterns
        for path in _matches(pattern)
    ]
    if table is not None:
        table_format(table)
    finished = comparison.compare(
        _named_datasets(sources),
        pipelines,
        classifiers=classifier,
        **given_options(scorer),
        **given_options(splitter),
        regression=regression,
        expand=expand,
        out_dir=out_dir,
        jobs=jobs,
        scheduler=scheduler,
    )
    reading = source.words() if len(sources) == 1 else ["FILE", *source.words()[1:]]
    try:
        console.report(finished.to_dict() if as_json else comparison_text(finished, reading))
    finally:  # neither output may cost the other
        if table is not None:
            write_comparison_table(finished, table)


def _matches(pattern: str) -> list[str]:
    """Expand a pattern, which cmd.exe and PowerShell hand over as it was typed."""
    if os.path.exists(pattern):
        return [pattern]
    paths = sorted(glob.glob(pattern))
    return paths if paths else [pattern]  # reading it then says that there is no such file


def _named_datasets(sources: list[Source]) -> dict[str, Dataset]:
    """Read each file, and name it by its stem, or by its path where two have the same."""
    paths = [source.name for source in sources]
    if len(set(paths)) < len(paths):
        raise OptionError(f"{quoted(repeated(paths))} is listed twice")
    datasets = [_read(source) for source in sources]
    stems = [source.stem(data.schema) for source, data in zip(sources, datasets, strict=True)]
    return {
        printable(stem if stems.count(stem) == 1 else path): data
        for stem, path, data in zip(stems, paths, datasets, strict=True)
    }


def _read(source: Source) -> Dataset:
    try:
        with blaming(source.name):
            return source.read()
    except OptionError as error:  # such as a --class that this one lacks
        raise error.within(source.name) from None

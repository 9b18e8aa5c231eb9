from typing import Annotated

from typer import Option

from arfftools.cli.options import Decimals, Source
from arfftools.evaluation.split_tables import split_tables
from arfftools.formats.io import write_all
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import OptionError, note

GROUP = "rows"


def split(
    source: Source,
    splitter: Annotated[Splitter, "split", "test_rows", "folds", "seed", "group", "time"],
    train_out: Annotated[
        str | None, Option(metavar="FILE", help="Write the training rows here.")
    ] = None,
    test_out: Annotated[
        str | None, Option(metavar="FILE", help="Write the test rows here.")
    ] = None,
    fold: Annotated[
        int | None, Option(metavar="K", help="The fold to test on. [default: 1]")
    ] = None,
    no_stratify: Annotated[
        bool, Option("--no-stratify", help="Make the folds without the class.")
    ] = False,
    no_shuffle: Annotated[
        bool, Option("--no-shuffle", help="Split the rows in their own order.")
    ] = False,
    decimals: Decimals = None,
) -> None:
    """Write the split that evaluate uses as two files.

    With --folds, one fold is the test rows. Either file may be left out, or be - for stdout. Holds
    the data in memory.

    Examples:
      arfftools split ionosphere.arff --train-out train.arff --test-out test.arff
      arfftools split ionosphere.arff --folds 10 --fold 3 --test-out third.arff
    """
    if train_out is None and test_out is None:
        raise OptionError("say where to write: --train-out, --test-out or both")
    data = source.with_group(splitter.group).read()
    train, test = split_tables(
        data, splitter, fold, stratify=not no_stratify, shuffle=not no_shuffle
    )
    tables = {"training": (train, train_out), "test": (test, test_out)}
    wanted = {part: (rows, path) for part, (rows, path) in tables.items() if path is not None}
    write_all(list(wanted.values()), decimals=decimals)
    counts = (f"{len(rows):,} {part}" for part, (rows, _) in wanted.items())
    note(f"wrote {' and '.join(counts)} rows")

from typing import Annotated

from typer import Option

from arfftools.cli.options import Decimals, Source
from arfftools.evaluation.leaks import remark_on_leaks
from arfftools.evaluation.splits import Splitter, split_tables
from arfftools.evaluation.warnings import remark_on_splits
from arfftools.formats.io import write_all
from arfftools.support.errors import note
from arfftools.support.options import option_words

GROUP = "rows"


def split(
    source: Source,
    train_out: Annotated[str, Option(metavar="FILE", help="Write the training rows here.")],
    test_out: Annotated[str, Option(metavar="FILE", help="Write the test rows here.")],
    splitter: Annotated[Splitter, "split", "test_rows", "seed", "group", "time"],
    decimals: Decimals = None,
) -> None:
    """Write the split that evaluate uses as two files.

    Holds the data in memory.

    Example:
      arfftools split ionosphere.arff --train-out train.arff --test-out test.arff
    """
    data = source.with_group(splitter.group).read()
    train, test = split_tables(data, splitter)
    remark_on_leaks(data.schema, [], option_words(splitter))
    if splitter.group is None and splitter.time is None:
        remark_on_splits(data, splitter)
    write_all([(train, train_out), (test, test_out)], decimals=decimals)
    note(f"wrote {len(train):,} training and {len(test):,} test rows")

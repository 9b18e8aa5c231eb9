from typing import Annotated

from typer import Option

from arfftools.cli.options import Decimals, Source, Split, SplitSeed
from arfftools.evaluation import splits
from arfftools.evaluation.leaks import remark_on_leaks
from arfftools.formats.io import write_all
from arfftools.support.errors import note

GROUP = "rows"


def split(
    source: Source,
    train_out: Annotated[str, Option(metavar="FILE", help="Write the training rows here.")],
    test_out: Annotated[str, Option(metavar="FILE", help="Write the test rows here.")],
    split: Split = splits.DEFAULT_SPLIT,
    seed: SplitSeed = splits.DEFAULT_SPLIT_SEED,
    decimals: Decimals = None,
) -> None:
    """Write the split that evaluate uses as two files.

    Holds the data in memory.

    Example:
      arfftools split ionosphere.arff --train-out train.arff --test-out test.arff
    """
    data = source.read()
    train, test = splits.split(data, split, seed)
    remark_on_leaks(data.schema, [], ["--split", split, "--seed", str(seed)])
    write_all([(train, train_out), (test, test_out)], decimals=decimals)
    note(f"wrote {len(train):,} training and {len(test):,} test rows")

from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.standardize import Standardize


def standardize(source: Source, sink: SavingSink) -> None:
    """Give numeric attributes mean 0 and deviation 1.

    The class is left alone. Sparse data becomes dense. A file is read twice, in constant memory;
    a pipe is held in memory.

    \b
    Example:
      arfftools standardize spam.arff -o z-scores.arff
    """
    sink.run(Standardize(), source)

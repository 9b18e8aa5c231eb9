from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.normalize import Normalize


def normalize(source: Source, sink: SavingSink) -> None:
    """Scale numeric attributes to the range 0 to 1.

    The class is left alone. A file is read twice, in constant memory; a pipe is held in memory.

    \b
    Example:
      arfftools normalize spam.arff -o scaled.arff
    """
    sink.run(Normalize(), source)

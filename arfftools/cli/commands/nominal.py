from arfftools.cli.options import Attributes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.nominal import Nominal


def nominal(source: Source, sink: SavingSink, attributes: Attributes = None) -> None:
    """Turn numeric labels into nominal ones.

    Only the class changes, unless --attributes names others. A file is read twice, in constant
    memory; a pipe is held in memory.

    \b
    Example:
      arfftools nominal spam.arff -o labelled.arff
    """
    sink.run(Nominal(attributes), source)

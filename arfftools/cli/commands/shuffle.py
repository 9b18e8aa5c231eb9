from arfftools.cli.options import Seed, Source
from arfftools.cli.sinks import Sink
from arfftools.filters.rows.shuffle import Shuffle


def shuffle(source: Source, sink: Sink, seed: Seed = Shuffle.seed) -> None:
    """Shuffle the rows as Weka's Randomize does.

    Holds the data in memory.

    \b
    Example:
      arfftools shuffle spam.arff --seed 7 -o shuffled.arff
    """
    sink.run(Shuffle(seed), source)

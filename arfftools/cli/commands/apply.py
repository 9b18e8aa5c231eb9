from typing import Annotated

from typer import Option

from arfftools.cli.options import Source
from arfftools.cli.paths import FileUse
from arfftools.cli.sinks import Sink
from arfftools.recipes.loading import load_filter
from arfftools.support.errors import DataError

GROUP = "keep"


def apply(
    source: Source,
    sink: Sink,
    filters: Annotated[
        list[str],
        Option("--filter", metavar="FILE", help="What --save wrote. Repeat it, in order."),
        FileUse.INPUT,
    ],
) -> None:
    """Run saved filters on new data.

    Attributes are matched by name and labels by text. The class is the one that the filter was
    fitted with, and may be absent. Other attributes are left out. Streams in constant memory.

    Example:
      arfftools apply ionosphere.arff --filter pca.filter -o small.arff
    """
    steps = [load_filter(path) for path in filters]
    data = source.new_rows(steps[0].input_schema_)
    for path, step in zip(filters, steps, strict=True):
        try:
            data = step.transform(data)
        except DataError as error:
            if error.source:
                raise
            order = " (filters run in the order given)" if len(steps) > 1 else ""
            raise DataError(f"for {path}{order}, {error.cause}", advice=error.advice) from None
    sink.write(data)

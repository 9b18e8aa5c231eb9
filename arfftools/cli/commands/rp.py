from typing import Annotated, Any

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Recipes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.projections.rp import STANDARDIZE_ADVICE, RandomProjection
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.support.errors import OptionError, warn


def rp(
    projection: RandomProjection,
    source: Source,
    sink: SavingSink,
    runs: Annotated[
        int | None, Option(metavar="N", help="Write and score N projections, from --seed up.")
    ] = None,
    out_dir: Annotated[
        str | None, Option(metavar="DIR", help="Write the files of --runs here. [default: .]")
    ] = None,
    classifier: Annotated[
        str | None,
        Option(metavar="LIST", help=f"{CLASSIFIER_HELP} [default: j48,ib1]"),
    ] = None,
    recipes: Recipes = None,
    split: Annotated[
        str | None,
        Option(metavar="PERCENT", help="The share of rows to train on. [default: 67%]"),
    ] = None,
    split_seed: Annotated[
        int | None, Option(metavar="N", help="The seed that shuffles the rows. [default: 1]")
    ] = None,
    group: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Keep rows with one value of it on one side; or none."),
    ] = None,
    time: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Train on earlier rows, and test on later ones; or none."),
    ] = None,
    no_evaluate: Annotated[
        bool, Option("--no-evaluate", help="Only write the files of --runs.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Reduce by random projection; with --runs, score it too.

    The matrix is the one that Weka draws for the seed; a hashed one is never stored, and costs
    only by the non-zero values. Streams in constant memory; --standardize reads a file twice and
    holds a pipe. --runs holds the data, makes the class nominal, writes a file for each seed and
    scores it beside the unreduced data.

    Examples:
      arfftools rp spam.arff --dim 20 --runs 5
      arfftools rp ionosphere.arff --dim 10 --standardize -o small.arff
    """
    scoring = {
        "out_dir": out_dir,
        "classifiers": classifier,
        "recipes": recipes,
        "split": split,
        "split_seed": split_seed,
        "group": group,
        "time": time,
    }
    given: dict[str, Any] = {name: value for name, value in scoring.items() if value is not None}
    if runs is None:
        if given or no_evaluate or as_json:
            raise OptionError("the options for scoring, --out-dir and --json need --runs")
        sink.run(projection, source)
        return
    if any(value is not None for value in (sink.output, sink.to_format, sink.save)):
        raise OptionError("--runs writes ARFF for each seed: use --out-dir, not -o, --to or --save")
    from arfftools.evaluation.runs import rp_runs
    from arfftools.recipes.candidates import as_pipelines
    from arfftools.reports.runs import runs_text

    if recipes:
        given["recipes"] = as_pipelines(recipes, source.encoding)
    if no_evaluate:
        given["classifiers"] = None
    data = source.with_group(group).read()
    stem = source.stem(data.schema)
    done = rp_runs(data, projection, runs, stem=stem, decimals=sink.decimals, **given)
    if as_json and done.dominance:
        warn(done.dominance, advice=STANDARDIZE_ADVICE)
    console.report(done.to_dict() if as_json else runs_text(done))

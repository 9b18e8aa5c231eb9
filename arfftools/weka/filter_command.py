"""A filter's command line: -i, -o and -c, and batch mode."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arfftools.data.core.labels import is_regression
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files, overwrites
from arfftools.schemes.parsing import parse_command
from arfftools.schemes.scheme import Flag, Scheme, Use, WekaClass
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError
from arfftools.weka.capabilities import require_no_resampling
from arfftools.weka.chain import links_of, relation_suffix
from arfftools.weka.reading import read_data, require_same_header
from arfftools.weka.writing import DECIMALS, write_arff

GENERAL = (
    *(Flag(name, "", Use.READ) for name in ("-i", "-o", "-c", "-r", "-s")),
    Flag("-b", ours=Use.READ),
    Flag("-decimal", DECIMALS, Use.READ),
)


def parse_line(row: WekaClass, words: Sequence[str]) -> tuple[Scheme, dict[str, Any]]:
    """`parse_command`, with every check that needs no file."""
    scheme, given, _ = parse_command(row, words, GENERAL)
    if given["-b"] != bool(given["-r"]) or (given["-s"] and not given["-b"]):
        raise OptionError("batch mode takes -b -i FIRST -o OUTPUT -r SECOND -s OUTPUT")
    if scheme.name.endswith("RemoveFolds"):
        whole_number(scheme["-N"], "-N", least=2)
        whole_number(scheme["-F"], "-F", most=scheme["-N"])
    return scheme, given


def run_filter(row: WekaClass, words: Sequence[str]) -> None:
    scheme, given = parse_line(row, words)
    for flag in filter(given.get, ("-o", "-s")):
        overwrites.declare_output(flag, given[flag])
    first = read_data(given["-i"] or files.STANDARD, given["-c"])
    batches = [first]
    if given["-b"]:
        batches.append(read_data(given["-r"], given["-c"]))
        require_same_header(first.schema, batches[1].schema, given["-r"])
    if scheme.name == "AddClassification":
        from arfftools.weka.add_classification import classified

        batches = classified(scheme, batches)
    elif scheme.name.endswith("RemoveFolds"):
        batches = [_fold(scheme, first), *batches[1:]]
        relation = first.schema.relation + relation_suffix(scheme)
        batches = [b.with_schema(replace(b.schema, relation=relation)) for b in batches]
    else:
        for link in links_of(scheme):
            if link.scheme is not scheme and not link.scheme.row.takes_weights:
                batches[0] = as_stream(data := batches[0].collect())
                require_no_resampling(scheme, link.scheme, data)
            if link.scheme.name == "AddClassification":
                raise scheme.refusal(f"with {link.scheme.name}", "run the two in a pipe")
            lends = (
                link.scheme.name == "AttributeSelection" and batches[0].schema.class_index is None
            )
            batches = [_with_class(batch, -1) for batch in batches] if lends else batches
            batches = [link.fit_transform(batches[0]), *map(link.transform, batches[1:])]
            batches = [_with_class(batch, None) for batch in batches] if lends else batches
    for batch, target in zip(batches, (given["-o"], given["-s"]), strict=False):
        write_arff(batch, target or files.STANDARD, given["-decimal"])


def _fold(scheme: Scheme, stream: Stream) -> Stream:
    """One fold's rows; with -V, those of the others."""
    from arfftools.evaluation.split_tables import split

    data, is_stratified = stream.collect(), scheme.name != "RemoveFolds"
    if is_stratified:
        scheme.require_class(data.schema)
    is_stratified &= not is_regression(data)
    others, fold = split(
        data if is_stratified else data.with_class(None),
        seed=scheme["-S"],
        folds=scheme["-N"],
        fold=scheme["-F"],
        stratify=is_stratified,
        shuffle=scheme["-S"] > 0,
    )
    return as_stream(others if scheme["-V"] else fold)


def _with_class(stream: Stream, index: int | None) -> Stream:
    return stream.with_schema(replace(stream.schema, class_index=index))

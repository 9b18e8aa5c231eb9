"""The command lines of the loaders, the savers and weka.core.Instances."""

import math
from collections.abc import Sequence

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files, overwrites
from arfftools.formats.arff.tokens import quote
from arfftools.recipes.pipeline import Pipeline
from arfftools.schemes.parsing import parse_command
from arfftools.schemes.ranges import position
from arfftools.schemes.scheme import Flag, Use, WekaClass, unescaped
from arfftools.support.errors import DataError, OptionError
from arfftools.weka.capabilities import checked
from arfftools.weka.csv_loader import load_csv
from arfftools.weka.reading import (
    header_difference,
    load_folder,
    load_libsvm,
    read_data,
    require_same_header,
)
from arfftools.weka.text import print_text
from arfftools.weka.writing import write_arff, write_csv, write_libsvm

SAVING = (Flag("-i", "", Use.READ), Flag("-o", "", Use.READ))
_TYPES = {"numeric": "Num", "nominal": "Nom", "string": "Str", "date": "Dat", "relational": "Rel"}
_ACTIONS = ("append", "merge", "headers", "randomize")
_INSTANCES_USAGE = "FILE; append, merge or headers with two files; or randomize SEED FILE"


def run_loader(row: WekaClass, words: Sequence[str]) -> None:
    if row.short_name == "TextDirectoryLoader":
        write_arff(load_folder(parse_command(row, words, ())[0]), files.STANDARD)
        return
    source, options = loaded_file(row, words)
    scheme, _, _ = parse_command(row, options, ())
    if row.short_name == "LibSVMLoader":
        write_arff(load_libsvm(source), files.STANDARD, gap="")
        return
    data = load_csv(scheme, source) if row.short_name == "CSVLoader" else read_data(source)
    write_arff(data, files.STANDARD)


def loaded_file(row: WekaClass, words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """A loader's file and options. Weka 3.9 wants the file first, and 3.6 last."""
    if not words:
        raise OptionError(f"give {row.short_name} a file")
    return (words[-1], words[:-1]) if words[0].startswith("-") else (words[0], words[1:])


def run_saver(row: WekaClass, words: Sequence[str]) -> None:
    scheme, given, _ = parse_command(row, words, SAVING)
    if not given["-i"]:
        raise OptionError("give the data with -i")
    if given["-o"]:
        overwrites.declare_output("-o", given["-o"])
    data, target = checked(scheme, read_data(given["-i"])), given["-o"] or files.STANDARD
    names = data.schema.names
    if scheme.name == "LibSVMSaver":
        write_libsvm(data, target, position(scheme["-c"], len(names)))
    elif scheme.name == "CSVSaver":
        top = None if scheme["-N"] else map(quote, names) if given["-o"] else names
        write_csv(data, target, scheme["-decimal"], unescaped(scheme["-F"]), scheme["-M"], top)
    else:
        write_arff(data, target, scheme["-decimal"], gap="")


def instances_action(words: Sequence[str]) -> str:
    """What weka.core.Instances is asked to do: "summary" for a file alone."""
    if len(words) == 1 and words[0].lower() not in _ACTIONS:
        return "summary"
    if len(words) != 3 or words[0].lower() not in _ACTIONS:
        raise OptionError(f"Instances takes {_INSTANCES_USAGE}")
    return words[0].lower()


def run_instances(words: Sequence[str]) -> None:
    action = instances_action(words)
    if action == "summary":
        print_text(_summary(read_data(words[0]).collect()) + "\n")
        return
    second = read_data(words[2])
    if action == "randomize":
        shuffled = Pipeline([f"shuffle --seed={quote(words[1])}"]).fit_transform(second)
        write_arff(shuffled, files.STANDARD, gap="")
        return
    first = read_data(words[1])
    if action == "headers":
        difference = header_difference(first.schema, second.schema)
        print_text(f"Headers don't match:\n{difference}\n" if difference else "Headers match\n")
    elif action == "append":
        require_same_header(first.schema, second.schema, words[2])
        write_arff(Stream(first.schema, (b for s in (first, second) for b in s)), files.STANDARD)
    else:
        write_arff(as_stream(_merged(first.collect(), second.collect())), files.STANDARD, gap="")


def _merged(left: Dataset, right: Dataset) -> Dataset:
    if len(left) != len(right):
        raise DataError(f"merge needs equally many rows, not {len(left):,} and {len(right):,}")
    relation = f"{left.schema.relation}_{right.schema.relation}"
    schema = Schema(relation, left.schema.attributes + right.schema.attributes, None)
    values = matrix.stack([left.values, right.values], axis=1)
    values = matrix.sparse(values) if left.is_sparse else matrix.dense(values)
    return Dataset(schema, values, np.ones(len(left)), {**left.objects, **right.objects})


def _summary(data: Dataset) -> str:
    attributes = data.schema.attributes
    lines = [
        f"Relation Name:  {data.schema.relation}",
        f"Num Instances:  {len(data)}",
        f"Num Attributes: {len(attributes)}\n",
        f"{'':5}{'Name':25}{'Type':>5}{'Nom':>5}{'Int':>5}{'Real':>5}{'Missing':>12}{'Unique':>12}"
        f"{'Dist':>6}",
    ]
    for index, attribute in enumerate(attributes):
        number = f"{index + 1:{len(str(len(attributes)))}}"
        lines.append(f"{number} {attribute.name:25.25}  {_column_summary(data, attribute)}")
    return "\n".join(lines) + "\n"


def _column_summary(data: Dataset, attribute: Attribute) -> str:
    values = matrix.column(data.values, data.schema.positions[attribute.name])
    known = values[~np.isnan(values)]
    cells = (
        known
        if attribute.name not in data.objects
        else [str(cell) for cell in data.objects[attribute.name] if cell is not None]
    )
    _, counts = np.unique(cells, return_counts=True)
    whole = int(((known == np.trunc(known)) & (np.abs(known) < 2**31)).sum())
    is_number = attribute.kind in ("numeric", "date")
    missing, unique = len(data) - len(known), int((counts == 1).sum())

    def percent(count: int) -> str:
        return f"{math.floor(100 * count / max(1, len(data)) + 0.5):3}%"

    kinds = (0, whole, len(known) - whole) if is_number else (len(known), 0, 0)
    return (
        f"{_TYPES[attribute.kind]} {' '.join(map(percent, kinds))} {missing:5} /{percent(missing)} "
        f"{unique:5} /{percent(unique)} {len(counts):5} "
    )

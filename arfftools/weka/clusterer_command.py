"""A clusterer's command line, and its report."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute
from arfftools.data.core.stream import as_stream
from arfftools.data.core.texts import format_aligned, format_as_java, format_as_weka
from arfftools.filters.clusters.cluster import Cluster
from arfftools.formats import overwrites
from arfftools.recipes.loading import load_filter
from arfftools.schemes.parsing import parse_command
from arfftools.schemes.ranges import positions
from arfftools.schemes.scheme import Flag, Scheme, UnsupportedError, Use, WekaClass
from arfftools.support.errors import DataError, OptionError, blaming
from arfftools.weka.capabilities import checked
from arfftools.weka.chain import unfitted_steps
from arfftools.weka.reading import read_data, refuse_java_model, require_same_header
from arfftools.weka.text import print_text
from arfftools.weka.writing import cell_texts, row_text

GENERAL = (
    *(Flag(name, "", Use.READ) for name in ("-t", "-T", "-c", "-p", "-d", "-l")),
    Flag("-s", 1, Use.NO_EFFECT),  # it seeds only the folds of -x
    Flag("-x", 0),
    Flag("-g", ""),
)
_DECIMALS = 4
_USAGE = "give -t TRAINING_FILE, or -l MODEL with -T TEST_FILE"


def parse_line(row: WekaClass, words: Sequence[str]) -> tuple[Scheme, dict[str, Any]]:
    """`parse_command`, with every check that needs no file."""
    scheme, given, _ = parse_command(row, words, GENERAL)
    if given["-l"] and (given["-t"] or not given["-T"]):
        raise OptionError(_USAGE)
    for other in filter(given.get, ("-T", "-p") if given["-c"] else ()):
        raise scheme.refusal(f"-c with {other}")
    return scheme, given


def run_clusterer(row: WekaClass, words: Sequence[str]) -> None:
    scheme, given = parse_line(row, words)
    if not (given["-t"] or given["-l"]):
        raise OptionError(_USAGE)
    if given["-d"]:
        overwrites.declare_output("-d", given["-d"])
    train, test = (
        read_data(given[flag], given["-c"]).collect() if given[flag] else None
        for flag in ("-t", "-T")
    )
    with blaming(given["-t"]):
        step: Any = _loaded(given["-l"]) if train is None else unfitted_steps(scheme, None)[0]
        if train is not None:
            step.fit(checked(scheme, as_stream(train)))
    if test is not None:
        require_same_header(step.input_schema_, test.schema, given["-T"])
    if given["-p"]:
        text = _assignments(step, train if test is None else test, given["-p"])
    else:
        text = _report(step, train, test)
    if given["-d"]:
        step.save(given["-d"])
    print_text(text + "\n")


def _loaded(source: str) -> Cluster:
    refuse_java_model(source)
    step = load_filter(source)
    if not isinstance(step, Cluster):
        raise DataError("this is not a saved clusterer", source)
    return step


def _assignments(step: Cluster, data: Any, listed: str) -> str:
    columns = [] if listed == "0" else sorted(set(positions(listed, len(data.schema.attributes))))
    output = step.transform(data)
    clusters = matrix.column(output.values, len(data.schema.attributes)).astype(int).tolist()
    rows = cell_texts(data) if columns else [[]] * len(data)
    return "".join(
        f"{index} {cluster} " + (f"({','.join(row[c] for c in columns)})\n" if row else "\n")
        for index, (cluster, row) in enumerate(zip(clusters, rows, strict=True))
    )


def _report(step: Cluster, train: Dataset | None, test: Dataset | None) -> str:
    model = _k_means_text(step, train) if step.method == "kmeans" else _em_text(step)
    heading = "\n\n=== Clustering stats for {} data ===\n\n"
    if train is not None and train.schema.class_attribute:
        if train.schema.class_attribute.kind != "nominal":
            raise DataError("-c needs a nominal attribute")
        summary = step.summary(train)
        sizes = _sizes(summary, gap="\n")
        return f"{heading.format('training')}{model}{sizes}{_classes_text(summary)}"
    text = (
        model + heading.format("training") + ("" if train is None else _sizes(step.summary(train)))
    )
    return text + ("" if test is None else heading.format("testing") + _sizes(step.summary(test)))


def _sizes(summary: dict[str, Any], gap: str = "") -> str:
    counts, total = [cluster["rows"] for cluster in summary["clusters"]], summary["rows"]
    widths = [int(math.log(max(1, n)) / math.log(10)) + 1 for n in (len(counts), total)]
    text = f"Clustered Instances\n{gap}" if total else ""
    for index, count in enumerate(counts):
        if count:
            share = format_aligned(100 * count / total, 3, 0)
            text += f"{index:{widths[0]}}      {count:{widths[1]}} ({share}%)\n"
    likelihood = summary["log_likelihood"]
    return text + (
        "" if likelihood is None else f"\n\nLog likelihood: {format_as_weka(likelihood, 5)}\n"
    )


def _classes_text(summary: dict[str, Any]) -> str:
    found = summary["classes_to_clusters"]
    if found is None:
        raise DataError("no row has a class")
    counts = np.array(found["counts"])
    used = np.flatnonzero(counts.sum(axis=1)).tolist()
    width = 1 + int(max(math.log10(counts.max()), math.log10(len(counts))))
    lines = [f"\n\nClass attribute: {found['class']}", "Classes to Clusters:\n"]
    lines.append("".join(f" {index:{width}}" for index in used) + "  <-- assigned to cluster")
    for label, row in zip(found["labels"], counts[used].T.tolist(), strict=True):
        lines.append("".join(f" {count:{width}}" for count in row) + f" | {label}")
    lines.append("")
    for index in used:
        label = found["assigned"][index]
        place = f"{index:{len(str(len(counts)))}}"
        lines.append(f"Cluster {place} <-- {'No class' if label is None else label}")
    wrong, share = (
        format_as_java(found["incorrect"]),
        format_aligned(found["percent_incorrect"], 8, 4),
    )
    return "\n".join([*lines, f"\nIncorrectly clustered instances :\t{wrong}\t{share} %\n"])


def _attributes(step: Cluster) -> list[Attribute]:
    return [step.input_schema_.attributes[column] for column in step.columns_]


def _room(numbers: Iterable[float]) -> int:
    """The width that Weka allows for the largest of these."""
    logs = (math.log10(abs(value)) if abs(value) >= 1 else 1 for value in numbers)
    return int(max(logs, default=-_DECIMALS) + _DECIMALS + 2)


def _starts(step: Cluster, starts: Dataset, train: Dataset | None) -> list[str]:
    """The first centres, each as the training row that it was: sparse, or with its weight."""
    rows = starts.to_sparse() if train is not None and train.is_sparse else starts
    texts = [row_text(rows.take([index])) for index in range(len(rows))]
    if train is None or (train.weights == 1).all():
        return texts
    values = matrix.dense(matrix.take_columns(train.values, step.columns_))
    values = matrix.fill_missing(values, step.fill_)
    for index, start in enumerate(starts.values):
        weight, *others = set(train.weights[(values == start).all(axis=1)].tolist())
        if others:
            raise UnsupportedError("SimpleKMeans on equal rows of unequal weight is not supported")
        texts[index] += "" if weight == 1 else f",{{{format_as_weka(weight)}}}"
    return texts


def _k_means_text(step: Cluster, train: Dataset | None) -> str:
    attributes = _attributes(step)
    header = replace(step.input_schema_, attributes=tuple(attributes), class_index=None)
    starts = _starts(step, Dataset(header, step.starts_, np.ones(len(step.starts_))), train)
    sizes = [f"({format_as_java(size)})" for size in (step.sizes_.sum(), *step.sizes_)]
    labels = [label for attribute in attributes for label in attribute.labels]
    is_number = [attribute.kind == "numeric" for attribute in attributes]
    longest = max(map(len, labels), default=0)
    left = 2 + max(*map(len, ["Attribute", *header.names]), longest + 1)
    room = _room(step.centres_[:, is_number].ravel())
    pairs = zip(attributes, step.centres_.T, strict=True)
    shown = [a.labels[int(code)] for a, codes in pairs if a.labels for code in codes]
    width = 1 + max(room, *map(len, ["Full Data ", *sizes, *shown]))

    def line(heading: str, cells: Iterable[str]) -> str:
        return heading.ljust(left) + "".join(cell.rjust(width) for cell in cells)

    lines = [
        f"\nkMeans\n======\n\nNumber of iterations: {step.iterations_}",
        f"Within cluster sum of squared errors: {format_as_java(step.squared_error_ or 0.0)}",
        "\nInitial starting points (random):\n",
        *(f"Cluster {index}: {row}" for index, row in enumerate(starts)),
        "\nMissing values globally replaced with mean/mode\n\nFinal cluster centroids:",
        line("", ["", "Cluster#"]),
        line("Attribute", ["Full Data", *map(str, range(len(step.sizes_)))]),
        line("", sizes),
        "=" * (left + width * len(sizes)),
    ]
    for attribute, values in zip(attributes, np.vstack([step.fill_, step.centres_]).T, strict=True):
        cells = (
            attribute.labels[int(v)] if attribute.labels else format_as_weka(v, 4) for v in values
        )
        lines.append(line(attribute.name, cells))
    return "\n".join(lines) + "\n\n\n"


def _em_text(step: Cluster) -> str:
    attributes = _attributes(step)
    deviations, counts = iter(step.deviations_.T), iter(step.label_counts_.T)
    parts: list[list[tuple[str, Any]]] = []
    room = 0
    for attribute, centres in zip(attributes, step.centres_.T, strict=True):
        if attribute.labels:
            own = [(label, next(counts)) for label in attribute.labels]
            parts.append([*own, ("[total]", sum(row for _, row in own))])
            room = max(room, *(len(format_as_weka(v, 4)) for _, row in parts[-1] for v in row))
        else:
            parts.append([("mean", centres), ("std. dev.", next(deviations))])
            room = max(room, *(_room(row) for _, row in parts[-1]))
    priors = [f"({format_as_weka(size / step.sizes_.sum(), 2)})" for size in step.sizes_]
    labels = (len(label) + 2 for attribute in attributes for label in attribute.labels)
    left = 2 + max(len("Attribute"), *(len(attribute.name) for attribute in attributes), *labels)
    width = 1 + room

    def line(heading: str, cells: Iterable[str], indent: int = left) -> str:
        return heading.ljust(indent) + "".join(cell.rjust(width) for cell in cells)

    how = " selected by cross validation" if step.clusters is None else ""
    lines = [
        f"\nEM\n==\n\nNumber of clusters{how}: {len(priors)}",
        f"Number of iterations performed: {step.iterations_}\n\n",
        line("", ["Cluster"]),
        line("Attribute", map(str, range(len(priors)))),
        line("", priors),
        "=" * (left + 1 + width * len(priors)),
    ]
    for attribute, part in zip(attributes, parts, strict=True):
        rows = (
            line(f"  {name}", (format_as_weka(v, 4) for v in row), left + 1) for name, row in part
        )
        lines += [attribute.name, *rows, *([] if attribute.labels else [""])]
    return "\n".join(lines) + "\n"

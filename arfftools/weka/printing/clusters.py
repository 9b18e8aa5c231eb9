"""A clusterer's model, the sizes of its clusters, and each row's cluster."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_aligned, format_as_java, format_as_weka
from arfftools.filters.clusters.cluster import Cluster
from arfftools.support.errors import DataError
from arfftools.weka.files.writing import cell_texts, row_text
from arfftools.weka.table.ranges import positions
from arfftools.weka.table.scheme import UnsupportedError

_DECIMALS = 4
_HEADING = "\n\n=== Clustering stats for {} data ===\n\n"


def assignments_text(step: Cluster, data: Dataset, listed: str) -> str:
    """List each row's cluster, and its values of the `listed` attributes."""
    width = len(data.schema.attributes)
    columns = [] if listed == "0" else sorted(set(positions(listed, width)))
    clusters = matrix.column(step.transform(data).values, width).astype(int).tolist()
    endings = [""] * len(data)
    if columns:
        endings = [f"({','.join(row[column] for column in columns)})" for row in cell_texts(data)]
    pairs = enumerate(zip(clusters, endings, strict=True))
    return "".join(f"{index} {cluster} {ending}\n" for index, (cluster, ending) in pairs)


def clustering_text(step: Cluster, train: Dataset | None, test: Dataset | None) -> str:
    """Write the model, and how it divides the data."""
    model = _k_means_text(step, train) if step.method == "kmeans" else _em_text(step)
    if train is not None and train.schema.class_attribute:
        if train.schema.class_attribute.kind != "nominal":
            raise DataError("-c needs a nominal attribute")
        summary = step.summary(train)
        sizes = _sizes_text(summary, gap="\n")
        return _HEADING.format("training") + model + sizes + _classes_text(summary)
    text = model + _HEADING.format("training")
    if train is not None:
        text += _sizes_text(step.summary(train))
    if test is not None:
        text += _HEADING.format("testing") + _sizes_text(step.summary(test))
    return text


def _digits(count: int) -> int:
    """Count digits by Weka's logarithm, which takes 1000 for three."""
    return int(math.log(max(1, count)) / math.log(10)) + 1


def _sizes_text(summary: dict[str, Any], gap: str = "") -> str:
    counts = [cluster["rows"] for cluster in summary["clusters"]]
    total = summary["rows"]
    text = f"Clustered Instances\n{gap}" if total else ""
    for index, count in enumerate(counts):
        if count:
            share = format_aligned(100 * count / total, 3, 0)
            text += f"{index:{_digits(len(counts))}}      {count:{_digits(total)}} ({share}%)\n"
    if summary["log_likelihood"] is not None:
        text += f"\n\nLog likelihood: {format_as_weka(summary['log_likelihood'], 5)}\n"
    return text


def _classes_text(summary: dict[str, Any]) -> str:
    matching = summary["classes_to_clusters"]
    if matching is None:
        raise DataError("no row has a class")
    counts = np.array(matching["counts"])
    used = np.flatnonzero(counts.sum(axis=1)).tolist()
    width = 1 + int(max(math.log10(counts.max()), math.log10(len(counts))))
    lines = [f"\n\nClass attribute: {matching['class']}", "Classes to Clusters:\n"]
    lines.append("".join(f" {index:{width}}" for index in used) + "  <-- assigned to cluster")
    for label, row in zip(matching["labels"], counts[used].T.tolist(), strict=True):
        lines.append("".join(f" {count:{width}}" for count in row) + f" | {label}")
    lines.append("")
    for index in used:
        label = matching["assigned"][index]
        place = f"{index:{len(str(len(counts)))}}"
        lines.append(f"Cluster {place} <-- {'No class' if label is None else label}")
    wrong = format_as_java(matching["incorrect"])
    share = format_aligned(matching["percent_incorrect"], 8, 4)
    return "\n".join([*lines, f"\nIncorrectly clustered instances :\t{wrong}\t{share} %\n"])


def _attributes(step: Cluster) -> list[Attribute]:
    return [step.input_schema_.attributes[column] for column in step.columns_]


def _room(numbers: Iterable[float]) -> int:
    """Give the width that Weka allows for the largest of these."""
    logs = (math.log10(abs(value)) if abs(value) >= 1 else 1 for value in numbers)
    return int(max(logs, default=-_DECIMALS) + _DECIMALS + 2)


def _starts(step: Cluster, starts: Dataset, train: Dataset | None) -> list[str]:
    """Write each first centre as the training row that it was: sparse, or with its weight."""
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
    shown = [_centre_text(each, code) for each, codes in pairs if each.labels for code in codes]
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
        lines.append(line(attribute.name, (_centre_text(attribute, value) for value in values)))
    return "\n".join(lines) + "\n\n\n"


def _centre_text(attribute: Attribute, value: float) -> str:
    return attribute.labels[int(value)] if attribute.labels else _number_text(value)


def _number_text(value: float) -> str:
    return format_as_weka(value, _DECIMALS)


def _em_figures(step: Cluster) -> Iterator[tuple[Attribute, list[tuple[str, Any]]]]:
    """Yield each attribute with its lines: a heading, and a number for each cluster."""
    deviations = iter(step.deviations_.T)
    label_counts = iter(step.label_counts_.T)
    for attribute, centres in zip(_attributes(step), step.centres_.T, strict=True):
        if attribute.labels:
            counts = [(label, next(label_counts)) for label in attribute.labels]
            yield attribute, [*counts, ("[total]", sum(numbers for _, numbers in counts))]
        else:
            yield attribute, [("mean", centres), ("std. dev.", next(deviations))]


def _em_text(step: Cluster) -> str:
    attributes = _attributes(step)
    figures = list(_em_figures(step))
    room = 0
    for attribute, rows in figures:
        for _, numbers in rows:
            longest = max(len(_number_text(number)) for number in numbers)
            room = max(room, longest if attribute.labels else _room(numbers))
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
    for attribute, rows in figures:
        lines.append(attribute.name)
        for heading, numbers in rows:
            lines.append(line(f"  {heading}", map(_number_text, numbers), left + 1))
        if not attribute.labels:
            lines.append("")
    return "\n".join(lines) + "\n"

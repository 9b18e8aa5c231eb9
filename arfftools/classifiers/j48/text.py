"""A tree in words: as Weka prints it, and for Graphviz."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from arfftools.classifiers.j48.tree import Tree, majority
from arfftools.classifiers.trees.workspace import EPSILON
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_as_java, format_as_weka, format_exactly
from arfftools.support.errors import printable


class NodeText(NamedTuple):
    """One node of an outline, which lists them in the order of printing."""

    parent: int  # its place in the outline; the root is its own
    depth: int
    test: str  # what leads here from the parent, such as "<= 2.5"
    name: str  # the attribute that it tests or, at a leaf, the label that it predicts
    # Only for a leaf: that label's index, and its weight and errors, such as "15.27/2.27".
    label: int | None = None
    counts: str = ""


def outline(tree: Tree, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[NodeText]:
    nodes: list[NodeText] = []
    places = {}
    for node, parent, depth in tree.walk():
        places[node] = len(nodes)
        test = _test(tree, parent, node, attributes[tree.attributes[parent]]) if depth else ""
        if tree.children(node):
            name = printable(attributes[tree.attributes[node]].name)
            nodes.append(NodeText(places[parent], depth, test, name))
            continue
        counts = tree.counts[node].tolist()
        weight = sum(counts)
        label = majority(counts if weight > EPSILON else tree.counts[parent].tolist())
        errors = weight - counts[majority(counts)]
        figures = _two_decimals(weight)
        if errors > EPSILON:
            figures += f"/{_two_decimals(errors)}"
        nodes.append(
            NodeText(places[parent], depth, test, printable(labels[label]), label, figures)
        )
    return nodes


def tree_text(nodes: Sequence[NodeText], is_pruned: bool) -> str:
    lines = [f"J48 {'pruned' if is_pruned else 'unpruned'} tree", "-" * 18]
    for node in nodes:
        indent = "|   " * (node.depth - 1)
        test = f"{indent}{nodes[node.parent].name} {node.test}" if node.depth else ""
        lines.append(f"{test}: {node.name} ({node.counts})" if node.counts else test)
    lines.append(f"\nNumber of Leaves  : \t{sum(bool(node.counts) for node in nodes)}")
    return "\n".join([*lines, f"\nSize of the tree : \t{len(nodes)}\n"])


def tree_dot(nodes: Sequence[NodeText]) -> str:
    """Write the tree in Graphviz's language."""
    lines: list[list[str]] = []  # for each node, its own and then its branches'
    for place, node in enumerate(nodes):
        if node.depth:
            lines[node.parent].append(f"N{node.parent} -> N{place} [label={_dot_text(node.test)}]")
        text = _dot_text(f"{node.name} ({node.counts})" if node.counts else node.name)
        style = " shape=box style=filled" if node.counts else ""
        lines.append([f"N{place} [label={text}{style}]"])
    return "\n".join(["digraph J48Tree {", *itertools.chain(*lines), "}", ""])


def _test(tree: Tree, parent: int, child: int, attribute: Attribute) -> str:
    branch = child - tree.children(parent).start
    threshold = float(tree.thresholds[parent])
    if attribute.kind != "nominal":
        number = format_as_java(threshold) if tree.is_binary else format_as_weka(threshold)
        return f"{'>' if branch else '<='} {number}"
    if tree.is_binary:
        return f"{'!=' if branch else '='} {printable(attribute.labels[int(threshold)])}"
    return f"= {printable(attribute.labels[branch])}"


def _two_decimals(weight: float) -> str:
    text = format_exactly(math.floor(100 * weight + 0.5) / 100)
    return text if "." in text else f"{text}.0"


def _dot_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

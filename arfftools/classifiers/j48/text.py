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
    # What leads here from the parent, such as "<=" and "2.5". Empty at the root.
    sign: str
    value: str
    name: str  # the attribute that it tests or, at a leaf, the label that it predicts
    # Only for a leaf: that label's index, and its weight and errors before they are rounded.
    label: int | None = None
    exact_weight: float = 0.0
    exact_errors: float = 0.0

    @property
    def weight(self) -> float:
        return _two_decimals(self.exact_weight)

    @property
    def errors(self) -> float:
        return _two_decimals(self.exact_errors)

    @property
    def test(self) -> str:
        return f"{self.sign} {self.value}" if self.sign else ""

    @property
    def counts(self) -> str:
        """A leaf's figures as Weka prints them, such as "15.27/2.27". Empty for other nodes."""
        if self.label is None:
            return ""
        figures = [self.weight, self.errors] if self.exact_errors > EPSILON else [self.weight]
        return "/".join(map(_with_a_point, figures))


def outline(tree: Tree, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[NodeText]:
    nodes: list[NodeText] = []
    places = {}
    for node, parent, depth in tree.walk():
        places[node] = len(nodes)
        sign = value = ""
        if depth:
            sign, value = _test(tree, parent, node, attributes[tree.attributes[parent]])
        if tree.children(node):
            name = printable(attributes[tree.attributes[node]].name)
            nodes.append(NodeText(places[parent], depth, sign, value, name))
            continue
        counts = tree.counts[node].tolist()
        weight = sum(counts)
        label = majority(counts if weight > EPSILON else tree.counts[parent].tolist())
        errors = weight - counts[majority(counts)]
        name = printable(labels[label])
        nodes.append(NodeText(places[parent], depth, sign, value, name, label, weight, errors))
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


def _test(tree: Tree, parent: int, child: int, attribute: Attribute) -> tuple[str, str]:
    """Give the sign and the value of the branch that leads to `child`."""
    branch = child - tree.children(parent).start
    threshold = float(tree.thresholds[parent])
    if attribute.kind != "nominal":
        # Weka's six decimals would print a rescaled attribute's thresholds all alike.
        is_in_full = tree.is_binary or tree.attributes[parent] in tree.rescaled
        number = format_as_java(threshold) if is_in_full else format_as_weka(threshold)
        return ">" if branch else "<=", number
    if tree.is_binary:
        return "!=" if branch else "=", printable(attribute.labels[int(threshold)])
    return "=", printable(attribute.labels[branch])


def _two_decimals(weight: float) -> float:
    return math.floor(100 * weight + 0.5) / 100


def _with_a_point(number: float) -> str:
    text = format_exactly(number)
    return text if "." in text else f"{text}.0"


def _dot_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

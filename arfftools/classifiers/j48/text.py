"""A tree as Weka prints it."""

import math
from collections.abc import Sequence

from arfftools.classifiers.j48.tree import Tree
from arfftools.classifiers.j48.workspace import EPSILON
from arfftools.data.schema import Attribute
from arfftools.data.texts import format_as_weka, format_exactly
from arfftools.support.errors import printable


def tree_text(
    tree: Tree, attributes: Sequence[Attribute], labels: Sequence[str], is_pruned: bool
) -> str:
    lines = [f"J48 {'pruned' if is_pruned else 'unpruned'} tree", "-" * 18]
    lines.append("" if tree.children(0) else _leaf(tree, 0, 0, labels))
    for node, parent, depth in list(tree.walk())[1:]:
        attribute = attributes[tree.attributes[parent]]
        test = _test(tree, parent, node, attribute)
        outcome = "" if tree.children(node) else _leaf(tree, node, parent, labels)
        lines.append(f"{'|   ' * (depth - 1)}{printable(attribute.name)} {test}{outcome}")
    lines.append(f"\nNumber of Leaves  : \t{tree.leaf_count()}")
    return "\n".join([*lines, f"\nSize of the tree : \t{len(tree.nodes())}\n"])


def _leaf(tree: Tree, node: int, parent: int, labels: Sequence[str]) -> str:
    counts = tree.counts[node].tolist()
    weight = sum(counts)
    majority = _majority(counts if weight > EPSILON else tree.counts[parent].tolist())
    errors = weight - counts[_majority(counts)]
    figures = _two_decimals(weight) + (f"/{_two_decimals(errors)}" if errors > EPSILON else "")
    return f": {printable(labels[majority])} ({figures})"


def _majority(counts: list[float]) -> int:
    best, most = 0, 0.0
    for index, count in enumerate(counts):
        if count - most > EPSILON:
            best, most = index, count
    return best


def _two_decimals(weight: float) -> str:
    text = format_exactly(math.floor(100 * weight + 0.5) / 100)
    return text if "." in text else f"{text}.0"


def tree_dot(tree: Tree, attributes: Sequence[Attribute], labels: Sequence[str]) -> str:
    """The tree in Graphviz's language."""
    lines = ["digraph J48Tree {"]
    for node, parent, _ in tree.walk():
        if not tree.children(node):
            outcome = _leaf(tree, node, parent, labels).removeprefix(": ")
            lines.append(f"N{node} [label={_dot_text(outcome)} shape=box style=filled]")
            continue
        attribute = attributes[tree.attributes[node]]
        lines.append(f"N{node} [label={_dot_text(printable(attribute.name))}]")
        for child in tree.children(node):
            test = _test(tree, node, child, attribute)
            lines.append(f"N{node} -> N{child} [label={_dot_text(test)}]")
    return "\n".join([*lines, "}", ""])


def _dot_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _test(tree: Tree, parent: int, child: int, attribute: Attribute) -> str:
    branch = child - tree.children(parent).start
    if attribute.kind == "nominal":
        return f"= {printable(attribute.labels[branch])}"
    return f"{'>' if branch else '<='} {format_as_weka(float(tree.thresholds[parent]))}"

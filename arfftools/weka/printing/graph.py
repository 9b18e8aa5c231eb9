"""J48's tree in Graphviz's language, with Weka's spacing and escapes."""

import re
from collections.abc import Sequence

from arfftools.classifiers.j48.text import NodeText

_NEEDS_BACKSLASH = re.compile(r"""[\\"'%]""")


def graph_text(nodes: Sequence[NodeText]) -> str:
    lines = ["digraph J48Tree {"]
    for place, node in enumerate(nodes):
        if node.depth:
            lines.append(f"N{node.parent}->N{place} [{_label(node.test)}]")
        if node.counts:
            label = _label(f"{node.name} ({node.counts})")
            lines.append(f"N{place} [{label} shape=box style=filled ]")
        else:
            lines.append(f"N{place} [{_label(node.name)} ]")
    return "\n".join([*lines, "}", ""])


def _label(text: str) -> str:
    escaped = _NEEDS_BACKSLASH.sub(r"\\\g<0>", text)
    return f'label="{escaped}"'

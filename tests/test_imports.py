"""No circle of imports: by a statement anywhere in a module, or by a table of names."""

import ast
from graphlib import TopologicalSorter

from support.places import ROOT

from arfftools.formats.table import FORMATS
from arfftools.recipes.table import STEPS

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "arfftools").rglob("*.py")
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                member = f"{node.module}.{alias.name}"
                yield member if member in PATHS else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_an_import_inside_a_function_counts(tmp_path):
    module = tmp_path / "module.py"
    module.write_text("def save():\n    from arfftools.steps import store\n")
    assert list(imported_by(module)) == ["arfftools.steps.store"]


def test_there_is_no_circle():
    graph = {name: set(imported_by(path)) & PATHS.keys() for name, path in PATHS.items()}
    steps = {f"arfftools.{place.rpartition('.')[0]}" for place in STEPS.values()}
    functions = {name for row in FORMATS.values() for name in (row.reader, row.writer) if name}
    formats = {f"arfftools.formats.{name.partition(':')[0]}" for name in functions}
    assert steps | formats <= PATHS.keys()
    graph["arfftools.recipes.table"] |= steps
    graph["arfftools.formats.table"] |= formats
    graph["arfftools.cli.catalogue"] |= {name for name in PATHS if ".cli.commands." in name}
    assert len(list(TopologicalSorter(graph).static_order())) == len(PATHS)

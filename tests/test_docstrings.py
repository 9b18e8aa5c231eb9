"""The examples in docstrings run, in a folder of the samples, and print what they show."""

import doctest
import importlib
import re
import shutil

import pytest
from support.places import ROOT, SAMPLES

import arfftools

MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "arfftools").rglob("*.py"))
    if re.search(r"(?m)^ *>>> ", path.read_text("utf-8"))
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_print_what_they_show(name, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(
        importlib.import_module(name),
        extraglobs={"arfftools": arfftools},
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    assert outcome.attempted
    assert not outcome.failed

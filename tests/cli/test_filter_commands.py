"""What holds for every filter's command, through the real executable."""

import copy
import gzip
import inspect
from dataclasses import dataclass
from typing import Annotated

import pytest
from support.datasets import assert_close
from support.filters import CASES, ROW_FILTERS, mixed

import arfftools
from arfftools.cli.parameters import with_fields_as_options
from arfftools.support.options import Option, Seed


# append and join take several inputs, and have tests of its own.
@pytest.fixture(params=[name for name in CASES if name not in ("append", "join")])
def command(request):
    return [request.param, *CASES[request.param].options.split(), "--class", "class"]


def test_file_and_pipe_give_what_python_gives(cli, saved, command):
    path = saved(mixed())
    piped = cli.ok(*command, "-q", stdin=path.read_text())
    assert all("warning: " in line for line in piped.stderr.splitlines())
    assert cli.ok(*command, path, "-o", path).stdout == ""
    assert path.read_text("utf-8") == piped.stdout
    assert_close(arfftools.read(path), copy.deepcopy(CASES[command[0]].step).fit_transform(mixed()))


def test_apply_gives_the_filters_own_output(cli, saved, command):
    if command[0] in ROW_FILTERS:
        assert "--save" in cli.fails(*command, "--save", "f", status=2)  # it learns nothing
        return
    path = saved(mixed(), "data.arff.gz")
    cli.ok(*command, path, "--save", "saved.filter", "-o", "own.arff.gz")
    own = gzip.decompress((cli.folder / "own.arff.gz").read_bytes()).decode()
    assert cli.ok("apply", path, "--filter", "saved.filter").stdout == own


def test_bad_input_gets_one_line_and_leaves_no_file(cli, saved, command):
    assert "stdin: line 1: the input is empty" in cli.fails(*command, "-o", "out.arff")
    path = saved(saved(mixed()).read_text() + "1,2\n")
    assert "data.arff: line 38: the row has 2 values" in cli.fails(*command, path, "-o", "out.arff")
    assert [file.name for file in cli.folder.iterdir()] == ["data.arff"]


def test_a_new_option_of_a_classifier_does_not_reach_evaluate():
    @dataclass
    class Seeded(arfftools.J48):
        seed: Seed = 1
        more: Annotated[bool, Option("Another.")] = False

    def command(tree: Annotated[Seeded, "confidence"], seed: int = 5):
        given.append((tree.confidence, tree.seed, seed))

    given, expanded = [], with_fields_as_options(command)
    assert list(inspect.signature(expanded).parameters) == ["confidence", "seed"]
    expanded(confidence=0.1, seed=7)
    assert given == [(0.1, 1, 7)]

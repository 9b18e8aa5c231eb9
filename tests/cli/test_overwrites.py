"""No output replaces a file that the command reads, or another of its outputs."""

import os
import shlex
import shutil

import pytest
import typer
from support.places import NOTES, WALKS, needs_posix

import arfftools
from arfftools.cli import app, catalogue
from arfftools.formats import overwrites

APPENDING = "--recipe 'append b.arff | nb'"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(cli):
    walks = arfftools.Remove("day").fit_transform(arfftools.read(WALKS))
    here = cli.folder
    for name in ("a.arff", "b.arff", "c.csv", "out/summary.csv"):
        (here / name).parent.mkdir(exist_ok=True)
        arfftools.write(walks, here / name, allow="lost-weights")
    arfftools.NaiveBayes().fit(walks).save(here / "m.model")
    arfftools.Impute().fit(walks).save(here / "f.filter")
    shutil.copy(NOTES, here / "notes.arff")
    texts = {"w.txt": "the\n", "q.names": "y, n.\nx: continuous.\n", "q.data": "1,y\n2,n\n"}
    for name, text in (texts | {"texts/y/1.txt": "one", "texts/n/2.txt": "two"}).items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(text)
    return here


@pytest.mark.parametrize(
    "line",
    [
        f"train a.arff {APPENDING} -o b.arff",
        f"evaluate a.arff {APPENDING} --predictions b.arff",
        "evaluate a.arff --classifier 'append b.arff | nb' --predictions b.arff",
        "compare a.arff --recipe 'append c.csv | nb' --table c.csv",
        "compare *.csv --table c.csv",
        "compare a.arff --out-dir new --table new/trials.csv",
        "study out/summary.csv --out-dir out",
        "run a.arff --recipe 'append b.arff' -o b.arff",
        "convert c.csv --like a.arff -o a.arff",
        "convert q.names -o q.data",
        "convert q.data --from c45 --to csv -o q.names",
        "convert texts -o texts/y/1.txt",
        "vectorize notes.arff --stop-words w.txt --save w.txt",
        "impute a.arff --save out/../a.arff -o new.arff",
        "impute a.arff --save new.arff -o ./new.arff",
        "impute a.arff --save -",
        "apply a.arff --filter f.filter -o f.filter",
        "predict a.arff --model m.model -o m.model",
        "evaluate a.arff --test b.arff --predictions b.arff",
        "evaluate a.arff --tree-dot - --predictions -",
        "split a.arff --train-out a.arff --test-out new.arff",
        "split a.arff --train-out new.arff --test-out new.arff",
    ],
)
def test_an_output_that_would_lose_a_file_is_refused(cli, folder, line):
    before = contents(folder)
    assert "the same file" in cli.fails(*shlex.split(line), status=2)
    assert before.items() <= contents(folder).items()
    assert not (folder / "new.arff").exists()


@needs_posix
@pytest.mark.parametrize(
    "line",
    [
        "ln -s a.arff link; arfftools train a.arff -o link",
        "ln -s . here; arfftools train here/a.arff -o a.arff",
        "ln a.arff hard; arfftools train hard -o a.arff",
        "ln -s new link; arfftools impute a.arff --save link -o new",
        "ln -s a.arff a-rp2-gaussian-seed1.arff; arfftools rp a.arff --dim 2 --runs 1 --seed 1",
        "arfftools train -o a.arff < a.arff",
        "arfftools impute a.arff >> a.arff",
    ],
)
def test_however_the_file_is_named(cli, folder, line):
    before = (folder / "a.arff").read_bytes()
    done = cli.shell(line)
    assert (done.returncode, "the same file" in done.stderr) == (2, True), done.stderr
    assert (folder / "a.arff").read_bytes() == before


def test_new_names_that_differ_in_case_are_one_file_where_case_is_ignored(monkeypatch):
    for ignores_case in (True, False):
        monkeypatch.setattr(overwrites, "_IGNORES_CASE", ignores_case)
        assert overwrites.is_same_file("New.arff", "new.ARFF") == ignores_case


def test_a_filter_may_rewrite_its_own_data(cli, folder):
    rows = len(arfftools.read(WALKS))
    cli.ok("append", "a.arff", "b.arff", "-o", "b.arff")
    cli.ok("remove", "b.arff", "--attributes", "first", "-o", "./b.arff", "--save", os.devnull)
    rewritten = arfftools.read(folder / "b.arff")
    assert (len(rewritten), rewritten.schema.names) == (
        2 * rows,
        arfftools.read(WALKS).schema.names[2:],
    )
    arfftools.write(rewritten, folder / "b.arff")  # and Python may write anywhere


def test_every_option_that_sounds_like_a_path_says_so():
    """The check finds a command's files by their metavar."""
    for command in typer.main.get_command(app.build(catalogue.command_names())).commands.values():
        for option in command.params:
            if {"output", "out", "save", "plot", "file"} & set(option.name.split("_")) and (
                not getattr(option, "is_flag", False)
            ):
                assert "FILE" in option.metavar or option.metavar == "DIR", option.name


def test_a_tree_is_not_written_as_text_into_a_pictures_name(cli):
    assert "dot -Tpng" in cli.fails("evaluate", WALKS, "--tree-dot", "tree.PNG", status=2)
    assert not list(cli.folder.iterdir())

"""The manual's examples run, and say what the commands say."""

import re
import runpy
import shutil

import pytest
from support.places import ROOT, SAMPLES, needs_posix

import arfftools
from arfftools import _api, estimators

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.M | re.S)


def without_times(text):
    text = re.sub(r"(\.\d{9})\d+", r"\1", text)  # the last digits differ between machines
    return [re.sub(r"\b\d+\.\d{3}\b", "#", line).split() for line in text.splitlines()]


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@needs_posix
@pytest.mark.parametrize(
    "page",
    [PAGES[0], *(ROOT / "docs" / name for name in ("recipes.md", "weka-commands.md"))],
    ids=lambda p: p.name,
)
def test_the_commands_give_the_output_that_is_shown(cli, page):
    folder = cli.folder / "sample_arff" if page == PAGES[0] else cli.folder
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    sessions = "".join(blocks(page, "console"))
    examples = re.findall(r"^\$ ((?:.*\|\n)*.*)\n((?:(?!\$ ).*\n)*)", sessions, re.M)
    assert len(examples) == sessions.count("$ ") > 0
    for command, shown in examples:
        done = cli.shell(command)
        assert done.returncode == 0, done.stderr
        expected = without_times(shown.removesuffix("...\n"))
        assert without_times(done.stdout)[: len(expected)] == expected


@pytest.mark.parametrize("page", [PAGES[0], ROOT / "docs" / "python.md"], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLES, tmp_path / "sample_arff")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


def test_the_command_reference_is_current():
    maker = runpy.run_path(ROOT / "docs" / "make_commands.py")
    assert maker["PAGE"].read_text("utf-8") == maker["page"](), "run docs/make_commands.py"


@needs_posix
def test_the_helps_examples_run(cold_cli):
    shutil.copytree(SAMPLES, cold_cli.folder, dirs_exist_ok=True)
    examples = "".join(blocks(ROOT / "docs" / "commands.md", "sh")).splitlines()
    assert len(examples) > 20
    done = cold_cli.shell(
        "\n".join(sorted(set(examples), key=lambda line: "--filter" in line or "--model" in line))
    )
    assert done.returncode == 0, done.stderr


def test_the_public_names_are_listed_and_documented():
    assert set(arfftools.__all__) == {name for name in vars(_api) if not name.startswith("_")}
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    for module in (arfftools, estimators):
        for name in module.__all__:
            assert re.search(rf"[`.]{name}\b", manual), name
            assert getattr(module, name).__doc__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [anchor_of(heading) for heading in headings]

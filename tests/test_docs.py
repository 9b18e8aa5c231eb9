"""The manual's examples run, and say what the commands say."""

import re
import runpy
import shutil

import pytest
from support.manual import blocks, examples, is_shown_by
from support.places import ROOT, SAMPLES, needs_posix
from support.weka_shell import in_weka, run_line

import arfftools
from arfftools import estimators
from arfftools._api import data, learning, studies

README = ROOT / "README.md"
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
JAVA_WEKA = "java -cp weka.jar"


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@needs_posix
@pages_with("console")
def test_the_commands_give_the_output_that_is_shown(cli, page, request):
    samples = cli.folder / "sample_arff" if page == README else cli.folder
    shutil.copytree(SAMPLES, samples, dirs_exist_ok=True)
    for example in examples(page):
        if example.command.startswith(JAVA_WEKA):
            line = example.command.replace(JAVA_WEKA, "$WEKA")
            output = run_line(line, cli.folder, in_weka(request.getfixturevalue("weka")))
        else:
            done = cli.shell(example.command)
            output = done.stdout
            messages = done.stderr.splitlines()
            assert (done.returncode != 0) == example.fails, done.stderr
            assert set(example.messages) <= set(messages)
            if page == TUTORIAL:  # it promises whole outputs
                assert example.messages == messages
        assert is_shown_by(example.output, output), f"$ {example.command}\n{output}"


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("a 1\nb 0.250\nc", True),
        ("...\nb   0.125\n...", True),
        ("a 1\n...\nc", True),
        ("a 1\nb 0.125", False),
        ("a 2\n...", False),
        ("...\nc\n...\na 1", False),
        ("", False),
    ],
)
def test_an_output_may_differ_only_in_times_and_where_it_has_dots(shown, is_right):
    assert is_shown_by(shown, "a 1\nb 0.125\nc\n") == is_right


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLES, tmp_path / "sample_arff")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


def test_every_sample_is_credited():
    credits = (SAMPLES / "README.md").read_text("utf-8")
    for sample in [*SAMPLES.glob("*.arff"), *SAMPLES.glob("*.csv")]:
        assert f"`{sample.name}`" in credits


def test_the_command_reference_is_current():
    maker = runpy.run_path(ROOT / "docs" / "make_commands.py")
    assert maker["PAGE"].read_text("utf-8") == maker["page"](), "run docs/make_commands.py"


@needs_posix
def test_the_helps_examples_run(cold_cli):
    shutil.copytree(SAMPLES, cold_cli.folder, dirs_exist_ok=True)
    lines = "".join(blocks(ROOT / "docs" / "commands.md", "sh")).splitlines()
    assert len(lines) > 20
    done = cold_cli.shell(
        "\n".join(sorted(set(lines), key=lambda line: "--filter" in line or "--model" in line))
    )
    assert done.returncode == 0, done.stderr


def test_the_public_names_are_listed_and_documented():
    listed = {name for part in (data, learning, studies) for name in vars(part)}
    assert set(arfftools.__all__) == {name for name in listed if not name.startswith("_")}
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    for module in (arfftools, estimators):
        for name in module.__all__:
            assert re.search(rf"[`.]{name}\b", manual), name
            assert getattr(module, name).__doc__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [anchor_of(heading) for heading in headings]

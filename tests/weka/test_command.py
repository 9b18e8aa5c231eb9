"""`arfftools weka` through the real executable."""

import runpy
import subprocess
import sys

from support.places import IONOSPHERE, ROOT, WALKS

J48 = "weka.classifiers.trees.J48"


def test_a_script_needs_one_word_changed(cli):
    java = ["-Xmx1g", "-Djava.awt.headless=true", "-cp", "weka.jar"]
    done = cli.real.ok("weka", *java, J48, "-C", "0.25", "-M", "2", "-t", IONOSPHERE, "-v", "-o")
    assert "Correctly Classified Instances         321               91.453  %\n" in done.stdout
    assert not done.stderr


def test_filters_chain_in_a_pipe(cli):
    done = cli.shell(f"arfftools weka Remove -R 1-2 < {WALKS} | arfftools weka Normalize | head -3")
    assert done.stdout.splitlines() == [
        "@relation walks-weka.filters.unsupervised.attribute.Remove-R1-2"
        "-weka.filters.unsupervised.attribute.Normalize-S1.0-T0.0",
        "",
        "@attribute sky {clear,cloudy,'heavy rain'}",
    ]


def test_a_failure_is_one_line_and_a_status(cli, saved):
    assert "the nearest is" in cli.fails("weka", "weka.classifiers.trees.LMT", status=2)
    model = saved(b"\xac\xed\x00\x05sr", "java.model")
    done = cli.run("weka", J48, "-l", model, "-T", IONOSPHERE)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "train it again" in done.stderr


def test_its_models_are_arfftools_own(cli):
    cli.ok("weka", "FilteredClassifier", "-t", IONOSPHERE, "-no-cv", "-d", "tree.model")
    (result,) = cli.json("evaluate", IONOSPHERE, "--model", "tree.model")["results"]
    listed = cli.ok("weka", "FilteredClassifier", "-l", "tree.model", "-T", IONOSPHERE, "-p", "0")
    assert listed.stdout.count("+") == 351 - result["correct"] > 0


def test_it_lists_its_classes_and_their_options(cli):
    assert f"  {J48}\n" in cli.ok("weka", "--list").stdout
    assert "--min-leaf" in cli.ok("weka", J48, "-h").stdout


def test_other_commands_do_not_load_it():
    script = (
        "import sys, arfftools; arfftools.Pipeline.parse('Normalize | J48');"
        "from arfftools.cli import app, catalogue; app.build(catalogue.command_names());"
        "print([m for m in sys.modules if m.startswith('arfftools.weka')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_manuals_tables_are_current():
    maker = runpy.run_path(ROOT / "docs" / "make_weka_tables.py")
    assert maker["PAGE"].read_text("utf-8") == maker["page"](), "run docs/make_weka_tables.py"

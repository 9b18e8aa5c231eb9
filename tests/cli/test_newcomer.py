"""A first look at the data, wrong guesses, and results in a notebook."""

import pytest
from support.places import IONOSPHERE

import arfftools

VISITS = IONOSPHERE.with_name("visits.csv")


def test_head_shows_the_rows_and_marks_the_roles(cli):
    names, roles, *rows = cli.ok("head", VISITS, "--rows", 3, "--id", "patient").stdout.splitlines()
    assert names.split()[0] == "patient"
    assert (roles.split()[0], roles.split()[-1]) == ("ID", "CLASS")
    assert [row.split()[0] for row in rows] == ["1", "2", "3"]


def test_head_shows_no_control_character(cli):
    assert "\x1b" not in cli.ok("head", stdin="a,b\n\x1b[2Jx,1\ny,2\n").stdout


@pytest.mark.parametrize(
    ("guess", "lead"),
    [
        ("describe FILE", "`info`"),
        ("drop FILE", "remove"),
        ("kmeans FILE", "cluster"),
        ("lsi FILE", "pca --no-center"),
        ("cosine FILE", "`unit`"),
        ("weka.classifiers.trees.J48 FILE", "arfftools weka"),
        ("evaluate FILE --target class", "--class"),
        ("evaluate FILE --cv 5", "--folds"),
        ("evaluate FILE FILE", "--test"),
        ("pca FILE --components 3", "--dim"),
        ("evaluate FILE --model knn", "--classifier"),
        ("evaluate FILE --n-neighbors 3", "knn:K"),
        ("info FILE --numeric a01", "arfftools convert"),
        ("predict absent.model FILE", "--model absent.model"),
        ("relabel FILE --map leeds=Leeds", "--attributes"),
    ],
)
def test_a_guess_is_led_to_the_right_word(cli, guess, lead):
    words = [IONOSPHERE if word == "FILE" else word for word in guess.split()]
    assert lead in cli.fails(*words, status=2)


def test_help_is_grouped_with_the_most_needed_first(cli):
    text = cli.ok("evaluate", "--help").stdout
    flags = ["  --classifier ", "  --class ", "How to split", "  --folds ", "  --encoding "]
    assert sorted(flags, key=text.index) == flags


def test_a_metric_is_reported(cli):
    assert (
        "0.935"
        in cli.ok(
            "evaluate", IONOSPHERE, "--classifier", "nb", "--folds", 10, "--metric", "auc"
        ).stdout
    )


def test_expand_scores_each_recipe_of_a_set(cli):
    scores = cli.json("evaluate", IONOSPHERE, "--recipe", "ibk:{1,3}", "--expand")
    apart = cli.json("evaluate", IONOSPHERE, "--classifier", "ibk:1,ibk:3")
    assert [r["correct"] for r in scores["results"]] == [r["correct"] for r in apart["results"]]


def test_train_takes_a_classifier_as_evaluate_does(cli):
    cli.ok("train", IONOSPHERE, "--recipe", "pca --dim 3", "--classifier", "nb", "-o", "m.model")
    assert str(arfftools.load_model(cli.folder / "m.model")) == "pca --dim 3 | nb"


def test_an_evaluation_prints_and_plots_as_the_command_does(cli):
    scores = arfftools.evaluate(arfftools.read(IONOSPHERE), "nb")
    printed = cli.ok("evaluate", IONOSPHERE, "--classifier", "nb").stdout
    assert repr(scores).splitlines()[-3:] == printed.splitlines()[-3:]
    assert scores.plot().axes[0].lines


def test_a_minus_sign_does_not_split_the_table(cli):
    report = cli.ok("evaluate", VISITS, "--group", "patient", "--classifier", "ib1", "--folds", 10)
    heading, figures = report.stdout.split("\n\n")[1].splitlines()
    assert " -0." in figures
    assert heading.endswith("test s")


def test_a_recipe_that_ends_in_votes_ranks_by_margins():
    radar = arfftools.read(IONOSPHERE)
    model = arfftools.Pipeline.parse("pca --dim 5 | svm").fit(radar)
    likeliest = [model.labels_[code] for code in model.margins(radar).argmax(axis=1)]
    assert likeliest == model.predict(radar)


def test_codes_of_which_most_are_only_digits_are_text(saved):
    tickets = [f"PC {17_000 + row}" if row % 4 == 0 else str(3000 + row) for row in range(60)]
    path = saved("ticket,lived\n" + "".join(f"{ticket},no\n" for ticket in tickets), "ship.csv")
    assert arfftools.read(path).column("ticket") == tickets


def test_the_heading_counts_the_rows_that_have_no_class(cli):
    rows = "".join(f"{row % 7},{'ab?'[row % 3]}\n" for row in range(30))
    report = cli.ok("evaluate", "--folds", 3, "--classifier", "nb", stdin=f"x,c\n{rows}").stdout
    assert "missing in 10 rows" in " ".join(report.split())

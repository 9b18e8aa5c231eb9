"""New data is read as the training data was."""

import csv
import warnings

import numpy as np
import pytest
from support.places import IONOSPHERE, words_of

import arfftools
from arfftools import Append, DataError, Dataset, DataWarning, Pipeline, Schema, read_csv
from arfftools.evaluation.predictions import add_predictions, write_model_predictions
from arfftools.formats.io import read_new_rows

LEVELS = "x,c\n" + "".join(f"{x},{'ab'[x > 5]}\n" for x in range(1, 13))


@pytest.fixture
def stored(tmp_path):
    """Fits a recipe, and gives it back from a file."""

    def store(recipe, data):
        Pipeline.parse(recipe).fit(data).save(tmp_path / "saved")
        load = arfftools.load_model if recipe.endswith(("j48", "nb")) else arfftools.load_filter
        return load(tmp_path / "saved")

    return store


@pytest.fixture
def new_rows(saved):
    return lambda text, trained: read_new_rows(saved(text, "new.csv"), trained).collect()


@pytest.fixture
def predicted(saved, tmp_path):
    """The cells that `predict` writes for a text."""

    def predict(model, text, **options):
        rows = read_new_rows(saved(text, "new.csv"), model.input_schema_)
        write_model_predictions(model, rows, tmp_path / "out.csv", **options)
        return list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))

    return predict


def test_the_options_last_through_a_pipe_and_a_saved_model(cli, saved):
    saved("x;c\n" + "1,5;a\n" * 3 + "9,5;b\n" * 5 + "-999;b\nlost;b\n", "old.csv")
    saved("x\n-999\nlost\n1,25\n".replace("\n", ";n\n"), "new.csv")
    done = cli.shell(
        "arfftools convert old.csv --decimal-comma --missing -999 --missing lost"
        " | arfftools train -o m.model && arfftools predict new.csv --model m.model --id x"
    )
    assert [row[-2] for row in csv.reader(done.stdout.splitlines())][1:] == ["b", "b", "a"]
    assert "'x' was a predictor in training" in done.stderr


@pytest.mark.parametrize("name", ["old.arff", "old.parquet"])
def test_new_rows_take_the_codes_and_formats(saved, new_rows, name):
    path = saved("x;day;land;c\n1.200,5;02.01.1970;NA;a\n-9;-9;ZA;b\n", "old.csv")
    options = {"decimal_comma": True, "thousands": ".", "missing": ["-9"], "keep_na": True}
    trained = arfftools.read(
        saved(read_csv(path, date_format="dd.MM.yyyy", **options), name)
    ).schema
    rows = new_rows("x;day;land\n2.000;03.01.1970;NA\n-9,0;-9;ZA\n", trained).to_rows()
    assert rows == [[2000, 2 * 86_400_000, "NA"], [None, None, "ZA"]]
    assert new_rows("x,land\n2.5,NA\n-9,ZA\n", trained).column("x") == [2.5, None]
    again = read_csv(
        saved("x;c\n-9;a\n-8;a\n0,5;a\n", "more.csv"),
        like=Schema("r", trained.attributes[::3], provenance=trained.provenance),
        missing=["-8"],
    )
    assert again.column("x") == [None, None, 0.5]


def test_a_code_in_data_with_types_is_missing_too(saved, stored):
    step = stored("impute", read_csv(saved("x,c\n2,a\n4,b\n-9,a\n", "old.csv"), missing=["-9"]))
    new = read_csv(saved("x,c\n-9,a\n5,a\n", "new.csv"))
    for rows in (new, new.to_sparse()):
        assert step.transform(rows).column("x") == [3, 5]


@pytest.mark.parametrize(("recipe", "name"), [("normalize", "x"), ("onehot", "k=q")])
def test_a_zero_that_a_filter_made_is_no_code(saved, new_rows, recipe, name):
    data = read_csv(saved("x,k,c\n1,p,a\n0,q,b\n3,r,a\n", "old.csv"), missing=["0"])
    filtered = Pipeline.parse(recipe).fit_transform(data)
    assert new_rows(f"{name},c\n0,a\n", filtered.schema).column(name) == [0]


@pytest.mark.parametrize(
    "comment",
    [
        "ranges: 5",
        'ranges: {"x":[1],"y":[0,1]}',
        "read with: [",
        'read with: {"thousands":4}',
        "missing numbers: {}",
        "empty columns: [[]]",
    ],
)
def test_a_damaged_comment_is_only_a_comment(saved, new_rows, comment):
    text = (
        f"% arfftools {comment}\n@relation r\n@attribute x real\n@attribute c {{a}}\n@data\n1,a\n"
    )
    model = Pipeline.parse("j48").fit(arfftools.read(saved(text)))
    assert model.predict(new_rows("x\n2\n", model.input_schema_)) == ["a"]


@pytest.mark.parametrize("recipe", ["j48", "normalize | j48", "remove --constant | pca | nb"])
def test_a_new_code_for_missing_is_refused(saved, stored, new_rows, recipe):
    model = stored(recipe, read_csv(saved(LEVELS, "old.csv")))
    with pytest.raises(arfftools.DataError, match="--missing -999"):
        model.predict(new_rows("x\n3\n4\n5\n-999\n", model.input_schema_))


@pytest.mark.parametrize("recipe", ["j48", "normalize | j48", "remove --constant | pca | nb"])
@pytest.mark.parametrize("cells", ["100 200 5", "3 4 5 1e6"])
def test_values_far_from_training_draw_one_warning(saved, stored, new_rows, recipe, cells):
    model = stored(recipe, read_csv(saved(LEVELS, "old.csv")))
    rows = new_rows("x\n" + "\n".join(cells.split()), model.input_schema_)
    with pytest.warns(DataWarning, match="'x' has values .* in training, 1 to 12") as caught:
        model.predict(rows)
    assert len(caught) == 1


def test_a_test_file_is_checked_as_a_models_rows_are(cli, saved):
    old = saved("y," + "1,".join(LEVELS.splitlines(keepends=True)), "old.csv")
    new = saved("c,x,y\na,100,1\nb,200,1\n", "new.csv")

    def said(recipe):
        return cli.ok("evaluate", old, "--test", new, "--recipe", recipe).stderr

    assert said("{normalize,pca} | nb").count("'x' has values such as 200, far outside") == 1
    assert "far outside" not in said("remove --attributes x | nb")


def test_ordinary_test_rows_draw_none(spam, stored):
    for data in (spam, arfftools.read(IONOSPHERE)):
        order = np.random.default_rng(1).permutation(len(data))
        model = stored("nb", data.take(order[::2]))
        with warnings.catch_warnings(action="error"):
            assert len(model.predict(data.take(order[1::2]))) == len(data) // 2


def test_a_column_that_was_empty_takes_anything(saved, stored, predicted):
    data = read_csv(saved(LEVELS.replace(",", ",,").replace("x,,", "x,note,"), "old.csv"))
    new = "x,note,c\n1,late,a\n9,007,b\n2,,a\n"
    declared = Dataset(Schema("r", data.schema.attributes), data.values, data.weights)
    for model in (stored("j48", data), stored("impute | j48", declared)):
        assert [row[2] for row in predicted(model, new)[1:]] == ["a", "b", "a"]
    united = Append(saved(new, "new.csv")).fit_transform(data)
    assert united.column("note")[-3:] == ["late", "007", None]


@pytest.mark.parametrize("old", ["7", "1.1", "A7"])
def test_ids_come_out_as_written(saved, stored, predicted, old):
    ids = ["1.1", "1.10", "3E2", "+5", "007", "12345678901234567890", "0.00001"]
    data = read_csv(saved(f"n,x,c\n{old},1,a\n", "old.csv"), id_attributes="n")
    model = stored("normalize | j48", data)
    for cell in ids:
        text = f"n,x,c\n8,1,a\n{cell},2,a\n"
        assert predicted(model, text)[2][1] == cell
        path = saved(text, "more.csv")
        for rows in (
            read_csv(path, id_attributes="1"),
            read_csv(path, like=data.schema),
            Append(path).fit_transform(data),
        ):
            assert saved(rows, "out.csv").read_text().endswith(f"8,1,a\n{cell},2,a\n")


def test_booleans_are_one_label_where_two_files_meet(saved, stored, predicted):
    data = read_csv(saved("m,c\n" + "True,false\nFalse,true\n" * 3, "old.csv"))
    model, text = stored("j48", data), "m,c\nTRUE,FALSE\nfalse,TRUE\n"
    alone = read_csv(saved(text, "alone.csv"))
    assert alone.to_rows() == [["TRUE", "FALSE"], ["false", "TRUE"]]
    assert model.predict(alone) == ["false", "true"]
    assert [row[1:3] for row in predicted(model, text)[1:]] == [["false"] * 2, ["true"] * 2]
    assert Append(saved(alone)).fit_transform(data).to_rows() == data.to_rows() + data.to_rows()[:2]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("08:30", 30_600),
        ("12:00:01 AM", 1),
        ("1:05 pm", 47_100),
        ("36:00:00.5", 129_600.5),
        ("-0:01:30", -90),
        ('"2 days, 0:00:01"', 172_801),
        ("-1 days +23:00:00", -3600),
    ],
)
def test_a_time_is_a_number_of_seconds(saved, new_rows, cell, number):
    data = read_csv(saved(f"t,c\n{cell},a\nNA,b\n", "old.csv"))
    assert data.column("t") == [number, None]
    assert new_rows(f"t,c\n{cell},a\n", data.schema).column("t") == [number]


@pytest.mark.parametrize("first", ["1970-01-02", "1970-01-02 00:00:00"])
def test_dates_unite_with_times(saved, first):
    data = read_csv(saved(f"d,c\n{first},a\n", "old.csv"))
    more = saved("d,c\n1970-01-01T00:00:01,a\n1970-01-03,a\n", "new.csv")
    united = arfftools.read(saved(Append(more).fit_transform(data)))
    assert united.column("d") == [86_400_000, 1000, 2 * 86_400_000]


def test_the_advised_command_reads_new_dates(cli, saved):
    old = read_csv(saved("d,c\n" + "2022-03-01,a\n2022-03-20,b\n" * 3, "old.csv"))
    Pipeline.parse("j48").fit(old).save(cli.folder / "m.model")
    saved("d\n3/1/2022\n3/25/2022\n", "new.csv")
    message = cli.fails("predict", "new.csv", "--model", "m.model")
    assert "--missing" not in message
    converted = cli.ok(*words_of(message.split("`")[1])[1:]).stdout
    assert cli.ok("predict", "--model", "m.model", stdin=converted).stdout.endswith("2,b,1.0\n")


def test_an_absent_indicator_is_not_called_a_misspelling(saved):
    old, new = (read_csv(saved(f"c={label},y\n1,p\n", "t.csv")) for label in "ba")
    with pytest.raises(DataError, match="'c=b' of the training data is absent here; fit on"):
        Pipeline.parse("j48").fit(old).predict(new)


def test_predictions_keep_their_digits_and_repeat_no_name(saved, stored, predicted):
    text = "row,id_row,p_a," + LEVELS.replace("\n", "\n1,2,3,")[: -len("1,2,3,")]
    data = read_csv(saved(text, "old.csv"), id_attributes="1-3")
    model = stored("nb", data)
    header, *rows = predicted(model, text, probabilities=True)
    assert header[:4] == ["row", "id_id_row", "id_row", "id_p_a"]
    assert [list(map(float, row[-2:])) for row in rows] == model.predict_proba(data).tolist()


def test_rows_without_names_are_read_as_training_rows_without_names_were(saved, new_rows):
    text = "1.5,p,a\n2.5,q,b\n3.5,p,a\n"
    assert len(new_rows(text, read_csv(saved(text, "old.csv")).schema)) == 3
    with pytest.raises(DataError, match="--no-header"):
        new_rows(text, read_csv(saved(f"x,k,c\n{text}", "old.csv")).schema)


def test_the_note_on_extra_columns_holds_when_they_are_kept(saved, caplog):
    model = Pipeline.parse("nb").fit(read_csv(saved(LEVELS, "old.csv")))
    new = read_new_rows(saved("x,nurse\n3,Jo\n", "new.csv"), model.input_schema_).collect()
    with caplog.at_level("INFO", "arfftools"):
        assert add_predictions(model, new).column("nurse") == ["Jo"]
    assert "made no use of what the training data lacks: 'nurse'" in caplog.text

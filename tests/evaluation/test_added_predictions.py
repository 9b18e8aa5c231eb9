import numpy as np
import pytest
from support import weka as real_weka
from support.filters import mixed
from support.twins import filtered, source_data

import arfftools
from arfftools import Pipeline, Stream, add_predictions


@pytest.mark.parametrize("source", ["iris", "labor", 0, 1, 2])
def test_columns_are_wekas(weka, saved, source):
    data = source_data(source)
    options = "-W weka.classifiers.bayes.NaiveBayes -classification -distribution"
    theirs = filtered(weka, "supervised.attribute.AddClassification", options, saved(data))
    ours = add_predictions(arfftools.NaiveBayes().fit(data), data, probabilities=True)
    assert ours.is_sparse == data.is_sparse
    values = np.delete(ours.to_dense().values, ours.schema.positions["probability"], axis=1)
    np.testing.assert_allclose(values, real_weka.values(theirs), atol=1e-9)


@pytest.mark.parametrize("recipe", ["vectorize | nb", "nb"])
def test_rows_stay_with_their_predictions_however_blocks_are_cut(recipe):
    data = mixed()
    model = Pipeline(recipe).fit(data)
    pipe = Stream(data.schema, (data.take(slice(at, at + 5)) for at in range(0, 24, 5)))
    labelled = add_predictions(model, pipe).collect()
    assert [row[:-2] for row in labelled.to_rows()] == data.to_rows()
    assert labelled.weights.tolist() == data.weights.tolist()
    assert labelled.column("predicted") == model.predict(data)
    assert labelled.column("probability") == pytest.approx(model.predict_proba(data).max(axis=1))


def test_the_first_rows_come_before_the_input_ends():
    data = source_data("iris")
    blocks = iter([data] * 50)
    next(iter(add_predictions(Pipeline("standardize | nb").fit(data), Stream(data.schema, blocks))))
    assert len(list(blocks)) > 45


def test_amounts_formats_and_a_name_that_is_taken(cli, saved):
    saved("x,predicted,y\n1,5,2.5\n2,5,4.5\n3,5,6.5\n4,5,8.5\n", "line.csv")
    cli.ok("train", "line.csv", "--recipe", "linear", "-o", "model")
    command = ["predict", "line.csv", "--model", "model"]
    lines = cli.ok(*command, "--all-columns", "--decimals", 3).stdout.splitlines()
    assert lines[:2] == ["x,predicted,y,predicted_", "1,5,2.5,2.5"]
    cli.ok(*command, "--all-columns", "-o", "out.parquet")
    predicted = arfftools.read(cli.folder / "out.parquet").column("predicted_")
    assert predicted == pytest.approx([2.5, 4.5, 6.5, 8.5])
    assert "--all-columns" in cli.fails(*command, "-o", "out.arff", status=2)


def test_one_text_is_one_row(cli, saved):
    header = "@relation r\n@attribute message string\n@attribute kind {food,work}\n@data\n"
    saved(header + "'soup and bread',food\n'a long meeting',work\n", "table.txt")
    saved("Notes,\r\nof the meeting", "note.txt")
    cli.ok("train", "table.txt", "--recipe", "vectorize | nbm", "-o", "model")

    def lines(*arguments, stdin=""):
        return cli.ok("predict", "--model", "model", *arguments, stdin=stdin).stdout.splitlines()

    assert [line.split(",")[:3] for line in lines("note.txt")] == [
        ["row", "file", "predicted"],
        ["1", "note.txt", "work"],
    ]
    assert lines("--from", "text", stdin="more soup")[1].split(",")[2] == "food"
    assert len(lines("table.txt")) == 3  # ARFF under this extension is still a table


def test_millions_of_columns_are_refused_at_once(saved):
    data = arfftools.read(saved("1 1:1 1500000:2\n0 2:1\n", "wide.libsvm"))
    with pytest.raises(arfftools.DataError, match="past the limit of 1,000,000"):
        add_predictions(Pipeline("rp --dim 2 --matrix hashed | nb").fit(data), data)
    with pytest.raises(arfftools.DataError, match="past the limit of 1,000,000"):
        arfftools.cross_validate_rank(data, folds=2)

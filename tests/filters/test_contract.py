"""What holds for every filter. A new one gets these tests from its row in the table of steps."""

import copy
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.datasets import assert_close, assert_same, plain_rows
from support.filters import CASES, COLUMN_FILTERS, ROW_FILTERS, mixed, save_table_to_join
from support.places import RECORDED

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Schema
from arfftools.formats.arff.reader import open_arff


@pytest.fixture(params=[*COLUMN_FILTERS, "shuffle"])
def step(request, tmp_path, monkeypatch):
    """One whose `transform` does to new rows what it did to the training rows."""
    monkeypatch.chdir(tmp_path)
    save_table_to_join(tmp_path)
    return copy.deepcopy(CASES[request.param].step)


@pytest.fixture(params=CASES)
def any_step(request, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(mixed(), "more.arff")
    save_table_to_join(tmp_path)
    return copy.deepcopy(CASES[request.param].step)


@pytest.mark.parametrize("any_step", ROW_FILTERS, indirect=True)
def test_a_row_filter_keeps_the_header_and_lets_new_rows_pass(any_step, tmp_path):
    data, pipeline = mixed(), arfftools.Pipeline([any_step])
    result = pipeline.fit_transform(data)
    assert result.schema == data.schema
    assert result.to_rows() != data.to_rows()
    assert [entry.name for entry in result.schema.provenance.history] == [any_step.name]
    pipeline.save("saved.filter")
    (tmp_path / "more.arff").unlink()
    assert_same(pipeline.transform(data), data)
    assert str(arfftools.load_filter("saved.filter")) == str(any_step)


def test_a_public_filter_lists_its_fitted_attributes(any_step):
    if type(any_step).__name__ in arfftools.__all__:
        listing = type(any_step).__doc__.partition("Attributes:")[2]
        assert [name for name in any_step._learned if name not in listing] == []


def test_what_was_learned_is_one_plain_table(any_step):
    table = any_step.fit(mixed()).describe()
    assert bool(table) >= bool(any_step._learned)
    assert len({tuple(row) for row in table}) <= 1
    assert json.loads(json.dumps(table, allow_nan=False)) == table
    any_step.save("saved.filter")
    assert arfftools.load_filter("saved.filter").describe() == table


def test_transform_needs_fit(any_step):
    with pytest.raises(OptionError, match="not fitted"):
        any_step.transform(mixed())


def test_the_class_weights_and_comments_come_through(step):
    data = mixed()
    result = step.fit_transform(data)
    assert result.schema.class_attribute == data.schema.class_attribute
    pairs = [zip(map(str, d.column("class")), d.weights, strict=True) for d in (data, result)]
    assert sorted(pairs[0]) == sorted(pairs[1])
    assert data.schema.comments[0] in result.schema.comments


@pytest.mark.parametrize("block_bytes", [1, 200])
def test_blocks_and_sparsity_change_nothing(any_step, saved, block_bytes):
    expected = any_step.fit_transform(mixed())
    for data in (mixed(), mixed().to_sparse()):
        stream = open_arff(saved(data), class_attribute="class", block_bytes=block_bytes)
        assert_close(any_step.fit_transform(stream).collect(), expected)


def test_transform_changes_nothing_in_the_filter(step):
    before = step.fit_transform(mixed())
    step.transform(mixed().take(slice(3)))
    assert_same(step.transform(mixed()), before)


def test_a_later_fit_does_not_reach_a_stream_already_given(step, saved):
    expected = step.fit_transform(mixed())
    stream = step.transform(arfftools.read_stream(saved(mixed())))
    step.fit(mixed().take(slice(10, None)))
    assert_close(stream.collect(), expected)


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_few_rows_give_data_or_our_error(step, rows):
    try:
        result = step.fit_transform(mixed().take(slice(rows)))
    except DataError as error:
        cause = str(error)
    else:
        assert len(result) == rows
        return
    assert any(
        words in cause for words in ("two rows", "no word", "no row has a class", "needs a row")
    )


def test_a_saved_filter_gives_the_same(step, tmp_path):
    expected = step.fit_transform(mixed())
    step.save(tmp_path / "saved.filter")
    result = arfftools.load_filter(tmp_path / "saved.filter").transform(mixed())
    assert_same(result, expected)
    assert result.schema.fingerprint == expected.schema.fingerprint


@pytest.mark.parametrize("path", sorted(RECORDED.glob("*/*.filter")), ids=lambda p: p.stem)
def test_recorded_filters_open_for_good(path):
    result = arfftools.load_filter(path).transform(arfftools.read(path.with_name("input.arff")))
    expected = arfftools.read(path.with_suffix(".arff"))
    assert_close(result, expected)
    assert result.schema.fingerprint == expected.schema.fingerprint
    json.dumps(arfftools.load_filter(path).describe(), allow_nan=False)


def test_order_of_attributes_and_labels_does_not_matter(step):
    data = mixed()
    turned = [replace(a, labels=a.labels[::-1]) for a in data.schema.attributes[::-1]]
    other = Dataset.from_rows(
        Schema("new", turned), [r[::-1] for r in data.to_rows()], data.weights
    )
    assert_close(step.fit(data).transform(other), step.transform(data))


def test_rows_may_come_without_a_class(step):
    data = mixed()
    expected = step.fit_transform(data)
    result = step.transform(arfftools.Remove("class").fit_transform(data))
    assert set(result.column("class")) == {None}
    for name in set(result.schema.names) - {"class"}:
        assert result.column(name) == expected.column(name)


@pytest.mark.parametrize(
    ("old", "new", "cell", "cause"),
    [
        ("x", Attribute("why"), 1, "'x' of the training data is absent"),
        ("x", Attribute("x", "string"), "one", "'x' is string here"),
        ("class", Attribute.nominal("class", ["maybe"]), "maybe", "has the label 'maybe'"),
    ],
)
def test_a_real_mismatch_names_the_attribute(step, old, new, cell, cause):
    data = mixed()
    index, row = data.schema.positions[old], plain_rows(data)[0]
    row[index] = cell
    with pytest.raises(DataError, match=cause):
        step.fit(data).transform(
            Dataset.from_rows(data.schema.with_attributes({index: new}), [row])
        )


def test_an_unseen_label_is_missing_and_other_columns_are_left_out(step):
    if step.name == "string":
        pytest.skip("its job is to take any text")
    data = mixed()
    hue, rows = data.schema.positions["hue"], plain_rows(data)
    schema = data.schema.with_attributes({hue: Attribute("hue", "string")})
    schema = replace(schema, attributes=(*schema.attributes, Attribute("extra")))
    odd, plain = ([[*row[:hue], cell, *row[hue + 1 :]] for row in rows] for cell in ("teal", None))
    with pytest.warns(arfftools.DataWarning, match="24 values taken as missing.*'teal'") as said:
        result = step.fit(data).transform(Dataset.from_rows(schema, [[*r, 1] for r in odd]))
    assert sum("teal" in str(warning.message) for warning in said) == 1
    assert_same(result, step.transform(Dataset.from_rows(data.schema, plain)))


def test_its_text_round_trips(any_step):
    (parsed,) = arfftools.Pipeline.parse(str(any_step)).steps
    assert str(parsed) == str(any_step)
    assert_same(parsed.fit_transform(mixed()), any_step.fit_transform(mixed()))


@pytest.mark.parametrize("name", ["rp", "pca", "kpca"])
def test_text_and_dates_ride_through_projections_and_take_no_draw(name):
    data, step = mixed(), copy.deepcopy(CASES[name].step)
    result = step.fit_transform(data)
    assert result.schema.names[:2] == ("day", "text")
    assert result.schema.names[-1] == "class"
    assert [result.column(n) for n in ("day", "text")] == [data.column(n) for n in ("day", "text")]
    bare = step.fit_transform(arfftools.Remove("day,text").fit_transform(data))
    np.testing.assert_allclose(result.values[:, 2:], bare.values)


@pytest.mark.parametrize("name", ["rp", "pca", "kpca", "standardize", "normalize"])
@pytest.mark.parametrize(
    ("value", "cause"), [(np.inf, "'x' holds infinity"), (1.7e308, "overflows")]
)
def test_infinity_gets_a_message(name, value, cause):
    data = mixed()
    values = data.values.copy()
    values[:2, data.schema.positions["x"]] = [value, -value]
    with pytest.raises(DataError, match=cause):
        copy.deepcopy(CASES[name].step).fit_transform(replace(data, values=values))


@pytest.mark.parametrize(
    "recipe", ["discretize", "impute", "onehot", "nominal", "prune --min 1", "relabel --map *=any"]
)
def test_a_range_leaves_the_ids_as_they_are(recipe):
    ids = ["day", "hue", "y"]
    data = mixed().with_ids(ids)
    if recipe == "onehot":
        data = arfftools.Nominal("count").fit_transform(data)
    result = arfftools.Pipeline(f"{recipe} --attributes first-last").fit_transform(data)
    assert result.schema != data.schema or result.to_rows() != data.to_rows()
    for name in ids:
        assert result.column(name) == data.column(name)
        before, after = (d.schema.attributes[d.schema.positions[name]] for d in (data, result))
        assert (after, after.mark) == (before, "id")


def test_vectorize_skips_the_class_and_ids_of_a_range():
    data = mixed().with_ids("hue")
    assert arfftools.Vectorize(attributes="first-last").fit(data).columns_ == [4]
    with pytest.raises(OptionError, match="'hue' is the class or an id"):
        arfftools.Vectorize(attributes="hue").fit(data)


def test_a_fitted_step_pickles(any_step):
    copied = pickle.loads(pickle.dumps(any_step.fit(mixed())))
    assert_same(copied.transform(mixed()), any_step.transform(mixed()))


def test_no_step_in_a_recipe_moves_drops_or_repeats_a_test_row(any_step, cli, saved):
    data = mixed()
    saved(data.take(slice(None, 12, -1)), "more.arff")
    options = [
        "--folds",
        "2",
        "--id",
        "day",
        "--predictions",
        "out.csv",
        "--allow",
        "leak,far,lost-weights",
    ]
    cli.ok("evaluate", saved(data), "--class", "class", "--recipe", f"{any_step} | zeror", *options)
    predictions = arfftools.read(cli.folder / "out.csv", class_attribute=None)
    tested = sorted(zip(predictions.column("row"), predictions.column("actual"), strict=True))
    labelled = [(row, label) for row, label in enumerate(data.column("class"), 1) if label]
    assert [pair for pair in tested if pair[1]] == labelled


def test_a_saved_recipe_opens_no_file_that_it_names(cli, saved, tmp_path):
    saved(mixed(), "more.arff")
    save_table_to_join(tmp_path)
    (tmp_path / "stop.txt").write_text("of\n")
    recipe = (
        "append more.arff | join counts.csv --on count | relabel --map red=stop.txt "
        "--attributes hue | vectorize --stop-words stop.txt | nb"
    )
    cli.ok("train", saved(mixed()), "--class", "class", "--recipe", recipe, "-o", "model")
    program = (
        "import sys, arfftools\n"
        "sys.addaudithook(lambda event, details: event == 'open' and print(details[0]))\n"
        "model = arfftools.load_model('model')\n"
        "model.describe(), str(model), model.predict(arfftools.read('data.arff'))\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    opened = {line for line in done.stdout.splitlines() if line.endswith((".arff", ".csv", ".txt"))}
    assert {line.rpartition("/")[2] for line in opened} & {
        "more.arff",
        "counts.csv",
        "stop.txt",
        "data.arff",
    } == {"data.arff"}


@pytest.mark.parametrize(
    "recipe",
    [
        "relabel --map red=secret --attributes hue",
        "relabel --merge-rare 99 --into secret",
        "rename --map text=other --map x=31415",
        "derive x=x+31415",
        "impute --value secret",
        "rows --where text!=secret",
        "rows --if x<31415",
        "remove --matching 'x|secret'",
        "vectorize --stop-words secret,of",
    ],
)
def test_history_holds_none_of_the_users_values(recipe):
    (entry,) = arfftools.Pipeline(recipe).fit_transform(mixed()).schema.provenance.history
    assert "…" in entry.text
    assert "secret" not in entry.text
    assert "31415" not in entry.text


@pytest.mark.parametrize("attributes", ["hue=red,x", ["hue=red", "x"]])
def test_history_holds_no_label_from_the_name_of_a_column(attributes):
    data = arfftools.Pipeline(["onehot", arfftools.Remove(attributes)]).fit_transform(mixed())
    assert data.schema.provenance.history[-1].text == "remove --attributes …"


@pytest.mark.parametrize("step", COLUMN_FILTERS, indirect=True)
@pytest.mark.parametrize("name", ["hue", "x", "text", "count", "day"])
def test_an_unused_input_reaches_no_other_output(step, name):
    data = mixed()
    expected = step.fit_transform(data)
    if name not in step.unused_input({name}):
        return
    column, rows = data.schema.positions[name], plain_rows(data)
    blanked = [[*row[:column], None, *row[column + 1 :]] for row in rows]
    result = step.transform(Dataset.from_rows(data.schema, blanked, data.weights))
    for other in set(expected.schema.names) - {name}:
        assert result.column(other) == expected.column(other)


@pytest.mark.parametrize(
    ("recipe", "unused_output", "unused_input"),
    [
        ("remove --attributes hue", {"y"}, {"hue", "y"}),
        ("derive z=2*x", {"x", "hue"}, {"hue"}),
        ("rename --map hue=x --map x=hue", {"x"}, {"hue"}),
        ("pca --dim 2", {"text", "PC1"}, {"text"}),
    ],
)
def test_what_is_only_passed_on_is_unused_if_its_output_is(recipe, unused_output, unused_input):
    (step,) = arfftools.Pipeline(recipe).steps
    assert step.fit(mixed()).unused_input(unused_output) == unused_input

"""The further options of the column filters, beside Weka's where it has them."""

import numpy as np
import pytest
from support import weka as real_weka
from support.filters import mixed
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import DataWarning, OptionError


def run(recipe, data):
    return arfftools.Pipeline(recipe).fit_transform(data)


@pytest.mark.filterwarnings("ignore:no attribute's whole name")
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("recipe", "name", "options"),
    [
        ("remove --type nominal", "RemoveType", "-T nominal"),
        ("remove --type nominal,date,string", "RemoveType", "-T numeric -V"),
        ("remove --matching '.*[1hs]'", "RemoveByName", "-E .*[1hs]"),
        ("remove --useless --max-distinct 7%", "RemoveUseless", "-M 7"),
        ("remove --useless --max-distinct 25%", "RemoveUseless", "-M 25"),
        ("normalize --min -1 --max 1", "Normalize", "-S 2 -T -1"),
        ("normalize --max 100", "Normalize", "-S 100"),
        ("standardize --center-only", "Center", ""),
    ],
)
def test_values_are_wekas(weka, saved, source, recipe, name, options):
    data = source_data(source)
    theirs = filtered(weka, f"unsupervised.attribute.{name}", options, saved(data.to_dense()))
    assert_as_weka(run(recipe, data), theirs)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("remove --type text", "takes numeric, nominal"),
        ("remove --matching *_id", "is any text"),
        ("remove --max-missing 0.3", "could mean 30%"),
        ("normalize --min 1", "no usable range"),
        ("normalize --max nan", "finite"),
        ("impute --value none --attributes x", "is no number"),
        ("impute --value 3 --attributes day", "does not suit the date"),
        ("impute --value ?", "missing again"),
        ("impute --value 0 --method median", "not both"),
        ("relabel --merge-rare 2 --map a=b", "one at a time"),
        ("relabel --map a=b --into c", "needs --merge-rare"),
        ("relabel --merge-rare 2 --attributes class", "besides the class"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, mixed())


def test_remove_by_the_share_of_gaps():
    data = mixed().take(slice(4))  # one day in four is missing
    assert "day" in run("remove --max-missing 25%", data).schema.names
    assert run("remove --max-missing 24%", data).schema.names == data.schema.names[1:]
    with pytest.warns(DataWarning, match="no attribute's whole name"):
        run("remove --matching da*", data)


def test_a_model_refuses_rows_scaled_to_another_range():
    data = source_data("iris")
    model = arfftools.Pipeline("nb").fit(run("normalize", data))
    with pytest.raises(arfftools.DataError):
        model.predict(run("normalize --min -1", data))


@pytest.mark.parametrize("label", ["v1", "unknown"])
@pytest.mark.parametrize("source", SOURCES)
def test_constants_are_wekas(weka, saved, source, label):
    data, name = source_data(source), "unsupervised.attribute.ReplaceMissingWithUserConstant"
    if label == "v1" and any(len(a.labels) == 1 for a in data.schema.attributes):
        label = "v0"  # Weka fails if only some of the attributes have the label
    theirs = filtered(weka, name, f"-R -2.5 -N {label}", saved(data.to_dense()))
    ours = run(f"impute --value -2.5 | impute --value {label}", data)
    assert_as_weka(ours, theirs)
    assert ours.to_rows() == real_weka.rows(theirs)


def test_a_constant_fills_strings_and_named_dates(cli, saved):
    recipe = "impute --value 'not known' | impute --value 1970-01-02T00:00:00 --attributes day"
    cli.ok("run", saved(mixed()), "--recipe", recipe, "-o", "out.arff")
    filled = arfftools.read(cli.folder / "out.arff")
    assert filled.column("text") == [cell or "not known" for cell in mixed().column("text")]
    assert (filled.column("day")[3], filled.column("x")[4]) == (86_400_000, None)


@pytest.mark.parametrize("source", SOURCES)
def test_the_median_counts_weights_as_repeats(source):
    data = source_data(source)
    fills = arfftools.Impute(method="median").fit(data).fill_
    expected = arfftools.Impute().fit(data).fill_
    repeated = data.to_dense().values.repeat((4 * data.weights).astype(int), axis=0)
    for column, attribute in enumerate(data.schema.attributes):
        if attribute.kind == "numeric" and not np.isnan(repeated[:, column]).all():
            expected[column] = np.nanmedian(repeated[:, column])
    np.testing.assert_allclose(fills, expected)


@pytest.mark.parametrize("least", [1, 6])
@pytest.mark.parametrize("source", SOURCES)
def test_rare_labels_merge_as_in_weka(weka, saved, source, least):
    data, name = source_data(source), "unsupervised.attribute.MergeInfrequentNominalValues"
    theirs = filtered(weka, name, f"-N {least} -R first-last", saved(data.to_dense()))
    ours = run(f"relabel --merge-rare {least}", data)
    assert ours.to_rows() == real_weka.rows(theirs)
    np.testing.assert_array_equal(ours.to_dense().values, real_weka.values(theirs))


@pytest.mark.parametrize("source", SOURCES)
def test_bin_numbers_are_wekas(weka, saved, source):
    data = source_data(source)
    theirs = filtered(weka, "unsupervised.attribute.Discretize", "-Y -B 4", saved(data.to_dense()))
    unquoted = [[cell and cell.strip("'") for cell in row] for row in real_weka.rows(theirs)]
    assert run("discretize --bins 4 --labels numbers", data).to_rows() == unquoted


def test_a_dates_bins_as_dates(saved):
    header = "@relation r\n@attribute day date yyyy-MM-dd\n@attribute c {a}\n@data\n"
    data = arfftools.read(saved(header + "2020-01-01,a\n2020-01-03,a\n2020-01-04,a\n2020-01-09,a"))
    first, second = "(-inf to 2020-01-03]", "(2020-01-03 to 2020-01-06]"
    binned = run("discretize --bins 3 --labels dates", data)
    assert binned.column("day") == [first, first, second, "(2020-01-06 to inf)"]
    finer = run("discretize --bins 16 --labels dates", data)
    assert finer.column("day")[0] == "(-inf to 2020-01-01T12:00:00.000]"


@pytest.mark.filterwarnings("ignore:no attribute scores above")
@pytest.mark.parametrize("threshold", [0, 0.1])
@pytest.mark.parametrize("source", SOURCES)
def test_select_above_a_threshold_as_in_weka(weka, saved, source, threshold):
    data, package = source_data(source, weighted=False, labelled=True), "weka.attributeSelection"
    options = f'-E {package}.InfoGainAttributeEval -S "{package}.Ranker -T {threshold}"'
    theirs = filtered(weka, "supervised.attribute.AttributeSelection", options, saved(data))
    assert_as_weka(run(f"select --threshold {threshold}", data), theirs)


def test_a_threshold_that_nothing_passes():
    with pytest.warns(DataWarning, match="the best has 1.418"):
        assert run("select --threshold 2", source_data("iris")).schema.names == ("class",)


def test_braces_in_a_pattern_count_repeats():
    assert "zero" not in run("remove --matching z.{2,3}", mixed()).schema.names

"""The further options of the column filters, beside Weka's where it has them."""

import pytest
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

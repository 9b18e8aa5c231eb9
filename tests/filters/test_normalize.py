import pytest
from support.filters import mixed, run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import OptionError


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("recipe", "name", "options"),
    [
        ("normalize --min -1 --max 1", "Normalize", "-S 2 -T -1"),
        ("normalize --max 100", "Normalize", "-S 100"),
    ],
)
def test_options_give_wekas_values(weka, saved, source, recipe, name, options):
    data = source_data(source)
    theirs = filtered(weka, f"unsupervised.attribute.{name}", options, saved(data.to_dense()))
    assert_as_weka(run(recipe, data), theirs)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("normalize --min 1", "no usable range"),
        ("normalize --max nan", "finite"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, mixed())


def test_a_model_refuses_rows_scaled_to_another_range():
    data = source_data("iris")
    model = arfftools.Pipeline("nb").fit(run("normalize", data))
    with pytest.raises(arfftools.DataError):
        model.predict(run("normalize --min -1", data))


@pytest.mark.parametrize(("low", "high", "constant"), [(-1, 1, 0), (1, 5, 1), (-3, -2, -2)])
def test_a_constant_stays_within_the_range(low, high, constant):
    data = arfftools.Dataset.from_arrays([[7, 1], [7, 2]])
    result = arfftools.Normalize(low, high).fit_transform(data)
    assert result.to_rows() == [[constant, low], [constant, high]]

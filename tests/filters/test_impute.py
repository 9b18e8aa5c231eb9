import numpy as np
import pytest
from support import weka as real_weka
from support.filters import mixed, run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import Impute, OptionError, read


@pytest.mark.parametrize("source", SOURCES)
def test_values_are_wekas(weka, saved, source):
    data = source_data(source)
    theirs = filtered(weka, "unsupervised.attribute.ReplaceMissingValues", "", saved(data))
    assert_as_weka(Impute().fit_transform(data), theirs)


def test_the_class_text_ids_and_unnamed_attributes_keep_their_gaps():
    def with_gaps(data):
        return {name for name in data.schema.names if None in data.column(name)}

    data = mixed().with_ids("count")
    assert with_gaps(Impute().fit_transform(data)) == {"class", "text", "count"}
    assert with_gaps(data) - with_gaps(Impute("count,class").fit_transform(data)) == {"count"}


@pytest.mark.parametrize(
    ("pattern", "dates", "mean"),
    [
        ("yyyy-MM-dd", "2020-01-01 2020-01-04", "2020-01-02"),
        ("MM/yyyy", "01/1960 06/1960", "03/1960"),
        ("HH:mm", "10:00 10:05", "10:02"),
    ],
)
def test_a_mean_date_fits_its_pattern(saved, pattern, dates, mean):
    lines = ["@relation r", f"@attribute day date {pattern}", "@data", *dates.split(), "?"]
    result = Impute().fit_transform(read(saved("\n".join(lines)), class_attribute=None))
    assert saved(result).read_text().split()[-1] == mean


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("impute --value none --attributes x", "is no number"),
        ("impute --value 3 --attributes day", "does not suit the date"),
        ("impute --value ?", "missing again"),
        ("impute --value 0 --method median", "not both"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, mixed())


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

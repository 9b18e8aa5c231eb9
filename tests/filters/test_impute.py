import pytest
from support.filters import mixed
from support.twins import SOURCES, assert_as_weka, filtered, source_data

from arfftools import Impute, read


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

from collections import Counter

import pytest
from support.twins import SOURCES, assert_as_weka, filtered, source_data

from arfftools import DataError, OptionError, Sample


@pytest.mark.parametrize("source", SOURCES)
def test_rows_are_wekas(weka, saved, source):
    data = source_data(source, labelled=True)
    path = saved(data)
    for step, name, options in [
        (Sample("29%"), "unsupervised", "-Z 29 -no-replacement"),
        (Sample(seed=5), "unsupervised", "-S 5 -no-replacement"),
        (Sample("150%", replace=True), "unsupervised", "-Z 150"),
        (Sample("58%", stratify=True), "supervised", "-Z 58 -no-replacement"),
        (Sample(replace=True, stratify=True, seed=7), "supervised", "-S 7"),
    ]:
        theirs = filtered(weka, f"{name}.instance.Resample", options, path)
        assert_as_weka(step.fit_transform(data), theirs)


def test_a_number_of_rows_is_met_exactly(spam):
    assert len(Sample(7).fit_transform(spam)) == 7
    classes = Sample(101, stratify=True).fit_transform(spam).column(spam.schema.names[-1])
    assert Counter(classes) == {"0": 61, "1": 40}


def test_refusals(spam):
    for size in (0.1, "0%", "-3", "ten", "101%"):
        with pytest.raises(OptionError, match="--size"):
            Sample(size).fit_transform(spam)
    with pytest.raises(DataError, match="--replace can draw more"):
        Sample(5000).fit_transform(spam)
    with pytest.raises(DataError, match="GB of memory"):
        Sample(10**11, replace=True).fit_transform(spam)

from collections import Counter

import numpy as np
import pytest
from support.filters import run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import DataError, Dataset, OptionError, Sample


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
    with pytest.raises(OptionError, match="from 0 to 1"):
        Sample(bias=50).fit_transform(spam)
    for size in (0.1, "0%", "-3", "ten", "101%"):
        with pytest.raises(OptionError, match="--size"):
            Sample(size).fit_transform(spam)
    with pytest.raises(DataError, match="--replace can draw more"):
        Sample(5000).fit_transform(spam)
    with pytest.raises(DataError, match="GB of memory"):
        Sample(10**11, replace=True).fit_transform(spam)


@pytest.mark.filterwarnings("ignore:a size of", "ignore:the bias")
@pytest.mark.parametrize("source", SOURCES)
def test_options_give_wekas_rows(weka, saved, source):
    data = source_data(source, labelled=True)
    path = saved(data)
    for recipe, name, options in [
        (
            "sample --size 30% --seed 0 --invert",
            "unsupervised.instance.Resample",
            "-S 0 -Z 30 -no-replacement -V",
        ),
        ("sample --size 150% --replace --bias 1", "supervised.instance.Resample", "-B 1 -Z 150"),
        (
            "sample --size 80% --bias 0.3",
            "supervised.instance.Resample",
            "-B 0.3 -Z 80 -no-replacement",
        ),
        (
            "sample --size 70% --bias 1 --invert",
            "supervised.instance.Resample",
            "-B 1 -Z 70 -no-replacement -V",
        ),
    ]:
        assert_as_weka(run(recipe, data), filtered(weka, name, options, path))


def test_a_biased_number_of_rows_and_the_rows_out_of_the_bag():
    data = Dataset.from_arrays(np.arange(40)[:, None], ["a"] * 30 + ["b"] * 10)
    assert run("sample --size 20 --bias 1", data).column("class") == ["a"] * 10 + ["b"] * 10
    with pytest.warns(arfftools.DataWarning, match="5 rows more than the small classes have"):
        assert len(run("sample --size 30 --bias 1", data)) == 25
    bag, rest = (run(f"sample --replace {flag}", data).column("x1") for flag in ("", "--invert"))
    assert rest == sorted(set(range(40)) - set(bag))

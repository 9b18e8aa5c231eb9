import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward, plain_rows
from support.filters import mixed, run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import (
    Attribute,
    Dataset,
    OptionError,
    Remove,
    Schema,
)
from arfftools.support.weka_mode import weka_mode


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
    ],
)
def test_options_give_wekas_values(weka, saved, source, recipe, name, options):
    data = source_data(source)
    theirs = filtered(weka, f"unsupervised.attribute.{name}", options, saved(data.to_dense()))
    with weka_mode():  # where a pattern may match nothing
        assert_as_weka(run(recipe, data), theirs)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("remove --type text", "takes numeric, nominal"),
        ("remove --matching *_id", "is any text"),
        ("remove --max-missing 0.3", "could mean 30%"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, mixed())


def test_remove_by_the_share_of_gaps():
    data = mixed().take(slice(4))  # one day in four is missing
    assert "day" in run("remove --max-missing 25%", data).schema.names
    assert run("remove --max-missing 24%", data).schema.names == data.schema.names[1:]


def test_braces_in_a_pattern_count_repeats():
    assert "zero" not in run("remove --matching z.{2,3}", mixed()).schema.names


def test_remove_spares_the_class():
    data = Dataset.from_arrays([[1, 1, 1], [2, 1, np.nan]], ["a", None])
    assert arfftools.Remove(with_missing=True).fit_transform(data).schema.names == (
        "x1",
        "x2",
        "class",
    )
    assert arfftools.Remove(constant=True).fit_transform(data).schema.names == ("x1", "class")


def names_of(theirs):
    return tuple(theirs.attribute(column).name() for column in range(theirs.numAttributes()))


@pytest.mark.parametrize("seed", range(25))
def test_useless_is_wekas(weka, saved, seed):
    data = awkward(seed)
    theirs = weka.filter("attribute.RemoveUseless", "", weka.load(saved(data)))
    ours = Remove(useless=True).fit_transform(data.to_sparse() if seed % 2 else data)
    assert ours.schema.names == names_of(theirs)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_useless_at_the_edge_of_99_percent(weka, saved, is_sparse):
    labels = [f"v{number}" for number in range(200)]
    schema = Schema("r", [Attribute.nominal(n, labels) for n in ("200", "199", "198", "gaps", "c")])
    columns = [np.arange(200.0) % count for count in (200, 199, 198, 200, 200)]
    columns[3][50:] = np.nan
    data = Dataset(schema, np.column_stack(columns), np.ones(200))
    theirs = weka.filter("attribute.RemoveUseless", "", weka.load(saved(data)))
    ours = Remove(useless=True).fit_transform(data.to_sparse() if is_sparse else data)
    assert ours.schema.names == names_of(theirs) == ("198", "c")


def test_keep_is_wekas_inverted_remove(weka):
    path = real.example("labor")
    theirs = weka.filter("attribute.Remove", "-V -R 2,5-7,last", weka.load(path))
    ours = Remove(keep="2,5-7").fit_transform(arfftools.read(path))
    assert (ours.schema.names, plain_rows(ours)) == (names_of(theirs), real.rows(theirs))


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("--keep y,x", "x class y zero"),
        ("--keep y --attributes zero", "class y"),
        ("--keep x,count --with-missing --useless", "class zero"),
    ],
)
def test_the_class_and_ids_go_only_by_name(options, left):
    result = arfftools.Pipeline.parse(f"remove {options}").fit_transform(mixed().with_ids("zero"))
    assert result.schema.names == tuple(left.split())


@pytest.mark.parametrize(
    ("option", "cause", "advised", "removed"),
    [
        ("--matching da*", "no attribute's whole name matches", "--matching da.*", "day"),
        ("--matching cl.*", "or an id, use --attributes class", "--attributes class", "class"),
        ("--type string", "or an id, use --attributes text", "--attributes text", "text"),
    ],
)
def test_a_choice_that_removes_nothing_is_refused(option, cause, advised, removed):
    data = mixed().with_ids("text")
    with pytest.raises(OptionError, match=cause):
        run(f"remove {option}", data)
    assert set(data.schema.names) - set(run(f"remove {advised}", data).schema.names) == {removed}

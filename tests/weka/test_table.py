"""The table against what Weka's classes say of themselves."""

import pytest
from support import weka as real_weka

from arfftools.weka.table.catalogue import CLASSES
from arfftools.weka.table.parsing import parse_scheme
from arfftools.weka.table.scheme import FlagUse
from arfftools.weka.table.words import join_words, split_words

ONLY_IN_OLD_WEKA = ("IB1", "ChiSquaredAttributeEval", "SMOTE")
# Weka lists these classes' options in the relation's name or the printed model.
LISTED = [row for row in CLASSES if row.family not in ("program", "loader", "saver", "output")]
# Weka takes these only beside another.
NEEDS = {
    ("Resample", "-V"): "-no-replacement",
    ("J48", "-N"): "-R",
    ("J48", "-Q"): "-R",
    ("Add", "-L"): "-T NOM",
    ("Add", "-T"): "-L a",
}


def made(row):
    return real_weka.version(old=row.short_name in ONLY_IN_OLD_WEKA).java(row.full_name)()


def other_value(flag):
    if flag.values:
        return next(str(value) for value in flag.values if value != flag.default)
    return {bool: "", int: "3", float: "0.125", str: "2"}[type(flag.default)]


@pytest.mark.parametrize("row", LISTED, ids=lambda row: row.name)
def test_options_are_listed_as_weka_lists_them(row):
    taken = [
        f for f in row.flags if not f.holds and (f.values or f.ours is not FlagUse.DEFAULT_ONLY)
    ]
    changes = [
        f"{NEEDS.get((row.short_name, f.name), '')} {f.name} {other_value(f)}" for f in taken
    ]
    for change in ["", *changes]:
        if row.short_name == "CostSensitiveClassifier":  # without, it lists the current folder
            change = "-cost-matrix [2] " + change.replace("-cost-matrix 2", "")
        theirs = made(row)
        if row.short_name in ONLY_IN_OLD_WEKA and "capab" in change:
            continue
        if "-serialized" in change:  # Weka looks for the file
            continue
        listed = []
        if hasattr(theirs, "setOptions"):
            theirs.setOptions(change.split())
            listed = [word for word in theirs.getOptions() if word]
        ours = parse_scheme(f"{row.full_name} {change}").words()
        assert list(filter(None, ours)) == listed, change


@pytest.mark.parametrize(
    "row",
    [row for row in CLASSES if row.family in ("classifier", "filter")],
    ids=lambda row: row.name,
)
def test_seeds_and_weights_are_declared_as_in_weka(row):
    weka = real_weka.version(old=row.short_name in ONLY_IN_OLD_WEKA)
    theirs = made(row)
    assert row.takes_weights == isinstance(theirs, weka.java("weka.core.WeightedInstancesHandler"))
    assert bool(row.seed_flag) == isinstance(theirs, weka.java("weka.core.Randomizable"))


@pytest.mark.parametrize(
    "words", [["-F", 'a -R "1, 2"'], ["-d", " \t\\'%"], ["it's", "a\\b", '5%"', "5%"]]
)
def test_words_are_joined_and_split_as_weka_does(weka, words):
    text = weka.java("weka.core.Utils").joinOptions(words)
    assert join_words(words) == text
    assert split_words(text) == list(weka.java("weka.core.Utils").splitOptions(text)) == words

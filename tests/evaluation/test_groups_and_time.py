"""Splits by group and by time, repeats, and the refusals that point to them."""

import logging
import warnings
from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold, RepeatedKFold, TimeSeriesSplit
from support import weka as real_weka
from support.datasets import dated_rows, patients
from support.places import IONOSPHERE, SPAM, words_of
from support.remarks import warnings_of

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Schema, StudySettings
from arfftools.scoring.splits import Splitter

KEYED = Schema("r", (Attribute("key"), Attribute("x"), Attribute.nominal("y", "abc")))
ROWS = st.lists(st.tuples(st.integers(0, 15), st.sampled_from("abc")), min_size=4, max_size=60)
KINDS = st.sampled_from([{"folds": 2}, {"folds": 5}, {"split": "67%"}, {"split": "95%"}])


def splits_of(rows, **options):
    """The keys on each side of each split, or None if there are too few keys."""
    data = Dataset.from_rows(KEYED, [[key, 0, label] for key, label in rows])
    splitter, keys = Splitter(**options), np.array([key for key, _ in rows])
    try:
        return [(keys[s.train], keys[s.test], s) for s in splitter.splits(splitter.prepared(data))]
    except DataError:
        needed = options.get("folds", 1) + ("time" in options or "split" in options)
        assert len(set(keys)) < needed or (options.get("split") == "95%" and len(rows) <= 10)
        return None


@given(ROWS, KINDS, st.integers(0, 99))
def test_no_group_is_on_both_sides(rows, kind, seed):
    found = splits_of(rows, group="key", seed=seed, **kind) or []
    for trained, tested, split in found:
        assert len(trained) and len(tested) and not set(trained) & set(tested)  # noqa: PT018
        assert sorted([*split.train, *split.test]) == list(range(len(rows)))
    if found and "folds" in kind:
        assert sorted(row for *_, split in found for row in split.test) == list(range(len(rows)))


@given(ROWS, KINDS)
def test_no_training_row_is_as_late_as_a_test_row(rows, kind):
    found = splits_of(rows, time="key", **kind)
    for trained, tested, _ in found or []:
        assert trained.max() < tested.min()
        assert len(trained) == sum(key < tested.min() for key, _ in rows)
    assert found is None or len(found) == kind.get("folds", 1)


@settings(max_examples=12)
@given(st.sampled_from(["group", "time"]), st.integers(0, 999))
def test_choose_splits_its_training_rows_the_same_way(role, seed):
    random, seen, tables = np.random.default_rng(seed), [], Splitter.tables
    rows = [
        [key, random.normal(), "ab"[random.integers(2)]] for key in random.integers(30, size=90)
    ]

    def watched(self, data, split):
        seen.append([own.column("key") for own in tables(self, data, split)])
        return tables(self, data, split)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Splitter, "tables", watched)
        recipe = "pca | ibk:{1,3} | choose --folds 2"
        arfftools.evaluate(Dataset.from_rows(KEYED, rows), recipes=recipe, folds=2, **{role: "key"})
    assert len(seen) == 2 + 2 * 2
    for trained, tested in seen:
        assert max(trained) < min(tested) if role == "time" else not set(trained) & set(tested)


def test_groups_keep_the_classes_even_and_differ_by_seed():
    splitter = Splitter(folds=5, group="patient", repeats=2)
    data = splitter.prepared(patients(0))
    splits, classes = list(splitter.splits(data)), data.values[:, -1]
    assert np.ptp([classes[split.test].sum() for split in splits]) <= 6  # one patient
    assert set(splits[0].test) not in [set(split.test) for split in splits[5:]]


def test_patients_with_random_labels_score_chance_only_by_group():
    tables = [patients(seed).with_ids("patient") for seed in range(6)]
    at_random = arfftools.evaluate(tables[0], "ib1", folds=10, group="none")
    assert at_random.results[0].percent_correct > 95
    grouped = [arfftools.evaluate(table, "ib1", folds=10) for table in tables]
    assert grouped[0].to_dict()["group"] == "patient"
    assert np.mean([own.results[0].percent_correct for own in grouped]) == pytest.approx(50, abs=8)


def test_a_label_that_follows_the_date_scores_chance_only_by_time():
    with pytest.raises(DataError, match=r"--time day .*--id day .*--time none"):
        arfftools.evaluate(dated_rows(0), "j48", folds=10)
    at_random = arfftools.evaluate(dated_rows(0), "j48", folds=10, time="none")
    assert at_random.results[0].percent_correct > 80
    for data, recipe in [
        (dated_rows(0).with_ids("day"), "j48"),
        (dated_rows(0), "remove --attributes day | j48"),
    ]:
        undated = arfftools.evaluate(data, recipe, folds=10)
        assert undated.results[0].percent_correct <= undated.baseline_percent
    later = [arfftools.evaluate(dated_rows(seed), "j48", folds=5, time="day") for seed in range(6)]
    assert np.mean([own.results[0].percent_correct for own in later]) == pytest.approx(50, abs=8)
    assert later[0].results[0].interval is None


def test_ordinary_files_draw_no_word_of_groups_or_time(caplog):
    paths = [SPAM, *real_weka.example("iris").parent.glob("*.arff")]
    with caplog.at_level(logging.INFO, "arfftools"), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for path in paths:
            arfftools.evaluate(arfftools.read(path), "zeror")
    text = caplog.text + " ".join(str(warning.message) for warning in said)
    assert len(paths) > 20
    assert "--group" not in text
    assert "--time" not in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"group": "key", "time": "x"}, "--group or --time, not both"),
        ({"time": "x", "repeats": 2}, "--time leaves nothing to chance"),
        ({"time": "x", "shuffles": 9}, "--shuffles would undo"),
        ({"group": "key", "folds": 4}, "at least 4 groups, and --group gives 3"),
        ({"time": "key", "folds": 3}, "at least 4 different times, and --time gives 3"),
        ({"group": "x"}, r"'x' is missing in 1 row \(first in row 12\)"),
        ({"time": "x"}, "'x' is missing in 1 row"),
        ({"group": "key,x"}, "takes one attribute"),
        ({"time": "y"}, "is the class"),
        ({"group": "kye"}, "did you mean 'key'"),
    ],
)
def test_what_cannot_be_split(options, cause):
    rows = [[row % 3, None if row == 11 else row, "ab"[row % 2]] for row in range(12)]
    data = Dataset.from_rows(KEYED, rows)
    if "shuffles" in options:
        data = data.take(slice(11))
    with pytest.raises((DataError, OptionError), match=cause):
        arfftools.evaluate(data, "nb", **options)


def test_repeats_are_the_next_seeds_and_add_no_rows_to_the_interval():
    data = arfftools.read(IONOSPHERE)
    each = [arfftools.evaluate(data, "nb", folds=3, seed=seed).results[0] for seed in (4, 5, 6)]
    evaluation = arfftools.evaluate(data, "nb", folds=3, seed=4, repeats=3)
    (result,) = evaluation.results
    for name in ("percent_correct", "auc", "correct"):
        figures = [getattr(own, name) for own in each]
        assert getattr(result, name) == pytest.approx(np.mean(figures))
        assert result.sd[name] == pytest.approx(np.std(figures, ddof=1))
    assert np.sum(result.confusion) == pytest.approx(evaluation.test_rows) == 351
    assert np.ptp(result.interval) == pytest.approx(np.ptp(each[0].interval), rel=0.05)


def test_every_command_that_splits_takes_a_group(cli, saved):
    data, group = saved(patients(1), "visits.csv"), ["--group", "patient"]
    report = cli.json("evaluate", data, "--classifier", "ib1", "--folds", 3, *group)
    assert report["group"] == "patient"
    assert report["results"][0]["percent_correct"] < 75
    compared = cli.json("compare", data, "--recipe", "ib1", "--split", 67, "--repeats", 3, *group)
    assert (compared["cells"][0]["trials"], compared["folds"]) == (3, None)
    assert compared["cells"][0]["mean"] < 75
    cli.ok("split", data, "--train-out", "a.arff", "--test-out", "b.arff", *group)
    first, second = (arfftools.read(cli.folder / n).column("patient") for n in ("a.arff", "b.arff"))
    assert not set(first) & set(second)
    assert cli.json("info", "a.arff")["attributes"][0]["role"] == "group"
    cli.ok("train", data, "--recipe", "ibk:{1,3}", "-o", "m.model", *group)
    assert cli.ok("predict", "b.arff", "--model", "m.model").stdout.startswith("row,patient,")


def test_time_may_be_an_id_and_has_one_repeat_by_default(cli, saved):
    data = saved(dated_rows(0), "days.csv")
    options = ["--time", "day", "--id", "day", "--folds", 3]
    assert cli.json("compare", data, "--recipe", "nb", *options)["repeats"] == 1
    assert "--time leaves" in cli.fails("study", data, "--repeats", 10, *options, status=2)


def test_a_study_by_group_and_its_folder(tmp_path):
    options = {"dims": [2], "methods": ["pca"], "classifiers": ["ib1"], "repeats": 2}
    grouped = StudySettings(**options, group="patient")
    study = arfftools.run_study(patients(1), grouped, out_dir=tmp_path, jobs=1)
    assert max(row.mean for row in study.summary) < 75
    ungrouped = StudySettings(**options, group="none")
    with pytest.raises(DataError, match="group was patient"):
        arfftools.run_study(patients(1), ungrouped, out_dir=tmp_path, jobs=1)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_scikit_learn_splitter_must_respect_the_groups_and_the_time():
    data = Dataset.from_rows(KEYED, [[row % 6, row / 2, "ab"[row % 2]] for row in range(24)])
    with pytest.raises(OptionError, match="one group on both sides"):
        arfftools.evaluate(data, "nb", folds=KFold(3), group="key")
    with pytest.raises(OptionError, match="later than it tests"):
        arfftools.evaluate(data, "nb", folds=TimeSeriesSplit(3), time="key")
    assert arfftools.evaluate(data, "nb", folds=GroupKFold(3), group="key").test_rows == 24
    assert arfftools.evaluate(data, "nb", folds=TimeSeriesSplit(3), time="x").test_rows == 18


def test_a_splitter_that_tests_rows_again_does_not_narrow_the_interval():
    data = Dataset.from_rows(KEYED, [[0, row, "aaab"[row % 4]] for row in range(40)])
    once, often = (
        arfftools.evaluate(data, "zeror", folds=folds).results[0]
        for folds in (KFold(4), RepeatedKFold(n_splits=4, n_repeats=5, random_state=0))
    )
    assert once.percent_correct == often.percent_correct == 75
    assert often.interval == pytest.approx(once.interval)


def keyed(keys):
    rows = [[key, row, "ab"[row % 2]] for row, key in enumerate(keys)]
    return Dataset.from_rows(KEYED, rows).with_ids("key")


@pytest.mark.parametrize(
    ("trained", "tested", "group", "is_leak"),
    [
        ([1, 1, 2, 2], [2, 3], None, True),
        ([1, 2, 3, 4], [2, 2], None, True),
        ([1, 1, 2, 2], [3, 3], None, False),
        ([1, 2, 3, 4], [1, 2], None, False),
        ([1, 2, 3, 4], [1, 2], "key", False),
        ([7, 2, 5, 4], [5, 9], "key", True),
    ],
)
def test_a_test_file_that_shares_groups_is_refused(trained, tested, group, is_leak):
    recipe = "ibk:{1,3} | choose --folds 2" if group else "ib1"
    refusal = pytest.raises(DataError, match="`arfftools split --group key`")
    with refusal if is_leak else nullcontext():
        arfftools.evaluate(keyed(trained), recipe, test=keyed(tested), group=group)
    assert arfftools.evaluate(keyed(trained), "ib1", test=keyed(tested), group="none").has_scores


def test_a_split_follows_an_id_that_repeats():
    train, test = arfftools.split(patients(0).with_ids("patient"))
    assert not set(train.column("patient")) & set(test.column("patient"))
    assert arfftools.evaluate(train, "zeror", test=test).has_scores


@pytest.mark.parametrize(
    ("ids", "cause"), [("key", "has only 3 values"), ("key,x", "the ids 'key', 'x' repeat")]
)
def test_a_group_in_doubt_is_refused(ids, cause):
    schema = Schema("r", (Attribute("z"), *KEYED.attributes))
    rows = [
        [row / 7, row % 3, row // 2 if "x" in ids else row / 3, "ab"[row % 2]] for row in range(60)
    ]
    data = Dataset.from_rows(schema, rows).with_ids(ids)
    with pytest.raises(DataError, match=f"{cause}.*--group none"):
        arfftools.evaluate(data, "nb")
    for group in ("none", "key"):
        assert arfftools.evaluate(data, "nb", group=group).has_scores


def test_made_rows_without_a_group_are_sent_to_the_recipe():
    rows = [[row // 3, row / 2, "ab"[row % 3 == 0]] for row in range(24)]
    data = Dataset.from_rows(KEYED, rows).with_ids("key")
    balanced = arfftools.Pipeline.parse("balance --method smote").fit_transform(data)
    with pytest.raises(DataError, match=r"""--recipe (['"])balance --method smote\1$""") as raised:
        arfftools.evaluate(balanced, "nb", folds=2, group="key", allow="leak")
    assert "rows --where" not in str(raised.value)
    recipe = words_of(str(raised.value).partition("--recipe")[2])[-1]
    assert len(arfftools.evaluate(data, "nb", recipes=recipe, folds=2, group="key").rows) == 24


def test_a_predictor_whose_labels_each_have_one_class_is_offered_as_the_group():
    visits = arfftools.read(SPAM.with_name("visits.csv"))
    with pytest.raises(DataError, match="--group patient"):
        arfftools.evaluate(visits, "zeror")
    assert arfftools.evaluate(visits, "remove --attributes patient | zeror").has_scores
    assert "--group" not in warnings_of(visits, "zeror", group="patient")
    visits.values[:, -1] = np.arange(len(visits)) % 2
    assert "--group" not in warnings_of(visits, "zeror")

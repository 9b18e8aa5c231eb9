"""Keys and groups as real tables have them: with a gap, a repeat, or behind another step."""

import numpy as np
import pytest

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema
from arfftools.estimators import Recipe

ROWS = 200
SORTED_CLASSES = np.arange(ROWS) >= ROWS // 2
PATIENTS = np.arange(ROWS) // 4
PATIENT_CLASSES = np.random.default_rng(3).integers(2, size=ROWS)[PATIENTS]


def table(first, cells, classes):
    """Give noise, after a first column that may give the class away."""
    is_amount = np.asarray(classes).dtype == float
    target = Attribute("y") if is_amount else Attribute.nominal("y", ["no", "yes"])
    first = Attribute(first) if isinstance(first, str) else first
    noise = np.random.default_rng(1).normal(size=(ROWS, 2))
    schema = Schema("r", (first, Attribute("a"), Attribute("b"), target))
    return Dataset(schema, np.column_stack([cells, noise, classes]).astype(float), np.ones(ROWS))


def keys_of(data, **options):
    return arfftools.evaluate(data, "nb", **options).to_dict()["keys"]


@pytest.mark.parametrize("name", ["id", "n"])
@pytest.mark.parametrize("odd_cell", [np.nan, 4])
def test_one_odd_cell_leaves_a_key_a_key(name, odd_cell):
    cells = np.arange(ROWS, dtype=float)
    cells[5] = odd_cell
    assert keys_of(table(name, cells, SORTED_CLASSES)) == [name]


def test_a_row_number_is_found_across_a_training_and_a_test_file():
    data = table("n", np.arange(ROWS), SORTED_CLASSES)
    is_test = np.arange(ROWS) % 3 == 0
    test = data.take(np.flatnonzero(is_test))
    assert keys_of(data.take(np.flatnonzero(~is_test)), test=test) == ["n"]


def test_a_number_that_may_be_a_measurement_is_not_guessed_at():
    cells = np.random.default_rng(0).choice(10**6, ROWS, replace=False)
    data = table("Reynolds number", cells, cells > 500_000)
    with pytest.raises(DataError, match=r"--id .Reynolds number.*--id none"):
        keys_of(data)
    assert arfftools.evaluate(data.with_ids("none"), "j48").results[0].percent_correct > 90
    assert keys_of(table("account number", np.sort(cells), SORTED_CLASSES)) == ["account number"]


def test_ages_that_leave_no_gaps_are_no_key():
    ages = 18 + np.arange(ROWS) * 7 % 188
    assert keys_of(table("age", ages, ages > 90)) == []


def test_a_bare_no_may_be_a_gas():
    readings = np.random.default_rng(0).choice(4000, ROWS, replace=False)
    with pytest.raises(DataError, match="--id NO"):
        keys_of(table("NO", readings, readings > 2000))


def with_one_changed(classes):
    return np.append(1 - classes[:1], classes[1:])


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("patient_id", with_one_changed(PATIENT_CLASSES)),
        ("patient", PATIENTS.mean() <= PATIENTS),
        ("code", PATIENT_CLASSES),
        ("patient_id", np.sin(PATIENTS * 100.0) + np.random.default_rng(2).normal(0, 0.3, ROWS)),
    ],
)
def test_a_group_need_not_be_tidy(name, classes):
    with pytest.raises(DataError, match=f"--group {name}"):
        arfftools.evaluate(table(name, PATIENTS, classes))


def test_a_file_sorted_by_class_makes_no_group_of_a_column():
    town = Attribute.nominal("town", map(str, range(20)))
    assert keys_of(table(town, np.arange(ROWS) % 20, SORTED_CLASSES)) == []


def test_a_quantity_that_decides_the_class_is_no_group():
    data = table("age", PATIENTS, PATIENTS.mean() <= PATIENTS)
    assert arfftools.evaluate(data, "j48").results[0].percent_correct > 90


@pytest.mark.parametrize("step", ["onehot", "pca --dim 20", "rp --dim 20"])
def test_a_step_before_the_pipe_does_not_hide_a_group(cli, saved, step):
    patient = Attribute.nominal("who", [f"P{number}" for number in range(ROWS // 4)])
    path = saved(table(patient, PATIENTS, PATIENT_CLASSES))
    cli.ok(*step.split(), path, "-o", "mixed.arff")
    assert "--id who" in cli.fails("evaluate", "mixed.arff")
    cli.ok("evaluate", "mixed.arff", "--group", "none")


def test_a_date_counts_as_removed_only_if_nothing_was_made_of_it():
    day = Attribute("day", "date", date_format="yyyy-MM-dd")
    data = table(day, np.arange(ROWS) * 86_400_000, SORTED_CLASSES)
    with pytest.raises(DataError, match="--time day"):
        arfftools.evaluate(data, "derive t=days(day) | remove --attributes day | j48")
    assert arfftools.evaluate(data, "remove --attributes day | nb").results[0].percent_correct < 70


def test_a_saved_model_is_not_scored_on_rows_whose_class_a_step_saw():
    selected = arfftools.Select(dim=2).fit_transform(table("c", np.zeros(ROWS), PATIENT_CLASSES))
    model = arfftools.NaiveBayes().fit(selected.take(slice(150)))
    with pytest.raises(DataError, match="--allow leak"):
        arfftools.evaluate(selected.take(slice(150, None)), model=model)


def test_a_csv_that_skipped_the_filter_is_known_by_its_values(tmp_path):
    data = table("c", np.linspace(-1, 1, ROWS), SORTED_CLASSES)
    normalized = arfftools.Normalize().fit_transform(data)
    arfftools.NaiveBayes().fit(normalized).save(tmp_path / "m.model")
    model = arfftools.load_model(tmp_path / "m.model")
    arfftools.write(data, tmp_path / "raw.csv")
    arfftools.write(normalized, tmp_path / "filtered.csv")
    with pytest.warns(DataWarning), pytest.raises(DataError, match="--allow unverified"):
        model.predict(arfftools.read(tmp_path / "raw.csv"))
    with pytest.warns(DataWarning):
        assert len(model.predict(arfftools.read(tmp_path / "filtered.csv"))) == ROWS


@pytest.mark.parametrize("step", [arfftools.Standardize(), arfftools.Pipeline("impute | pca")])
def test_a_fitted_filter_refuses_far_values_as_a_saved_one_does(step):
    centimetres = np.linspace(150, 190, ROWS) + 0.1
    step.fit(table("height", centimetres, SORTED_CLASSES))
    metres = table("height", centimetres / 100, SORTED_CLASSES)
    with pytest.raises(DataError, match="--allow far"):
        step.transform(metres)
    assert len(step.transform(metres, allow="far")) == ROWS


def test_very_many_groups_are_dealt_whole_and_evenly():
    random = np.random.default_rng(0)
    groups = random.integers(30_000, size=90_000)
    classes = random.random(30_000)[groups] < 0.2
    data = Dataset.from_arrays(np.column_stack([groups, classes]), classes, names=["who", "x"])
    result = arfftools.evaluate(data, "zeror", group="who", split=70)
    is_tested = np.isin(np.arange(len(data)), result.rows)
    assert not set(groups[is_tested]) & set(groups[~is_tested])
    assert is_tested.mean() == pytest.approx(0.3, abs=0.002)
    assert classes[is_tested].mean() == pytest.approx(classes.mean(), abs=0.002)


def test_a_file_of_copies_is_refused_whatever_made_them():
    doubled = table("c", np.zeros(ROWS), PATIENT_CLASSES).take(np.arange(2 * ROWS) % ROWS)
    with pytest.raises(DataError, match=r"200 of the 400 rows are copies.*rows --distinct"):
        arfftools.evaluate(doubled, "ib1")
    assert arfftools.evaluate(doubled, "ib1", allow="leak").has_scores


def test_coarse_rows_repeat_by_nature():
    answers = np.random.default_rng(0).integers(5, size=(500, 3))
    assert arfftools.evaluate(Dataset.from_arrays(answers, answers[:, 0] > 2), "nb").has_scores


def test_an_estimator_does_not_take_amounts_for_labels():
    prices = np.arange(60) * 7 + 100
    with pytest.raises(arfftools.OptionError, match="regression=True"):
        Recipe("forest").fit(np.sqrt(prices)[:, None], prices)


def test_a_group_is_found_in_a_long_file():
    patients = np.repeat(np.arange(50), 1000)
    schema = Schema("r", (Attribute.nominal("who", map(str, range(50))), Attribute("y")))
    data = Dataset(schema, np.column_stack([patients, patients % 2]), np.ones(len(patients)))
    with pytest.raises(DataError, match="--group who"):
        arfftools.evaluate(data, "zeror")

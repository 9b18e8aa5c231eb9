import io
import json
import zipfile

import numpy as np
import pytest
from support.datasets import blobs
from support.places import IONOSPHERE, RECORDED

import arfftools
from arfftools import PCA, DataError, Dataset, DataWarning, RandomProjection
from arfftools.steps.base import restored
from arfftools.steps.migrations import Release, migrated

GOOD = RECORDED / "filters-1" / "pca.filter"


def altered(tmp_path, members=None, **changes):
    with zipfile.ZipFile(GOOD) as old, zipfile.ZipFile(tmp_path / "new.filter", "w") as new:
        contents = {name: old.read(name) for name in old.namelist()}
        contents["filter.json"] = json.dumps(json.loads(contents["filter.json"]) | changes)
        for name, member in (contents | (members or {})).items():
            new.writestr(name, member)
    return tmp_path / "new.filter"


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_a_newer_file_says_to_upgrade(tmp_path):
    with pytest.raises(DataError, match=r"version 99.*upgrade"):
        arfftools.load_filter(altered(tmp_path, version=99))


@pytest.mark.parametrize(
    "change",
    [
        {"filter": "os"},
        {"filter": "base"},
        {"options": {"dim": -1}},
        {"input": None},
        {"members": {"components_.npy": npy(np.ones((2, 2)))}},
        {"members": {"components_.npy": npy(np.array([print], dtype=object))}},  # a pickle
    ],
    ids=lambda change: str(change)[:30],
)
def test_parts_that_do_not_fit_are_damage(tmp_path, change):
    with pytest.raises(DataError, match="damaged"):
        arfftools.load_filter(altered(tmp_path, **change))


def test_a_flipped_byte_is_noticed_or_harmless(saved):
    data, contents = arfftools.read(GOOD.with_name("input.arff")), GOOD.read_bytes()
    expected = arfftools.load_filter(GOOD).transform(data).to_rows()
    refused = 0
    for at in range(0, len(contents), 5):
        path = saved(
            contents[:at] + bytes([contents[at] ^ 0x10]) + contents[at + 1 :], "hit.filter"
        )
        try:
            assert arfftools.load_filter(path).transform(data).to_rows() == expected
        except DataError:
            refused += 1
    assert refused


def test_another_kind_of_file_is_named(cli):
    assert "ionosphere.arff: this is no saved filter" in cli.fails(
        "apply", IONOSPHERE, "--filter", IONOSPHERE
    )


def test_fingerprints_tell_what_may_be_paired():
    train, test = blobs(30, 5), blobs(30, 5, seed=1)
    alike = [RandomProjection(2).fit_transform(part) for part in (train, test)]
    assert alike[0].schema.fingerprint == alike[1].schema.fingerprint is not None
    assert arfftools.evaluate(alike[0], test=alike[1]).test_rows == 30
    renamed = arfftools.Dataset.from_arrays(
        test.to_arrays()[0], test.column("class"), names="vwxyz"
    )
    for first, second in [
        (PCA(2).fit_transform(train), PCA(2).fit_transform(test)),
        (RandomProjection(2).fit_transform(train), RandomProjection(2, seed=1).fit_transform(test)),
        (RandomProjection(2).fit_transform(train), RandomProjection(2).fit_transform(renamed)),
        tuple(
            RandomProjection(2).fit_transform(arfftools.Normalize().fit_transform(d))
            for d in (train, test)
        ),
    ]:
        with pytest.raises(DataError, match="fingerprints differ"):
            arfftools.evaluate(first, test=second)
    with pytest.warns(DataWarning, match="only one"):
        arfftools.evaluate(arfftools.Standardize().fit_transform(train), test=test)


def test_a_skipped_filter_is_refused_and_leaves_no_fingerprint():
    data = blobs(30, 5)
    second = PCA(2).fit(arfftools.Standardize().fit_transform(data))
    with pytest.warns(DataWarning), pytest.raises(DataError, match="that filter first"):
        second.transform(data)
    assert second.transform(data, allow=["unverified", "far"]).schema.fingerprint is None


def test_new_data_need_not_have_what_a_filter_removes():
    step = arfftools.Remove("x2")
    smaller = step.fit_transform(blobs(5, 3))
    assert step.transform(smaller).to_rows() == smaller.to_rows()


def test_what_is_saved_is_what_was_fitted(tmp_path):
    data, step = blobs(5, 3), RandomProjection(2)
    expected = step.fit_transform(data).to_rows()
    step.seed = 7
    step.save(tmp_path / "f")
    assert arfftools.load_filter(tmp_path / "f").transform(data).to_rows() == expected


def test_new_labels_are_welcome_where_they_are_dropped_or_read_as_text(tmp_path):
    def notes(text):
        attributes = (arfftools.Attribute.nominal("id", [text]), arfftools.Attribute("x"))
        return arfftools.Dataset.from_rows(arfftools.Schema("r", attributes), [[text, 1]])

    assert arfftools.Remove("id").fit(notes("a pot")).transform(notes("b")).to_rows() == [[1]]
    arfftools.Vectorize(stop_words={"a"}, attributes="id").fit(notes("a pot")).save(tmp_path / "f")
    assert arfftools.load_filter(tmp_path / "f").transform(notes("pot pot")).to_rows() == [[2, 1]]


def test_a_fingerprint_is_not_lent_or_joined(saved):
    first, second = (PCA(2).fit_transform(blobs(9, 3, seed)) for seed in (0, 1))
    assert arfftools.read_csv(saved(second, "t.csv"), like=first.schema).schema.fingerprint is None
    with pytest.raises(DataError, match="fitted apart"):
        arfftools.Dataset.concatenate([first, second])


def as_from_release_1_2(fitted, *later_names):
    """Open the step from a record that lacks these options and learned values."""
    (record,) = fitted.records()
    options = {name: value for name, value in record.options.items() if name not in later_names}
    learned = {name: value for name, value in record.learned.items() if name not in later_names}
    old = record._replace(options=options, learned=learned)
    return restored(type(fitted), migrated(old, Release.V1_2))


def test_old_steps_give_what_their_models_were_trained_on():
    data = Dataset.from_arrays([[1, np.nan, 2, 5], [1, 8, 3, 4]])
    dct = as_from_release_1_2(arfftools.DCT(1).fit(data), "fill_")
    assert dct.transform(data).column("DCT1") == [4, 8]
    normalize = as_from_release_1_2(arfftools.Normalize(1, 2).fit(data), "constant_")
    assert normalize.transform(data).column("x1") == [0, 0]
    rows = as_from_release_1_2(arfftools.Rows("x2>9").fit(data), "keep_missing")
    assert rows.fit_transform(data).column("x3") == [2]


def test_an_old_kpca_recovers_its_eigenvalues():
    fitted = arfftools.KernelPCA(3).fit(Dataset.from_arrays(np.arange(20.0).reshape(10, 2) ** 2))
    old = as_from_release_1_2(fitted, "eigenvalues_")
    np.testing.assert_allclose(old.eigenvalues_, fitted.eigenvalues_)

import io
import json
import zipfile

import numpy as np
import pytest
from support.datasets import blobs
from support.places import IONOSPHERE, RECORDED

import arfftools
from arfftools import PCA, DataError, DataWarning, RandomProjection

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


def test_a_skipped_filter_warns_and_leaves_no_fingerprint():
    data = blobs(30, 5)
    second = PCA(2).fit(arfftools.Standardize().fit_transform(data))
    with pytest.warns(DataWarning, match="that filter first"):
        assert second.transform(data).schema.fingerprint is None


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

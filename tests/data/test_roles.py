from dataclasses import replace

import pytest
from support.datasets import blobs

import arfftools
from arfftools import Dataset, OptionError
from arfftools.formats.arff.reader import open_arff


def test_an_id_rides_through_a_pipe_and_predicts_nothing(cli, saved):
    data = blobs(20, 4)
    first = cli.ok("standardize", saved(data), "--id", "x1").stdout
    result = arfftools.read(saved(cli.ok("pca", "--dim", 2, stdin=first).stdout))
    assert result.schema.names == ("x1", "PC1", "PC2", "class")
    assert list(map(float, result.column("x1"))) == data.column("x1")
    assert [a.mark for a in result.schema.attributes] == ["id", None, None, None]


@pytest.mark.parametrize("name", ['a "b", c', "line\nbreak", "né", "\\"])
def test_any_name_keeps_its_mark(saved, name):
    data = Dataset.from_arrays([[1, 2]], ["a"], names=[name, "x"]).with_ids([name])
    schema = arfftools.read(saved(data)).schema
    assert (schema.attributes[0].mark, schema.comments) == ("id", ())


def test_an_id_at_the_end_is_not_the_class(saved):
    data = arfftools.read(saved(blobs(3, 2)), id_attributes="last")
    assert data.schema.class_index == arfftools.read(saved(data)).schema.class_index == 1
    with pytest.raises(OptionError, match="the class and an id"):
        blobs(3, 2).with_class("x1").with_ids("x1")


@pytest.mark.parametrize("border", ["a.arff", "a.parquet", "frame"])
def test_roles_and_history_cross_every_border_that_can_carry_them(saved, border):
    data = arfftools.Standardize().fit_transform(blobs(9, 3).with_ids("x1").with_class("x2"))
    data = data.with_schema(data.schema.with_roles(group="x1", declined=frozenset({"time"})))
    if border == "frame":
        back = Dataset.from_pandas(data.to_pandas().iloc[:5])
    else:
        back = arfftools.read(saved(data, border))
    roles = [back.schema.role(column) for column in range(4)]
    assert roles == ["group", "class", "predictor", "predictor"]
    assert back.schema.roles == data.schema.roles
    assert back.schema.provenance.history == data.schema.provenance.history
    assert back.schema.fingerprint == data.schema.fingerprint


@pytest.mark.parametrize(
    "comment",
    [
        ' arfftools id: "gone"',
        " arfftools ranges: [1]",
        " arfftools missing numbers: 3",
        " arfftools step traits: {}",
        " arfftools fitted",
        " arfftools amounts: ",
        " arfftools is what I used",
    ],
)
def test_a_comment_that_is_not_quite_ours_stays_a_comment(comment):
    assert blobs(3, 2).schema.with_header_comments([comment]).header_comments() == [comment]


def test_a_fingerprint_follows_what_went_into_the_fit(saved):
    def fingerprint(data):
        return (
            arfftools.Pipeline("standardize | pca --dim 2").fit_transform(data).schema.fingerprint
        )

    data = blobs(50, 4, density=0.5)
    in_blocks = open_arff(saved(data), block_bytes=200)
    assert fingerprint(data) == fingerprint(in_blocks) == fingerprint(data.to_sparse())
    assert fingerprint(data) != fingerprint(data.take(slice(49)))
    # Another processor would give the first step's output other last digits.
    scaled = arfftools.Standardize().fit_transform(data)
    nudged = replace(scaled, values=scaled.values * [1 + 1e-15, 1, 1 - 1e-15, 1, 1])
    halves = [scaled.take(slice(25)), scaled.take(slice(25, None))]
    fits = [arfftools.PCA(2).fit(rows).output_schema_ for rows in (scaled, nudged, *halves)]
    assert fits[0].fingerprint == fits[1].fingerprint
    assert fits[2].fingerprint != fits[3].fingerprint


def test_the_comments_of_stored_files_are_read_whole():
    comments = [
        " Ann's table",
        ' arfftools read with: {"missing":["-9"]}',
        " arfftools missing numbers: [-9.0]",
        " arfftools fitted with the class: sample --stratify",
        " arfftools fitted with the class: balance,,",
        " arfftools first row before shuffling: 1a2b3c4d",
        " arfftools amounts: 'x2'",
        ' arfftools group: "x1"',
        " arfftools fingerprint: 171bb1c71e246c4c",
        ' arfftools id: "x1"',
    ]
    schema = blobs(3, 2).schema.with_header_comments(comments)
    drawn, weighed = schema.provenance.history
    assert (schema.comments, schema.fingerprint) == ((" Ann's table",), "171bb1c71e246c4c")
    assert (schema.role(0), schema.roles.amounts) == ("group", "x2")
    assert (drawn.leak.name, weighed.leak.name, weighed.sets_weights) == ("NOTHING", "CLASS", True)
    assert schema.provenance.missing_numbers == (-9,)
    assert schema.provenance.first_rows == ("1a2b3c4d",)

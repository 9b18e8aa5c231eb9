import pytest
from support.datasets import blobs

import arfftools
from arfftools import Append, DataError

FIRST = (
    "@relation a\n@attribute x numeric\n@attribute hue {red,07}\n@attribute class {0,1}\n@data\n"
)
FIRST += "1,red,0\n2,07,1,{3}\n"
SECOND = "% Bo's\n@relation b\n@attribute class {2,1}\n@attribute hue {blue}\n@attribute x real\n"
SECOND += "@data\n{2 5}\n"


def test_files_of_any_format_are_joined_by_name(cli, saved):
    paths = saved(FIRST, "a.arff"), saved("hue,class,x\n07,1,\n", "b.csv"), saved(SECOND, "c.arff")
    cli.ok("append", *paths, "-o", "all.arff")
    result = arfftools.read(cli.folder / "all.arff")
    assert result.to_rows() == [
        [1, "red", "0"],
        [2, "07", "1"],
        [None, "07", "1"],
        [5, "blue", "2"],
    ]
    assert result.weights.tolist() == [1, 3, 1, 1]
    assert [a.labels for a in result.schema.attributes] == [(), ("red", "07", "blue"), tuple("012")]
    assert " Bo's" in result.schema.comments


def test_stdin_comes_first_unless_it_is_placed(cli, saved):
    path = saved(SECOND)
    assert "@relation a" in cli.ok("append", path, stdin=FIRST).stdout
    assert "@relation b" in cli.ok("append", path, "-", stdin=FIRST).stdout
    assert "only one" in cli.fails("append", "-", status=2)


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("x numeric|hue {red}|class numeric", "3,red,1", [3, "red", "1"]),
        ("x string|hue string|class {0}", "?,teal,0", [None, "teal", "0"]),
        ("x {a}|hue {red}|class {0}", "a,red,0", "'x' is nominal here, but numeric"),
        ("x numeric|class {0}", "1,0", "lacks 'hue'"),
        ("x real|y real|hue {red}|class {0}", "1,1,red,0", "adds 'y'"),
    ],
)
def test_headers_that_differ_are_united_or_refused(saved, header, row, expected):
    lines = ["@relation b", *(f"@attribute {text}" for text in header.split("|")), "@data", row]
    step, data = Append(saved("\n".join(lines), "b.arff")), arfftools.read(saved(FIRST))
    if isinstance(expected, str):
        with pytest.raises(DataError, match=f"b.arff: .*{expected}"):
            step.fit_transform(data)
    else:
        assert step.fit_transform(data).to_rows() == [*data.to_rows(), expected]


def test_in_a_recipe_only_training_gains_rows_and_a_model_needs_no_file(saved, tmp_path):
    data, more = arfftools.read(saved(FIRST)), saved(SECOND, "more.arff")
    recipe = arfftools.Pipeline([Append([more]), "ib1"])
    (result,) = arfftools.evaluate(data, [recipe], test=data).results
    assert (result.correct, result.percent_correct) == (4, 100)
    new = arfftools.read(more)
    recipe.fit(data).save(tmp_path / "saved.model")
    more.unlink()
    assert arfftools.load_model(tmp_path / "saved.model").predict(new) == ["2"]


def test_the_same_rows_twice_are_a_leak(cli, saved):
    path = saved(saved(blobs(20, 2), "a.csv").read_text(), "a.txt")
    twice = cli.ok("append", path, path, "--from", "csv").stdout
    assert "append, which copied rows" in cli.fails("evaluate", stdin=twice)
    assert "tested data" in cli.fails(
        "evaluate", "a.csv", "--recipe", "append a.csv | nb", status=2
    )

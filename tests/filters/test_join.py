import pickle
import re
import warnings

import pytest
from support import weka as real
from support.datasets import assert_same, blobs

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Join, OptionError, Schema
from arfftools.formats.arff.reader import open_arff

LEFT = "who,x,y\nann,1,no\nbob,2,yes\nann,3,no\n,4,yes\neve,5,no\n"
RIGHT = "age,who,town\n30,bob,Ely\n41,ann,Rye\n52,joe,Ely\n9,,Rye\n8,,Rye\n"


@pytest.fixture
def left(saved):
    return arfftools.read(saved(LEFT, "left.csv"))


@pytest.fixture
def right(saved):
    return saved(RIGHT, "right.csv")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_every_left_row_stays_and_the_unmatched_are_counted(left, right, is_sparse):
    with pytest.warns(DataWarning, match=r"2 of 5 rows found no match in .*, such as who=\?"):
        result = Join(right, "who").fit_transform(left.to_sparse() if is_sparse else left)
    assert result.schema.names == ("who", "x", "age", "town", "y")
    assert (result.schema.class_attribute.name, result.is_sparse) == ("y", is_sparse)
    assert result.column("age") == [41, 30, 41, None, None]
    assert result.column("town") == ["Rye", "Ely", "Rye", None, None]


def test_a_key_of_several_kinds_and_added_strings(saved):
    header = (
        "@relation r\n@attribute day date yyyy-MM-dd\n@attribute n numeric\n@attribute {}\n@data\n"
    )
    left = saved(header.format("y {a}") + "2020-01-02,1,a\n2020-01-02,2,a\n2020-01-03,1.0,a\n")
    rows = "2020-01-03,1,one\n2020-01-02,2,two\n2020-01-02,1,''\n"
    right = saved(header.format("note string") + rows, "right.arff")
    result = Join(right, "day,n").fit_transform(arfftools.read(left))
    assert result.column("note") == ["", "two", "one"]


def test_a_csvs_key_is_text_if_the_left_one_is(saved):
    left = saved("@relation r\n@attribute k {007,7}\n@attribute y {a}\n@data\n007,a\n7,a\n")
    result = Join(saved("k,z\n7,1\n007,2\n", "right.csv"), "k").fit_transform(arfftools.read(left))
    assert result.column("z") == [2, 1]


@pytest.mark.parametrize("ids", [[], ["--id", "who"]])
def test_a_model_holds_the_table_and_finds_keys_that_training_lacks(cli, saved, right, ids):
    recipe = "join right.csv --on who | remove --keep town | ibk"
    cli.ok("train", saved(LEFT, "left.csv"), *ids, "--recipe", recipe, "-o", "m.model")
    right.unlink()
    done = cli.ok("predict", saved("x,who\n1,joe\n", "new.csv"), "--model", "m.model")
    assert ",yes," in done.stdout  # as bob, who is from Ely too
    assert "no match" not in done.stderr
    absent = saved("x\n1\n", "new.csv")
    assert "the key 'who' is absent" in cli.fails("predict", absent, "--model", "m.model")


def test_the_left_rows_may_come_from_a_pipe(cli, saved, left, right):
    path = saved(left)
    piped = cli.ok("join", right, "--on", "who", "--save", "f", stdin=path.read_text()).stdout
    assert cli.ok("apply", path, "--filter", "f").stdout == piped
    cli.ok("join", path, right, "--on", "who", "-o", path)
    assert path.read_text("utf-8") == piped


def test_folds_give_one_warning(cli, saved, right):
    recipe = "join right.csv --on who | zeror"
    done = cli.ok("evaluate", saved(LEFT, "left.csv"), "--folds", 5, "--recipe", recipe)
    assert done.stderr.count("no match") == 1


@pytest.mark.parametrize(
    ("table", "key", "cause"),
    [
        ("who,z\nann,1\nbob,2\nann,3\n", "who", "the key who='ann' is in rows 1 and 3"),
        ("who,z\nANN,1\n", "who", "no row has a match in"),
        ("x,z\nann,1\n", "x", "the key 'x' holds numbers here, but text in"),
        ("Who,z\nann,1\n", "who", "no attribute is named 'who'; did you mean 'Who'?"),
        ("X,z\n1,1\n", "x", "right.csv: no attribute is named 'x'"),
        ("who,x\nann,1\n", "who", "have 'x'; `arfftools rename`"),
        ("who\nann\n", "who", "no column to add"),
        ("z\n1\n2\n", None, "this has 5 rows and"),
        ("z\n" + "1\n" * 7, None, "has 7, so they cannot go side by side"),
    ],
)
def test_a_bad_join_says_why(left, saved, table, key, cause):
    with pytest.raises(DataError, match=re.escape(cause)):
        Join(saved(table, "right.csv"), key).fit_transform(left)


def test_side_by_side_is_wekas_merge(weka, saved):
    data = blobs(40, 4)
    left, right = (arfftools.Remove(part).fit_transform(data) for part in ("3-5", "1-2"))
    paths = saved(left, "left.arff"), saved(right, "right.arff")
    stream = open_arff(paths[0], class_attribute=None, block_bytes=99)
    result = Join(paths[1]).fit_transform(stream).collect()
    assert_same(result, data)
    merged = weka.java("weka.core.Instances").mergeInstances(*map(weka.load, paths))
    assert result.to_rows() == real.rows(merged)


def test_side_by_side_cannot_be_scored_or_saved(cli, saved):
    left, right = saved(LEFT, "left.csv"), saved("z\n1\n2\n3\n4\n5\n", "z.csv")
    assert "@attribute z" in cli.ok("join", left, right).stdout
    assert "cannot be saved" in cli.fails("join", left, right, "--save", "f", status=2)
    for command in (["evaluate"], ["train", "-o", "f"]):
        line = cli.fails(*command, left, "--recipe", "join z.csv | nb", status=2)
        assert "join pairs rows by position" in line
    assert not (cli.folder / "f").exists()
    assert "the same file" in cli.fails("join", left, right, "-o", right, status=2)


def test_the_class_as_a_key_is_a_leak(left, saved):
    step = Join(saved("y,z\nno,0\nyes,1\n", "right.csv"), "y")
    with pytest.warns(DataWarning, match="join makes a predictor from the class 'y'"):
        step.fit_transform(left)
    with pytest.raises(OptionError, match="join makes a predictor from the class 'y'"):
        arfftools.Pipeline([step, "nb"]).fit(left)


@pytest.mark.parametrize("step", [Join, arfftools.Append])
def test_a_table_in_memory_is_refused(left, step):
    for table in (left, left.to_pandas()):
        with pytest.raises(OptionError, match="takes the path of a file, not a Data"):
            step(table).fit_transform(left)
        with pytest.raises(OptionError, match="takes the path of a file, not a Data"):
            arfftools.Pipeline([step(table), "j48"]).fit(left)


def test_a_new_key_passes_every_join_and_is_missed_only_as_a_predictor(saved):
    old = arfftools.read(saved("k,c\np,a\nq,b\n", "old.csv"))
    new = arfftools.read(saved("k,c\nr,b\n", "new.csv"))
    joins = [Join(saved(f"k,{name}\np,1\nq,2\nr,3\n", f"{name}.csv"), on="k") for name in "xy"]
    with warnings.catch_warnings(action="error"):
        fitted = arfftools.Pipeline([*joins, "remove --attributes k"]).fit(old)
        assert fitted.transform(new).to_rows() == [[3, 3, "b"]]
    with pytest.warns(DataWarning, match="1 value taken as missing.*'r' in 'k'"):
        arfftools.Pipeline([*joins, "nb"]).fit(old).predict(new)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("stock.csv", "sku,shelf\n101,10\n102,30\nX9,99\n"),
        (
            "stock.arff",
            "@relation r\n@attribute sku real\n@attribute shelf real\n@data\n101,10\n102,30",
        ),
    ],
)
@pytest.mark.parametrize(("kind", "keys"), [("numeric", [102, 101]), ("string", ["102", "101"])])
def test_an_id_matches_numbers_and_text_alike(saved, name, table, kind, keys):
    schema = Schema("sales", [Attribute("sku", kind), Attribute("units")])
    sales = Dataset.from_rows(schema, [[key, 1] for key in keys]).with_ids("sku")
    assert Join(saved(table, name), "sku").fit_transform(sales).column("shelf") == [30, 10]


def test_keys_of_numbers_and_text_name_id(cli, saved):
    stock = "@relation r\n@attribute sku string\n@attribute shelf real\n@data\n101,4\nX9,5\n"
    files = saved("sku,good\n101,y\n", "sales.csv"), saved(stock)
    assert "--id sku" in cli.fails("join", *files, "--on", "sku")
    assert "101,4,y" in cli.ok("join", *files, "--on", "sku", "--id", "sku", "--to", "csv").stdout


def test_a_join_by_position_pickles(left, saved):
    fitted = Join(saved("z\n1\n2\n3\n4\n5\n", "more.csv")).fit(left)
    assert pickle.loads(pickle.dumps(fitted)).transform(left).column("z") == [1, 2, 3, 4, 5]


def test_it_can_forget_columns(left, right, tmp_path):
    Join(right, "who").fit(left).forgetting({"town"}).save(tmp_path / "f")
    loaded = arfftools.load_filter(tmp_path / "f")
    assert "Ely" not in repr(loaded.header_)
    result = loaded.transform(left)
    assert result.column("age") == [41, 30, 41, None, None]
    assert result.column("town") == [None] * 5

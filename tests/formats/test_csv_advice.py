"""Each message is tested by doing what it says."""

import json
import re
import shlex
import warnings

import pytest
from support.places import extra_files
from typer.testing import CliRunner

import arfftools
from arfftools.cli.app import build

ADVICE = re.compile(r"pass (--.*?)(?=; |$)")
APP = build(["convert"])


def attempt(path, options, output=None):
    """The data if `convert` reads it, and its first message that has advice."""
    output = output or path.with_name("out.arff")
    with warnings.catch_warnings(record=True, action="always") as caught:
        done = CliRunner().invoke(APP, ["convert", str(path), "-o", str(output), *options])
    if done.exception:
        assert isinstance(done.exception, arfftools.DataError), done.output
        return None, str(done.exception)
    advising = [str(warning.message) for warning in caught if ADVICE.search(str(warning.message))]
    return arfftools.read(output), next(iter(advising), "")


def follow(path, options=(), most=4):
    """Every reading that the advice leads to, that of its first choices first."""
    data, message = attempt(path, options)
    if not message:
        return [data.to_rows()]
    choices = ADVICE.findall(message)
    assert choices, message
    assert most, f"{options} lead on and on: {message}"
    return [rows for c in choices for rows in follow(path, [*options, *shlex.split(c)], most - 1)]


CASES = {
    "stray quotes": (
        't\tc\n"so far\ta\nslow\tb\nat last"\ta\n',
        [['"so far', "a"], ["slow", "b"], ['at last"', "a"]],
    ),
    "a basket's names": ("tea,jam\ntea,\n,jam\n", ["tea", "tea", None]),
    "text without a header": (
        "ham,see you\nspam,win now\nham,ok\n",
        [["ham", "see you"], ["spam", "win now"], ["ham", "ok"]],
    ),
    "one number without a header": (
        "30,Ann,low\n41,Bob,high\n",
        [[30, "Ann", "low"], [41, "Bob", "high"]],
    ),
    "dates without a header": ("1970-01-01,a\n1970-01-02,b\n", [0, 86_400_000]),
    "a first row that recurs": ("a,b\nc,d\na,b\n", ["a", "c", "a"]),
    "words between spaces": ("a b c\np q x\nr s y\n", ["p", "r"]),
    "spaces": ("  term  sum\n  6     1169 \n  48\t51\n", [[6, 1169], [48, 51]]),
    "R's spaces": ('"x" "c"\n"1" 2.5 "a b"\n"2" 3 "c"\n', [["1", 2.5, "a b"], ["2", 3, "c"]]),
    "bars": ("x|c\n1|a\n2|b\n", [[1, "a"], [2, "b"]]),
    "brackets": ('x,c\n"1,200",a\n(300),b\n"($2,050.5)",b\n5-,a\n', [1200, -300, -2050.5, -5]),
    "currency codes": ("x,c\n70.00 CHF,a\nCHF 1'200,b\n", [70, 1200]),
    "two lists of columns": ("1st,last,c\n$5,7%,a\n$6,8%,b\n", [[5, 7, "a"], [6, 8, "b"]]),
    "a name with a comma": ('"pay, net",c\n€5,a\n€6,b\n', [5, 6]),
    "European marks": ("x;c\n1.200,5;a\n3,25;b\n", [1200.5, 3.25]),
    "Indian marks": ('x,c\n"₹1,00,000",a\n₹5,b\n', [100_000, 5]),
    "points between thousands": ("x;c\n1.200;a\n950;b\n", [1200, 950]),
    "units": ("x,y,c\ncm,kg,\n1,2,a\n3,4,b\n", [[1, 2, "a"], [3, 4, "b"]]),
    "two rows of units": ("x,c\nwidth,kind\ncm,\n1,a\n3,b\n", [[1, "a"], [3, "b"]]),
    "a title above labels": ("Pots\nx,c\np,a\nq,b\n", ["p", "q"]),
    "a survey's questions": ("Q1,Q2\nHow was it?,Again?\ngood,yes\nbad,no\n", ["good", "bad"]),
    "a survey's three rows": (
        "Q1,Q2\nYour verdict,Would come back\n{id:1},{id:2}\n" + "good,yes\nbad,no\n" * 2,
        ["good", "bad"] * 2,
    ),
    "dashes for units": ("x,y\n-,-\n1,2\n", [[1, 2]]),
    "totals that do not add up": ("c,x\na,1\nb,2\nTotal,40\n", ["a", "b"]),
    "formatted totals": ('c,x\na,"1,000"\nb,"2,000"\nTotal,"3,000"\n', ["a", "b"]),
    "a remark at the end": ("s,x,c\np,1,a\nq,2,b\ncounted by us,,\n", ["p", "q"]),
    "an exponent in a code": ("x,c\n5830912,a\n12E4567,b\n", ["5830912", "12E4567"]),
    "two currencies": ("x,c\n€5,a\n$6,b\n", ["€5", "$6"]),
    "measurements": (
        "x,c\n" + "".join(f"{n}.5 mm,a\n" for n in range(8)),
        [n + 0.5 for n in range(8)],
    ),
    "mostly a word for missing": (
        "x,c\n" + "".join(f"{n}.5,a\nlost,a\nlost,b\n" for n in range(8)),
        [cell for n in range(8) for cell in (n + 0.5, None, None)],
    ),
    "sodium": ("x,c\nK,1\nNa,2\nCl,3\n", ["K", "Na", "Cl"]),
    "a title with commas": ("Pots, jugs, and cups\nx,c\n1,a\n2,b\n", [[1, "a"], [2, "b"]]),
    "a title and no header": ("Pots\n1,a\n2,b\n3,a\n", [[1, "a"], [2, "b"], [3, "a"]]),
    "a word for missing": ("x,c\n1,a\ndon't know,b\n3,a\n", [1, None, 3]),
    "codes": ("x,c\n007,a\n12,b\n", ["007", "12"]),
    "versions": ("x,c\n1.2.3.4,a\n10.0.0.1,b\n", None),
    "a word among dates": ("x,c\n1970-01-01,1\nsoon,2\n1970-01-02,3\n", [0, None, 86_400_000]),
    "tickets": ("t,c\n113803,a\nA/5 21171,b\n373450,a\n", ["113803", "A/5 21171", "373450"]),
    "a bound in the first row": ("x,c\n<0.5,a\n2,b\n3,d\n", ["<0.5", "2", "3"]),
    "a word in the first row": ("x,c\nlost,a\n2,b\n3,a\nn.d.,b\n4,a\n", [None, 2, 3, None, 4]),
    "a comment": ("# May, version 2\nx,c\n1,a\n2,b\n", [[1, "a"], [2, "b"]]),
    "a comment above labels": ("# May, version 2\nx,c\np,a\nq,b\n", ["p", "q"]),
    "Orange's header": ("x,c\nd,discrete\n,class\nr,a\ng,b\n", [["r", "a"], ["g", "b"]]),
    "days or months first": ("x,c\n2/1/1970,a\n3/1/1970,b\n", [86_400_000, 2 * 86_400_000]),
    "a word among times": ("x,c\n08:00,a\nshut,b\n09:00,a\n", [28_800, None, 32_400]),
    "Namibia": ("x,c\nNA,1\nZA,2\n", ["NA", "ZA"]),
}


@pytest.mark.parametrize("name", CASES)
def test_all_advice_ends_in_a_reading_and_the_first_is_right(saved, name):
    text, expected = CASES[name]
    path = saved(text, "t.csv")
    assert attempt(path, [])[1]
    rows = follow(path)[0]
    if expected:
        assert (rows if isinstance(expected[0], list) else [row[0] for row in rows]) == expected


@pytest.mark.parametrize(
    "text",
    [
        CASES["tickets"][0],
        CASES["a bound in the first row"][0],
        "x,c\n1,a\n1.2.3,b\n3,a\n",
        "x,c\n1970-01-01,a\n3/2/1970,b\n1970-01-02,a\n",
        "x,c\n1970-01-01,a\n1970-02-31,b\n1970-01-02,a\n",
    ],
)
def test_no_advice_loses_a_row_or_a_value(saved, text):
    for rows in follow(saved(text, "t.csv")):
        assert [row[0] for row in rows] == [line.split(",")[0] for line in text.splitlines()[1:]]


@pytest.mark.parametrize("text", ['t,c\n"Big" pot,a\nsmall,b\n', 't,c\n"Big pot,a\nsmall,b\n'])
def test_a_quote_out_of_place_can_be_text(saved, text):
    assert follow(saved(text, "t.csv")) == [[[text[4:-11], "a"], ["small", "b"]]]


def test_another_command_gives_the_convert_line(cli, saved):
    saved("x;c\n1,5;é\n2;b\n".encode("cp1252"), "my pots.txt")
    message = cli.fails("convert", "my pots.txt", "--from", "csv", "--encoding", "cp1252")
    assert "arfftools convert" not in message
    path = saved("x;c\n1,5;é\n2;b\n".encode("cp1252"), "my pots.csv")
    line = shlex.split(cli.fails("info", path, "--encoding", "cp1252").split("`")[1])
    assert cli.ok(*line[1:]).stdout.endswith("1.5,é\n2,b\n")


def is_right(data, case):
    def same(ours, right):
        return ours == right or (isinstance(right, int | float) and ours == str(right))

    names, rows = data.schema.names, data.to_rows()
    return (
        [len(row) for row in rows] == [len(row) for row in case["rows"]]
        and all(
            right in (None, name) for name, right in zip(names, case["attributes"], strict=True)
        )
        and all(all(map(same, ours, right)) for ours, right in zip(rows, case["rows"], strict=True))
    )


@pytest.mark.parametrize("listing", extra_files("table-cases/cases.json"))
def test_each_table_reads_right_or_names_its_option(tmp_path, listing):
    output = tmp_path / "out.arff"
    for case in json.loads(listing.read_text("utf-8")):
        path = listing.with_name(case["file"])
        data, _ = attempt(path, shlex.split(case.get("options", "")), output)
        assert is_right(data, case), case["file"]
        roles = [data.schema.role(column) for column in range(len(data.schema.names))]
        assert [n for n, role in enumerate(roles, 1) if role == "id"] == case.get("ids", [])
        assert all(roles[n - 1] in ("class", "label") for n in case.get("not_predictors", []))
        if "names" in case:
            data, message = attempt(path, [], output)
            assert is_right(data, case) if data else case["names"] in message, case["file"]


def test_minutes_in_place_of_the_month_are_the_month(saved):
    data = arfftools.read_csv(saved("day\n01.02.1970\n", "d.csv"), date_format="dd.mm.yyyy")
    assert data.column("day") == [31 * 86_400_000]
    assert data.schema.attributes[0].date_format == "dd.MM.yyyy"


def test_a_renamed_or_derived_table_remembers_its_missing_codes(saved):
    data = arfftools.read_csv(saved("a,b,y\n1,-999,p\n2,3,q\n", "d.csv"), missing=-999)
    for recipe in ("rename --map a=c", "derive c=a*2"):
        changed = arfftools.Pipeline.parse(recipe).fit_transform(data)
        assert any("-999" in comment for comment in changed.schema.header_comments())
    data = arfftools.read_csv(saved("a,b,y\nr,0,p\ns,3,q\nt,4,q\n", "d.csv"), missing=0)
    comments = arfftools.OneHot().fit_transform(data).schema.header_comments()
    assert not any("missing" in comment for comment in comments)


def test_codes_are_offered_as_ids_one_after_another(cli, saved):
    path = saved('p,"bed, no",x,c\n007,01,1,a\n012,02,2,b\n', "t.csv")
    options = []
    for _ in range(2):
        options = shlex.split(ADVICE.findall(cli.fails("info", path, *options))[0])
    data, _ = attempt(path, options)
    assert [data.schema.role(column) for column in range(3)] == ["id", "id", "predictor"]
    assert data.to_rows()[0] == ["007", "01", 1, "a"]
    assert "--id" not in attempt(saved("x,c\n1,007\n2,012\n", "t.csv"), [])[1]


@pytest.mark.parametrize("like", ["old.csv --id p", "old.csv --string p", "nb.model"])
def test_new_rows_convert_like_a_table_with_codes_or_like_its_model(saved, monkeypatch, like):
    old = saved("p,day,c\n001,1970-01-01,a\n002,1970-01-03,b\n", "old.csv")
    monkeypatch.chdir(old.parent)
    arfftools.Pipeline.parse("zeror").fit(arfftools.read(old, id_attributes="p")).save("nb.model")
    new = saved("day,p\n02/01/1970,007\n", "new.csv")
    data, _ = attempt(new, ["--date-format", "dd/MM/yyyy", "--like", *like.split()])
    assert data.to_rows() == [["007", 86_400_000, None]]


@pytest.mark.parametrize(
    ("days", "options"),
    [
        (["01/02/1970", "13/03/1970"], {"date_format": "dd/MM/yyyy"}),
        (["1/2/1970", "13/3/1970"], {"date_format": "dd/MM/yyyy"}),
        (["1970-02-01", "1970-03-13"], {}),
    ],
)
def test_an_id_of_dates_serves_as_dates_and_comes_out_as_written(saved, days, options):
    path = saved("day,x,c\n{1},1,a\n{0},2,b\n".format(*days), "t.csv")
    data = arfftools.read_csv(path, id_attributes="day", **options)
    assert arfftools.split(data, "50%", time="day")[0].column("x") == [2]
    assert arfftools.Derive("m=month(day)").fit_transform(data).column("m") == [3, 2]
    joined = arfftools.Join(saved("day,z\n{},5\n{},6\n".format(*days), "z.csv"), on="day")
    if options:
        assert joined.fit_transform(data).column("z") == [6, 5]
    assert saved(data, "out.csv").read_text() == path.read_text()

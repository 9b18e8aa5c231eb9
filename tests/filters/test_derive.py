import math
import random
import re
import warnings
from datetime import UTC, datetime

import numpy as np
import pytest
from support import weka as real
from support.datasets import assert_same, blobs
from support.filters import mixed

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Derive, OptionError, Schema
from arfftools.filters.expressions.functions import FUNCTIONS
from arfftools.formats.arff.reader import open_arff


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000


SCHEMA = Schema(
    "table",
    [
        *(Attribute("a"), Attribute("odd `name`"), Attribute.nominal("sky", ["clear", "it's wet"])),
        *(Attribute("note", "string"), Attribute("when", "date")),
        Attribute.nominal("class", ["0", "10"]),
    ],
)
TABLE = Dataset.from_rows(
    SCHEMA,
    [
        [4, 2, "clear", "héllo", moment("2024-02-29T23:30"), "0"],
        [-2.5, 0, "it's wet", "", moment("1969-12-28T01:00"), "10"],
        [None, 1, None, None, None, "0"],
    ],
)


def computed(expression):
    return Derive(f"new={expression}").fit_transform(TABLE.with_class(None)).column("new")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * a - 6 / 3 / 2", [8, -5, None]),
        ("-a^2 + 2^3^2 + 2**-1", [496.5, 506.25, None]),
        ("a % 3", [1, 0.5, None]),
        ("a^0 + 1^a", [2, 2, None]),
        ("`odd ``name``` * 1e1 + .5", [20.5, 0.5, 10.5]),
        ("round(a)", [4, -3, None]),
        ("rint(a)", [4, -2, None]),
        ("round(a / 3, 2) + round(1250, -2)", [1301.33, 1299.17, None]),
        ("min(a, 1, 3) + MAX(a, 0) + abs(floor(a)) + ceil(a)", [13, -1.5, None]),
        ("a >= 4", [1, 0, None]),
        ("not a = 4 and a < 0 or a > 9", [0, 1, None]),
        ("missing(a) or a > 0", [1, 0, 1]),
        ("a > 0 and 0", [0, 0, 0]),
        ("a > 0 and 7", [1, 0, None]),
        ("if(a > 0, log(a), 0)", [math.log(4), 0, None]),
        ("if(a < 0, ?, a)", [4, None, None]),
        ("if(missing(a), 'none', a > 0, 'up', 'down')", ["up", "down", "none"]),
        ("if(missing(note), 'none', note)", ["héllo", "", "none"]),
        ("sky == 'it''s wet'", [0, 1, None]),
        ('sky != "clear"', [0, 1, None]),
        ("note == sky", [0, 0, None]),
        ("length(note) + length(sky)", [10, 8, None]),
        ("class / 2", [0, 5, 0]),
        ("year(when) * 10000 + month(when) * 100 + day(when)", [20240229, 19691228, None]),
        ("weekday(when) * 100 + hour(when)", [423, 701, None]),
        ("floor(days(when - '2024-02-27'))", [2, -19784, None]),
        ("days(when, '1969-12-27T01:00') == 1", [0, 1, None]),
        ("floor(days(when))", [19782, -4, None]),
        ("when > '2000-01-01'", [1, 0, None]),
        ("min(when, '2000-01-01')", [moment("2000-01-01"), moment("1969-12-28T01:00"), None]),
        ("row + row()", [2, 4, 6]),
        ("?", [None, None, None]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_values(expression, expected):
    assert computed(expression) == [
        cell if cell is None or isinstance(cell, str) else pytest.approx(cell, rel=1e-15)
        for cell in expected
    ]


@pytest.mark.parametrize("expression", ["log(a)", "sqrt(a)", "1 / (a + 2.5)", "exp(-a * 1000)"])
def test_an_impossible_result_is_missing_with_one_warning(expression):
    with pytest.warns(DataWarning, match="has 1 impossible result,") as said:
        assert [cell is None for cell in computed(expression)] == [False, True, True]
    assert len(said) == 1


@pytest.mark.parametrize(
    ("expression", "place", "cause"),
    [
        ("1 + nite", 9, "no attribute is named 'nite'; did you mean 'note'?"),
        ("2 * sqr(a)", 9, "no function is named 'sqr'; did you mean 'sqrt'?"),
        ("sky == clear", 12, "a label goes in quotes"),
        ("sky == 'claer'", 12, "has no label 'claer'; did you mean 'clear'?"),
        ("sky + 1", 5, "'sky' is a label, not a number"),
        ("when + 1", 5, "'when' is a date, not a number"),
        ("(when - when) > 3", 11, "days(END - START)"),
        ("year(a)", 10, "'a' is a number, not a date"),
        ("when > 'soon'", 12, "'soon' is no date"),
        ("log(a, 2)", 5, "log takes 1 argument, not 2"),
        ("if(a, 1)", 5, "write if(TEST, THEN, OTHERWISE)"),
        ("if(a, 1, 'x')", 14, "'x' is a label, not a number"),
        ("a == ?", 7, "write missing(NAME)"),
        ("0 < a < 9", 11, "comparisons do not chain"),
        ("(a + 1", 11, "expected an operator or ), not the end"),
        ("a *", 8, "expected a value"),
        ("a & 1", 7, "write `and`"),
        ("'open", 5, "never closed"),
        ("1e999", 5, "too large"),
        ("__import__('os')", 5, "no function is named '__import__'"),
        ("a.real", 6, "'.' is no operator"),
    ],
)
def test_an_error_points_at_its_place(expression, place, cause):
    with pytest.raises(OptionError, match=f"^at character {place} of .*>>>.*{re.escape(cause)}"):
        computed(expression)


@pytest.mark.parametrize(
    "expression",
    ["(" * 2000 + "a", "-" * 2000 + "a", "a^" * 200 + "a", " " * 200_000 + "a"],
    ids=["brackets", "signs", "powers", "length"],
)
def test_an_expression_past_a_limit_is_refused(expression):
    with pytest.raises(OptionError, match="past the limit of"):
        computed(expression)


def test_an_expression_at_the_limit_of_depth_works():
    assert computed("if(1, " * 99 + "a" + ", 0)" * 99) == TABLE.column("a")


def test_fuzzed_expressions_give_a_writable_column_or_our_error(tmp_path):
    draw = random.Random(24)
    leaves = [
        *SCHEMA.names[2:],
        "a",
        "a",
        "0",
        "2.5",
        "1e308",
        "?",
        "row",
        "'clear'",
        "'2020-01-01'",
    ]
    signs = [name for name in FUNCTIONS if not name[0].isalpha()] + ["and", "or"]
    calls = [name for name in FUNCTIONS if name.isidentifier()] + ["if", "if", "missing", "row"]

    def tree(depth):
        if not depth or draw.random() < 0.25:
            return draw.choice(leaves)
        if draw.random() < 0.5:
            return f"({tree(depth - 1)} {draw.choice(signs)} {tree(depth - 1)})"
        arguments = (tree(depth - 1) for _ in range(draw.choice([0, 1, 1, 1, 2, 3])))
        return f"{draw.choice(calls)}({', '.join(arguments)})"

    results = []
    for _ in range(2000):
        text = tree(draw.choice([1, 1, 2, 3]))
        for _ in range(draw.choice([0, 0, 1, 3])):
            place = draw.randrange(len(text) + 1)
            damage = draw.choice([*"()'\"`,.-e=\\\0\n²٣é[", "", " not "])
            text = text[:place] + damage + text[place + draw.randrange(2) :]
        try:
            with warnings.catch_warnings(action="error"):
                warnings.simplefilter("ignore", DataWarning)
                results.append(Derive(f"new= {text}").fit_transform(TABLE))
        except OptionError as error:
            assert re.fullmatch(r"at character \d+ of .*>>>.*", str(error)), text  # noqa: PT017
    assert 250 < len(results) < 1500
    assert not any(np.isinf(result.values).any() for result in results)
    for result in {each.schema.attributes[-2]: each for each in results}.values():
        arfftools.write(result, tmp_path / "fuzzed.arff")
        assert_same(arfftools.read(tmp_path / "fuzzed.arff"), result)


def test_new_names_go_before_the_class_and_old_ones_stay_in_place():
    formulas = ["b = a*2", "a=if(b>0, 'up', 'down')", "`c=`=a", "note=length(note)", "sky=?"]
    result = Derive(formulas).fit_transform(TABLE)
    assert result.schema.names == (*SCHEMA.names[:-1], "b", "c=", "class")
    assert result.schema.class_attribute.name == "class"
    assert result.schema.attributes[0] == Attribute.nominal("a", ["up", "down"])
    assert result.to_rows()[1][:4] == ["down", 0, None, 0]
    assert result.column("c=") == result.column("a")


@pytest.mark.parametrize("formula", ["a>=1", "a==1", "=1", "``=1", "a"])
def test_a_formula_needs_a_name(formula):
    with pytest.raises(OptionError, match="takes NAME=EXPRESSION"):
        Derive(formula).fit(TABLE)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x=abs(x)^0.5", lambda x: np.abs(x) ** 0.5),
        ("v=v+1", lambda x: x + 1),
        ("x=x*x1+row", lambda x: x * x[:, :1] + np.arange(1, 31)[:, None]),
        ("x=if(x==0, 'absent', 'present')", lambda x: x != 0),
    ],
)
def test_each_changes_many_dense_or_sparse(saved, formula, expected):
    data = blobs(30, 5, density=0.4)
    for given in (data, data.to_sparse()):
        result = Derive(formula, "first-last").fit_transform(
            open_arff(saved(given), block_bytes=99)
        )
        result = result.collect()
        assert result.is_sparse == given.is_sparse
        np.testing.assert_allclose(result.to_dense().values[:, :-1], expected(data.values[:, :-1]))
        assert result.column("class") == data.column("class")


def test_each_takes_other_types_only_by_name():
    result = Derive("x=length(x)", "sky,note").fit_transform(TABLE)
    assert result.to_rows()[0][2:4] == [5, 5]
    assert Derive("x=-x", "1-6").fit_transform(TABLE).to_rows()[0][:3] == [-4, -2, "clear"]
    with pytest.raises(OptionError, match="with 'sky' for 'x', at character 4"):
        Derive("x=-x", "a,sky").fit(TABLE)


def test_it_gives_wekas_numbers(weka):
    path = real.example("labor")
    data, theirs = arfftools.read(path), weka.load(path)
    added = weka.filter("attribute.AddExpression", "-E a1^2*a2/log(a6*4.0)-rint(a3)", theirs)
    first, second, third, _, _, sixth = (f"`{name}`" for name in data.schema.names[:6])
    ours = Derive(f"new={first}^2*{second}/log({sixth}*4.0)-rint({third})").fit_transform(data)
    np.testing.assert_allclose(ours.values[:, -2], real.values(added)[:, -1], rtol=1e-14)
    changed = weka.filter("attribute.MathExpression", "-E sqrt(A)+cos(A)", theirs)
    ours = Derive("x=sqrt(x)+cos(x)", "first-last").fit_transform(data)
    np.testing.assert_allclose(ours.values, real.values(changed), rtol=1e-14)


def test_an_id_that_is_read_keeps_its_new_values_and_must_be_there():
    step = Derive("n=length(sky)").fit(TABLE.with_ids("sky"))
    schema = Schema("new", [*SCHEMA.attributes[:2], Attribute.nominal("sky", ["fog"])])
    rest = arfftools.Remove("1-3").fit_transform(TABLE.take([0]))
    schema = Schema("new", [*schema.attributes, *rest.schema.attributes])
    result = step.transform(Dataset.from_rows(schema, [[1, 2, "fog", *rest.to_rows()[0]]]))
    assert (result.column("sky"), result.column("n")) == (["fog"], [3])
    with pytest.raises(DataError, match="'sky', which derive reads, is absent"):
        step.transform(arfftools.Remove("sky").fit_transform(TABLE))


def test_a_predictor_from_the_class_warns_in_a_pipe_and_stops_a_score(cli, saved):
    path, leak = saved(blobs(30, 3)), "derive makes a predictor from the class"
    done = cli.ok("derive", path, "z=class=='a'")
    assert f"warning: {leak} 'class'" in done.stderr
    assert "saw the class" in cli.fails("evaluate", "--classifier", "nb", stdin=done.stdout)
    recipe = "rename --map class=y | derive 'x1=missing(y)' | nb"
    assert f"{leak} 'y'" in cli.fails("evaluate", path, "--recipe", recipe, status=2)
    assert leak in cli.fails("train", path, "--recipe", recipe, "-o", "m", status=2)


@pytest.mark.filterwarnings("error")
def test_changing_the_class_itself_is_no_leak():
    data = blobs(30, 3).with_class("x1")
    model = arfftools.Pipeline.parse("derive x1=2*x1 | zeror").fit(data)
    assert model.predict(data)[0] == pytest.approx(2 * data.values[:, 0].mean())


def test_the_input_is_the_word_without_an_equals_sign(cli, saved):
    path = saved(TABLE)
    expected = cli.ok("derive", "b=a", "c=b", stdin=path.read_text("utf-8")).stdout
    assert cli.ok("derive", "b=a", path, "c=b").stdout == expected
    assert "in quotes" in cli.fails("derive", "b=a", "+", "1", status=2)
    assert "say what to compute" in cli.fails("derive", path, status=2)


def test_rows_if_keeps_the_true_and_drops_the_missing(cli, saved):
    data = mixed()
    stream = open_arff(saved(data), block_bytes=99)
    kept = arfftools.Rows(expression="x > 5 and hue != 'red' or row == 24").fit_transform(stream)
    expected = [
        row
        for number, row in enumerate(data.to_rows(), 1)
        if ((row[1] or 0) > 5 and row[3] in ("green", "blue")) or number == 24
    ]
    assert kept.collect().to_rows() == expected
    done = cli.ok("rows", saved(TABLE), "--if", "not a > 0")
    assert "dropped 1 row where 'not a > 0' is missing" in done.stderr
    assert "kept 1 of 3 rows" in done.stderr
    assert "not true or false" in cli.fails("rows", saved(TABLE), "--if", "note", status=2)


def test_an_unquoted_date_is_shown_in_quotes():
    data = Dataset.from_rows(Schema("r", (Attribute("day", "date"),), None), [[0.0]])
    with pytest.raises(OptionError, match="a date goes in quotes, as in '2024-11-20'"):
        Derive("early=day<2024-11-20").fit(data)
    assert Derive("early=day<'2024-11-20'").fit_transform(data).column("early") == [1]


@pytest.mark.parametrize("columns", [150, 5000])
def test_a_flat_sum_is_not_deep(columns):
    values = np.random.default_rng(0).integers(9, size=(3, columns))
    data = Dataset.from_arrays(values)
    total = " + ".join(data.schema.names)
    assert Derive(f"total={total}").fit_transform(data).column("total") == list(values.sum(axis=1))


def test_chains_within_chains_keep_their_order():
    assert computed("100 - a - 2 * a * 3 / 4 - (1 - a - a) + 1") == [98, 101.25, None]
    assert computed("a > 9 or a < -9 or a + a + a > 0") == [1, 0, None]


def test_an_id_is_read_as_the_numbers_that_it_spells():
    schema = Schema("ids", [Attribute("who", "string"), Attribute("x")])
    data = Dataset.from_rows(schema, [["007", 1], ["12", 2], [None, 3]]).with_ids("who")
    assert Derive("odd=who%2").fit_transform(data).column("odd") == [1, 0, None]
    for text in ("X9", "9007199254740993"):
        other = Dataset.from_rows(schema, [[text, 1]]).with_ids("who")
        with pytest.raises(DataError, match=f"'{text}' in the id 'who' is no number"):
            Derive("odd=who%2").fit_transform(other)
        assert Derive(f"same=who=='{text}'").fit_transform(other).column("same") == [1]

import csv

import pytest
from support.datasets import assert_same
from support.places import IONOSPHERE, NOTES, SAMPLES, WALKS

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema, read_csv
from arfftools.formats.io import read_new_rows

ROWS = [[1.5, "red", "yes"], [None, "dark, blue", "no"], [-2000.0, None, "yes"]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('x,hue,ok\n1.5,red,yes\n,"dark, blue",no\n-2e3,,yes\n', {}),
        ("\ufeffx;hue;ok\r\n1.5;red;yes\r\nNA;dark, blue;no\r\n-2000;?;yes", {}),
        ("x\thue\tok\r1.5\tred\tyes\r\r\t\t\r#N/A\tdark, blue\tno\r-2000\t\tyes\r", {}),
        ('x, hue, ok,,\n 1.5 , red , yes,,\n,,,,\nnan, "dark, blue", no,,\n−2000,,yes,,\n', {}),
        ("sep=;\nx;hue;ok\n1,5;red;yes\n-;dark, blue;no\n-2000;;yes\n", {"decimal_comma": True}),
        (
            "Pots\n\nx|hue|ok\n1.5|red|yes\nlost|dark, blue|no\n-2000||yes\n",
            {"skip_lines": 1, "delimiter": "|", "missing": ["lost"]},
        ),
    ],
)
def test_as_people_save_it(saved, text, options):
    data = read_csv(saved(text, "pots.csv"), **options)
    assert data.schema.names == ("x", "hue", "ok")
    assert data.to_rows() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;c\n1,5;a\n2;b\n", "line 2: column 'x': '1,5' .*--decimal-comma"),
        ("x;y\n1,5;2,5\n3,5;4,5\n", "line 2: column 'x': '1,5' .*--decimal-comma"),
        ("name\nSmith, Jo\nDoe, Al\n", "line 1: .*1 name, but line 2 has 2 cells"),
        ("x,c,\n1,5,a,\n2,5,b,\n", "line 1: .*2 names, but line 2 has 3 cells"),
        (
            "x,c\n1,a\nlost,b\n3,a\n",
            "line 3: column 'x': 'lost' .*--missing .lost.;.*--nominal .x.",
        ),
        ('x,c\n"$1,200",a\n$30,b\n', "line 2: .*formatted number"),
        ("x,c\n12%,a\n30%,b\n", "line 2: .*formatted number"),
        ("day,x\n2024-03-02,1\n2024-03-03,2\nsoon,3\n", "line 4: column 'day': 'soon' is no date"),
        ("zip,c\n01234,a\n90210,b\n", "line 2: .*--string"),
        ("1,2,a\n3,4,b\n", "line 1: .*--no-header"),
        ("x,c\n€5,a\n$6,b\n", r"different units \(\$, €\)"),
        ("x,c\n1,a\n2\n3,b\n", "line 3: .*1 cell for 2 columns"),
        ("x,c\n1,a\n2,b,c\n3,b\n4,a\n", "line 3: .*3 cells for 2 columns"),
        ('x,c\n1,"a\n2,b\n', "line 2: .*quotes"),
        ("x,c\n1,a\nx,c\n", "line 3: the header is repeated"),
        ("x,c\n1,é\n".encode("cp1252"), "line 2: .*--encoding"),
        ("", "empty"),
    ],
)
def test_what_is_ambiguous_names_the_cell_and_the_option(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_csv(saved(text, "pots.csv"))


def test_what_looks_like_a_slip_warns(saved):
    with pytest.warns(DataWarning, match="both 'café' and 'CAFÉ"):
        data = read_csv(saved("x,c\n1,café\n2,cafe\u0301\n3,CAFÉ.\n", "t.csv"))
    assert data.column("c") == ["café", "café", "CAFÉ."]


@pytest.mark.parametrize("text", ["2 Mar 2024", "March 2, 2024", "2024/03/02", "02-Mar-2024"])
def test_dates_that_one_pattern_reads_are_dates(saved, text):
    assert read_csv(saved(f'day,x\n"{text}",1\n', "t.csv")).column("day") == [1709337600000]


@pytest.mark.parametrize(("text", "pattern"), [("02/03/2024", "dd/MM/yyyy"), ("3.2.24", "M.d.yy")])
def test_dates_that_two_patterns_read_need_theirs(saved, text, pattern):
    path = saved(f"day,x\n{text},1\n", "t.csv")
    with pytest.raises(DataError, match="2024-03-02, pass --date-format"):
        read_csv(path)
    assert read_csv(path, date_format=pattern).column("day") == [1709337600000]


def test_serial_dates_stay_numbers_with_a_warning(saved):
    path = saved("start_date,updates\n45352,45352\n", "t.csv")
    with pytest.warns(DataWarning, match=r"'start_date'.*count of days") as caught:
        assert read_csv(path).to_rows() == [[45352, 45352]]
    assert len(caught) == 1


def test_what_no_pattern_reads_stays_as_written(saved):
    with pytest.warns(DataWarning, match="stay text"):
        data = read_csv(saved("day,x\n13/1/2024,1\n1/14/2024,2\n", "t.csv"))
    assert data.column("day") == ["13/1/2024", "1/14/2024"]
    assert read_csv(saved("v,x\n1.0.2,1\n1.0.3,2\n", "t.csv")).column("v") == ["1.0.2", "1.0.3"]


@pytest.mark.parametrize(
    ("cell", "moment", "written"),
    [
        ("1970-01-01T00:00:01.250000", 1250, "1970-01-01T00:00:01.250"),
        ("1970-01-01 00:00:00.5", 500, "1970-01-01 00:00:00.500"),
        ("1970-01-01 00:01", 60_000, "1970-01-01 00:01:00"),
        ("1970-01-01T00:00:01Z", 1000, "1970-01-01T00:00:01Z"),
        ("1970-01-01 03:00:00+02:00", 3_600_000, "1970-01-01 01:00:00Z"),
    ],
)
def test_iso_times_are_dates_and_keep_a_zone(saved, cell, moment, written):
    data = read_csv(saved(f"at,c\n{cell},a\n", "t.csv"))
    assert data.column("at") == [moment]
    assert saved(data, "out.csv").read_text() == f"at,c\n{written},a\n"


def test_formatted_numbers_read_once_their_marks_are_named(saved):
    path = saved('pay,share\n"-$1,200.50",12 %\n$30,n/a\n', "t.csv")
    assert read_csv(path, numeric="pay,share", thousands=",").to_rows() == [
        [-1200.5, 12],
        [30, None],
    ]
    path = saved("a;b\n1.200;x\n950;y\n", "t.csv")
    assert read_csv(path, thousands=",").column("a") == [1.2, 950]
    assert read_csv(saved("a;b\n1.200;0.5\n", "sure.csv")).to_rows() == [[1.2, 0.5]]
    assert read_csv(path, decimal_comma=True, thousands=".").column("a") == [1200, 950]
    with pytest.raises(DataError, match="'1,5'"):
        read_csv(saved('a,b\n"1,5",x\n', "t.csv"), thousands=",")


def test_numbers_in_different_units_are_refused(saved):
    for cells in ("€5\n$6", "5 kg\n6 lb"):
        with pytest.raises(DataError, match="different units"):
            read_csv(saved(f"x\n{cells}\n", "t.csv"), numeric="x", delimiter=",")
    assert read_csv(saved("x,c\n€5,a\n6 EUR,b\n", "t.csv"), numeric="x").column("x") == [5, 6]


def test_the_class_can_be_moved_last(cli, saved):
    path = saved("label,x\na,1\nb,2\n", "t.csv")
    assert '% arfftools class: "label"' in cli.ok("convert", path, "--class", "label").stdout
    assert cli.ok("convert", path, "--class", "label", "--class-last").stdout.endswith("1,a\n2,b\n")


def test_types_can_be_chosen(saved):
    data = read_csv(
        saved("a,b,c\n007,10,007\n8,9,x\n", "t.csv"), numeric="a", nominal="b", string="c"
    )
    assert data.to_rows() == [[7, "10", "007"], [8, "9", "x"]]
    assert data.schema.attributes[1].labels == ("9", "10")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "c,x\nNA,1\nMALE,2\n",
        "c,x\nNA,1\nYES,2\nNO,3\n",
        "c,x\nNA,1\nDE,NA\nFR,3\n",
        "c,x\nNA,1\nNY,2\nCA,3\n",
    ],
)
def test_na_among_other_labels_is_missing(saved, text):
    assert read_csv(saved(text, "t.csv")).column("c")[0] is None


def test_an_ordinary_table_is_read_without_a_word(cli):
    assert cli.ok("convert", SAMPLES / "penguins.csv").stderr == ""


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("'a b',c\n'x, y','it\\'s'\n'a 5\\%',?\n", [["x, y", "it's"], ["a 5%", None]]),
        ("a b,c\n'30-39',p\n'40-49',q\n", [["30-39", "p"], ["40-49", "q"]]),
        ("a b,c\n" + "p,q\n" * 60 + "'r s',q\n", [["p", "q"]] * 60 + [["r s", "q"]]),
        ("a b,c\n'Salem',p\nThe Shining,q\n", [["'Salem'", "p"], ["The Shining", "q"]]),
        ("a b,c\n'Tis so,p\nno,q\n", [["'Tis so", "p"], ["no", "q"]]),
    ],
)
def test_single_quotes_enclose_cells_where_a_writer_put_them(saved, text, rows):
    data = read_csv(saved(text, "t.csv"))
    assert data.schema.names == ("a b", "c")
    assert data.to_rows() == rows
    assert read_csv(saved(data, "out.csv")).to_rows() == rows


def test_quotes_that_are_text_survive_the_round_trip(saved):
    data = Dataset.from_rows(Schema("r", (Attribute("t", "string"),)), [["'a'"], ["'b'"]])
    assert read_csv(saved(data, "t.csv")).column("t") == ["'a'", "'b'"]


def test_what_wekas_saver_writes_is_read(weka, saved):
    schema = Schema("r", (Attribute("top speed"), Attribute("remark", "string")))
    rows = [[1.5, "it's 5%, or so"], [None, 'a "b"'], [3, "plain"]]
    path = saved("", "weka.csv")
    saver = weka.java("weka.core.converters.CSVSaver")()
    saver.setInstances(weka.load(saved(Dataset.from_rows(schema, rows))))
    saver.setFile(weka.java("java.io.File")(str(path)))
    saver.writeBatch()
    data = read_csv(path)
    assert data.schema.names == schema.names
    assert data.to_rows() == rows


@pytest.mark.parametrize("path", [IONOSPHERE, NOTES])
@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz"])
def test_there_and_back(saved, path, name):
    data = arfftools.read(path)
    assert read_csv(saved(data, name)).to_rows() == data.to_rows()
    assert_same(read_csv(saved(data, name), like=data.schema), data)


def test_weights_go_into_csv_only_if_they_may_be_lost(tmp_path):
    data = arfftools.read(WALKS)
    path = tmp_path / "walks.csv"
    with pytest.raises(DataError, match="lost-weights"):
        arfftools.write(data, path)
    arfftools.write(data, path, allow="lost-weights")
    assert read_csv(path, like=data.schema).to_rows() == data.to_rows()


def test_formulas_stay_text(tmp_path):
    texts = ["=1+1", "+cmd", "@SUM(A1)", "-2+3", "\t=1", "'=1", "-1", "two\nlines", "it's"]
    data = Dataset.from_rows(Schema("r", (Attribute("=name", "string"),)), [[t] for t in texts])
    arfftools.write(data, tmp_path / "safe.csv")
    arfftools.write(data, tmp_path / "raw.csv", raw_text=True)

    def cells(name):
        with open(tmp_path / name, newline="") as file:
            return [row[0] for row in csv.reader(file)]

    assert cells("safe.csv") == ["'=name", *(f"'{text}" for text in texts[:6]), *texts[6:]]
    assert cells("raw.csv") == ["=name", *texts]
    assert_same(read_csv(tmp_path / "safe.csv", like=data.schema), data)


def test_like_takes_columns_in_any_order_and_no_class(cli, saved):
    cli.ok("convert", SAMPLES / "pots.csv", "-o", "pots.arff")
    new = saved("clay,kiln temperature,depth,width\nporcelain,1250,3,20\n", "new.csv")
    cli.ok("convert", new, "--like", "pots.arff", "-o", "new.arff")
    assert arfftools.read(cli.folder / "new.arff").to_rows() == [[20, 3, "porcelain", 1250, None]]
    new.write_text("clay,kiln temperature,depth,width\nbone china,1250,3,20\n")
    done = cli.ok("convert", new, "--like", "pots.arff")
    assert done.stdout.endswith("20,3,?,1250,?\n")
    assert "'bone china'" in done.stderr


def test_other_commands_read_csv(cli):
    assert "J48" in cli.ok("evaluate", SAMPLES / "pots.csv").stdout.upper()


def test_a_code_for_missing_is_matched_as_a_number(saved):
    path = saved("x,y,c\n-999.0,0,a\n-999,00,-999.00\n-9.99e2,1,b\n", "t.csv")
    rows = read_csv(path, missing=["-999", "00"]).to_rows()
    assert rows == [[None, 0, "a"], [None, None, None], [None, 1, "b"]]


@pytest.mark.parametrize(
    "text",
    [
        ",x,c\n1,2.5,a\n2,3.5,b\n",
        '"","x","c"\n"1",2.5,"a"\n"2",3.5,"b"\n',
        "Unnamed: 0,x,c\n1,2.5,a\n2,3.5,b\n",
        '"x","c"\n"Fiat 128",2.5,"a"\n"Volvo",3.5,"b"\n',
        "x\tc\nBRCA1\t2.5\ta\nTP53\t3.5\tb\n",
        ",x,c\n007,2.5,a\n008,3.5,b\n",
    ],
)
def test_a_row_index_is_an_id(saved, text):
    data = read_csv(saved(text, "t.csv"))
    assert [attribute.mark for attribute in data.schema.attributes] == ["id", None, None]
    assert data.schema.attributes[0].kind == "string"
    assert data.schema.names[1:] == ("x", "c")
    assert [row[1:] for row in data.to_rows()] == [[2.5, "a"], [3.5, "b"]]


def test_an_id_keeps_its_zeros_unasked(saved):
    data = arfftools.read(saved("x,c,account\n1,a,007\n2,b,12\n", "t.csv"), id_attributes="account")
    assert data.column("account") == ["007", "12"]
    assert data.schema.class_attribute.name == "c"


@pytest.mark.parametrize("ids", [["1", "2"], ["NA", "null"], ["12E4567", "5"], ["1.0", "1"]])
def test_an_id_is_a_string_as_written(saved, ids):
    path = saved("n,,x,c\n{},,1,a\n{},,2,b\n".format(*ids), "t.csv")
    data = read_csv(path, id_attributes="n")
    assert data.schema.attributes[0] == Attribute("n", "string", mark="id")
    assert data.column("n") == ids


def test_an_id_is_counted_among_the_columns_that_are_kept(saved):
    text = "x,,n,c\n" + "1,NA,007,a\n" * 300
    assert read_csv(saved(text, "t.csv"), id_attributes="2").to_rows()[0] == [1, "007", "a"]
    late = read_csv(saved(text + "1,08,007,a\n", "t.csv"), id_attributes="2", numeric="n")
    assert late.to_rows()[-1] == [1, "08", 7, "a"]


def test_a_row_index_can_be_a_predictor(saved):
    data = read_csv(saved(",x,c\n0,2.5,a\n", "t.csv"), id_attributes="none")
    assert data.schema.attributes[0] == Attribute("column1")


def test_an_id_of_c45_is_kept_as_written(saved):
    names = saved("a, b.\nn: continuous.\nx: continuous.\n", "t.names")
    saved("007, 1, a\n1.10, 2, b\n", "t.data")
    assert arfftools.read(names, id_attributes="n").column("n") == ["007", "1.10"]


def test_a_column_without_a_name_is_kept_if_it_has_values(saved):
    assert read_csv(saved(",x,,c,\n,1,,a,\n,2,,b,\n", "t.csv")).schema.names == ("x", "c")
    assert read_csv(saved("x,y,\n1,2,a\n3,4,b\n", "t.csv")).column("column3") == ["a", "b"]


def test_decimal_commas_in_every_row_are_not_taken_for_row_names(saved):
    with pytest.raises(DataError, match="2 names, but line 2 has 3 cells"):
        read_csv(saved('"x","c"\n7,5,a\n3,5,b\n', "t.csv"))


def test_the_csv_modules_limit_is_left_alone(saved):
    before, long = csv.field_size_limit(), "word " * 100_000
    assert read_csv(saved(f'x, t\n1, "{long}"\n', "t.csv")).column("t") == [long]
    assert csv.field_size_limit() == before


def test_new_rows_take_their_types_from_training(saved):
    trained = read_csv(saved("zip,n,c\n01,1,a\n2,2,b\n", "old.csv"), nominal="zip,n").schema
    new = read_new_rows(saved("note,n,zip\n007,2.0,2\nx,7,01\n", "new.csv"), trained).collect()
    assert new.to_rows() == [["007", "2", "2"], ["x", "7", "01"]]
    assert new.schema.attributes[1].labels == ("1", "2", "7")
    assert new.schema.class_index is None


def test_a_failure_midway_reaches_the_next_stage(cli, saved):
    rows = "1\n" * 2**20
    path = saved(f"@relation r\n@attribute x numeric\n@data\n{rows * 3}oops\n")
    cut_short = cli.run("convert", path, "--to", "csv").stdout
    assert cut_short.startswith("x\n1\n")
    assert "earlier stage" in cli.fails("convert", "--from", "csv", stdin=cut_short)
    assert "earlier stage" in cli.fails(
        "convert", saved("x\r\n1\r\n{arfftools failed}\r\n", "a.csv")
    )


def test_new_rows_may_have_ids_of_another_kind(saved):
    trained = read_csv(saved("n,c\n1,a\n", "old.csv"), id_attributes="n").schema
    assert read_new_rows(saved("n\nA7\n", "new.csv"), trained).collect().to_rows() == [["A7"]]


def test_an_id_loses_its_mark_in_csv_and_says_so(cli, saved):
    done = cli.ok("convert", saved(",x,c\n0,1.5,a\n", "t.csv"), "--to", "csv")
    assert "'column1' is no predictor: give later commands --id" in done.stderr

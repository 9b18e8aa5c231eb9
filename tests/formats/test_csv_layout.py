"""Which rows of a table are its names, and which are its data."""

import pytest

from arfftools import DataError, DataWarning, read_csv
from arfftools.support.weka_mode import weka_mode

SHOPS = "shop,sales,profit\nA,10,1.5\nB,20,2.5\nC,30,3.5\n"
SHOP_ROWS = [["A", 10, 1.5], ["B", 20, 2.5], ["C", 30, 3.5]]


@pytest.fixture
def read(saved):
    return lambda text, **options: read_csv(saved(text, "t.csv"), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "above",
    [
        "Shops\n",
        "Shops of 2024\n\n",
        "Shops,,\n,,\ndraft,,\n",
        '"Shops, by sales"\n',
        "Town,Oslo\nYear,2024\n\n",
        '# Exported\n# by "Jo, 5\n#\n',
        "#one\n#two, three\n",
        "% a, b, c, d\n\n",
        "# a remark\n" * 400,
        "# a remark\nShops\n\n",
    ],
)
def test_what_stands_above_the_header_is_left_out(read, above, delimiter):
    data = read((above + SHOPS).replace(",", delimiter))
    assert data.schema.names == ("shop", "sales", "profit")
    assert data.to_rows() == SHOP_ROWS


def test_a_comment_with_a_cell_for_each_column_is_left_out_with_a_warning(read):
    with pytest.warns(DataWarning, match="taken for a comment.*--skip-lines 1"):
        assert read("# May, June, July\n" + SHOPS).to_rows() == SHOP_ROWS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("#,name\n1,Ann\n", ("#", "name"), 1),
        ("# of rooms,price\n1,5\n2,6\n", ("# of rooms", "price"), 2),
        ("## made by a tool\n#CHROM,POS\n1,5\n2,6\n", ("#CHROM", "POS"), 2),
        ("#tag,n\n#a,1\n#b,2\nc,3\n", ("#tag", "n"), 3),
        ("land,2019,2020\nA,1,2\nB,3,4\n", ("land", "2019", "2020"), 2),
        ("id,0,1,2\n1,0,1,5\n2,0,7,2\n", ("id", "0", "1", "2"), 2),
        ("sex,kind,other\n" + "m,p,other\nf,q,some\n" * 3, ("sex", "kind", "other"), 6),
    ],
)
def test_odd_names_are_names(read, text, names, rows):
    data = read(text)
    assert data.schema.names == names
    assert len(data) == rows


@pytest.mark.parametrize(
    "text",
    [
        "0,tcp,0,491\n0,udp,0,146\n2,tcp,0,0\n",
        "0,icmp,7,0\n0,udp,0,146\n2,tcp,0,0\n",
        "5.1,3.5,setosa\n4.9,3,setosa\n7,3.2,versicolor\n",
        "5.1,0.5,1.4\n4.9,3,1.3\n",
        "p,x\ne,x\np,y\n",
        "2024-01-01,3.5\n2024-01-02,4\n",
    ],
)
def test_a_first_row_that_can_only_be_data_is_data(read, text):
    data = read(text)
    assert data.schema.names[0] == "column1"
    assert data.to_rows() == read(text, header=False).to_rows()


@pytest.mark.parametrize(
    "text",
    [
        "400.5,401,401.5\n0.3,0.1,0.2\n",
        "0,1,2,spam\n5,3,4,spam\n1,0,2,ham\n",
        "dose,0,0,10\nAnn,0,2,3\n",
        "yes\nno\nyes\n",
    ],
)
def test_a_first_row_that_may_be_either_is_refused(read, text):
    with pytest.raises(DataError, match=r"--no-header.*--header"):
        read(text)
    assert len(read(text, header=True)) + 1 == len(read(text, header=False))


def test_a_repeated_name_is_numbered(read):
    with pytest.warns(DataWarning, match="'x' is repeated, so it becomes 'x_3'"):
        data = read("x,x,x_2,x\n1,2,3,4\n")
    assert data.schema.names == ("x", "x_3", "x_2", "x_4")
    assert data.to_rows() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    "below",
    [
        "Total,60,7.5\n",
        "Grand total,60,\n\n",
        "Summe,60,8\n",
        "All shops total,60,7.5\n",
        "Average,20,2.5\n",
        "Total,60,7.5\nMean,20,2.5\nMax,30,3.5\n",
        "Total,60,7.5\n\nSource: us\n",
        ",60,7.5\n",
        "Yhteensä,60,7.5\n* in May,,\n",
        ",,\nSource: us,,\n* in May,,\n",
        "# the end, at last\n",
        "(3 rows)\n",
        "\nAll figures are estimates\n",
    ],
)
def test_totals_and_notes_are_no_data(read, below):
    with pytest.warns(DataWarning, match="so the data ends above it"):
        assert read(SHOPS + below).to_rows() == SHOP_ROWS


@pytest.mark.parametrize("first_cells", [("1", "2"), ("1970-01-01", "1970-01-02")])
def test_a_total_does_not_decide_its_columns_type(read, first_cells):
    text = "key,x\n{},1\n{},2\n".format(*first_cells)
    with pytest.warns(DataWarning, match="line 4: this is a row of totals"):
        assert read(text + "Total,3\n").schema == read(text).schema


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        SHOPS + "Total Recall,5,1\n",
        SHOPS + "Max,30,3.5\n",
        SHOPS + "D,,\n",
        SHOPS + "D,60,1\n",
        "land,x,y\nSri Lanka,1,2\nNew Zealand,,\n",
        "sex,n\nm,1\nf,2\ntotal,3\nm,4\nf,5\ntotal,9\n",
        "grade,n\naverage,2\ngood,3\npoor,1\naverage,2\n",
        "c,x\na,1\nb,2\nc,3\n",
        "c,x\n" + "a,0\n" * 9 + "b,1\nb,1\n",
        "text,c\nit was a fine day,a\nNote: call me,\n",
    ],
)
def test_last_rows_that_only_resemble_a_footer_are_data(read, text):
    assert len(read(text)) == text.count("\n") - 1


def test_the_footer_can_be_given_and_weka_has_none(read):
    text = SHOPS + "Total,60,7.5\n"
    assert read(text, skip_footer=2).to_rows() == SHOP_ROWS[:2]
    assert len(read(text, skip_footer=0)) == 4
    with weka_mode():
        assert len(read(text)) == 4

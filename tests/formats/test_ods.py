import zipfile

import pytest

import arfftools
from arfftools import DataError

HIDDEN = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'


def cell(attributes="", inside=""):
    return f"<table:table-cell {attributes}>{inside}</table:table-cell>"


def text(words, attributes=""):
    return cell(f'office:value-type="string" {attributes}', f"<text:p>{words}</text:p>")


def typed(kind, value, attributes=""):
    name = "value" if kind == "float" else f"{kind}-value"
    return cell(f'office:value-type="{kind}" office:{name}="{value}" {attributes}')


def row(*cells, repeats=1):
    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def sheet(name, *rows, style="shown"):
    start = f'<table:table table:name="{name}" table:style-name="{style}">'
    return f"{start}{''.join(rows)}</table:table>"


@pytest.fixture
def ods(tmp_path):
    def save(*sheets):
        with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f"<office:body>{HIDDEN}{''.join(sheets)}</office:body>")
        return tmp_path / "t.ods"

    return save


def test_each_type_of_cell_is_read(ods):
    comment = "<office:annotation><text:p>unsure</text:p></office:annotation>"
    words = '<text:p>a<text:s text:c="2"/><text:span>b</text:span>c</text:p><text:p>d</text:p>'
    cells = (
        typed("float", 1.5, 'table:number-columns-repeated="2"'),
        typed("boolean", "true"),
        typed("date", "1970-01-02"),
        typed("time", "PT36H30M00.5S"),
        typed("time", "-P1DT1H"),
        cell('office:value-type="string"', comment + words),
        cell('table:number-columns-repeated="16000"'),
    )
    blank = row(cell('table:number-columns-repeated="16384"'), repeats=1_000_000)
    path = ods(sheet("s", row(*map(text, "abcdefg")), row(*cells, repeats=2), blank))
    expected = [1.5, 1.5, "TRUE", 86_400_000, 131_400.5, -90_000, "a  bc\nd"]
    assert arfftools.read(path).to_rows() == [expected] * 2


def test_merged_cells_and_formulas_are_as_in_excel(ods):
    first = row(
        text("north", 'table:number-rows-spanned="3"'), typed("float", 1), typed("float", 2)
    )
    covered = "<table:covered-table-cell/>", typed("float", 3)
    header = row(*map(text, "abc"))
    path = ods(sheet("s", header, first, row(*covered, repeats=3)))
    assert arfftools.read(path).column("a") == ["north", "north", "north", None]
    path = ods(sheet("s", header, first, row(*covered, cell('table:formula="of:=1+1"'))))
    with pytest.raises(DataError, match="formula in C3 was saved without its value"):
        arfftools.read(path)


def test_libreoffices_truth_values_are_labels(ods):
    def shown(number, words, formula=""):
        attributes = f'{formula} office:value-type="float" office:value="{number}"'
        return cell(attributes, f"<text:p>{words}</text:p>")

    cells = (
        shown(1, "TRUE", 'table:formula="of:=TRUE()"'),
        shown(0, "FALSCH", 'table:formula="of:=[.A2]&gt;5"'),
        shown(0, "nil"),
        shown(1, "1"),
    )
    path = ods(sheet("s", row(*map(text, "abcd")), row(*cells)))
    assert arfftools.read(path).to_rows() == [["TRUE", "FALSE", 0, 1]]


def test_only_the_sheet_that_is_read_must_be_within_the_limits(ods):
    vast = row(typed("float", 1, 'table:number-columns-repeated="90"'), repeats=1_000_000)
    path = ods(
        sheet("hidden", row(text("h")), style="h"),
        sheet("small", row(text("x")), row(typed("float", 2))),
        sheet("vast", vast),
        sheet("wordy", row(text("a" * 32_000), repeats=10_000)),
    )
    assert arfftools.read(path, sheet="small").to_rows() == [[2]]
    with pytest.raises(DataError, match="the sheets 'vast', 'wordy' each hold a table"):
        arfftools.read(path)
    with pytest.raises(DataError, match="1,000,000 rows and 90 columns, past the limit"):
        arfftools.read(path, sheet="vast")
    with pytest.raises(DataError, match="more text than the limit"):
        arfftools.read(path, sheet="wordy")


@pytest.mark.parametrize("broken", ["<table:table>", sheet("s", row(typed("float", "one")))])
def test_damage_is_named(ods, broken):
    with pytest.raises(DataError, match="the workbook is damaged"):
        arfftools.read(ods(broken))

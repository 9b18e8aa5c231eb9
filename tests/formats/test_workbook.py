import datetime
import itertools
import re
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pytest
import xlsxwriter
from support.datasets import assert_same

import arfftools
from arfftools import DataError, DataWarning, OptionError
from arfftools.formats.workbook import excel
from arfftools.formats.workbook.sheet import cell_name
from arfftools.support import limits

TABLE = [
    ["width", None, "fired", "day", "sold", "kind"],
    [1.5, None, datetime.datetime(2024, 3, 2), datetime.date(2024, 3, 2), True, "jug"],
    [],
    ["2", None, datetime.datetime(2024, 3, 2, 9, 30), None, False, 7],
    ["#DIV/0!", None, None, datetime.date(1999, 1, 31), True, "cup"],
]
AS_CSV = """width,fired,day,sold,kind
1.5,2024-03-02 00:00:00,2024-03-02,TRUE,jug
2,2024-03-02 09:30:00,,FALSE,7
#DIV/0!,,1999-01-31,TRUE,cup
"""


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()  # its first sheet stays empty
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "pots.xlsx")
        return tmp_path / "pots.xlsx"

    return save


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return path


@pytest.mark.parametrize("label", ["jug, tall", "jug\ntall", '12" plate', 'jug","cup'])
def test_a_cell_may_hold_the_marks_of_csv(workbook, label):
    rows = [["width", "kind"], [1, label], [2, "cup"], [3, label], [4, "cup"]]
    assert arfftools.read(workbook(pots=rows)).to_rows() == rows[1:]


def test_a_sheet_gives_what_its_csv_gives(workbook, saved):
    expected = arfftools.read(saved(AS_CSV, "pots.csv"))
    assert [a.kind for a in expected.schema.attributes[:3]] == ["numeric", "date", "date"]
    assert_same(arfftools.read(workbook(pots=TABLE)), expected)
    titled = workbook(pots=[[], ["Pots of 2024"], ["draft"], [], *([None, *r] for r in TABLE)])
    assert_same(arfftools.read(titled), expected)


def test_the_options_of_csv_apply(cli, workbook):
    path = workbook(pots=[["Pots", 2024], [], ["x", "y", "c"], ["cm"], ["1,5", 2.5, "a"]])
    assert "pots.xlsx: line 4: " in cli.fails("convert", path)
    options = "--skip-lines", 2, "--skip-rows", 1, "--decimal-comma"
    assert cli.ok("convert", path, *options).stdout.endswith("@data\n1.5,2.5,a\n")


def test_sheets_are_chosen_by_name_or_number(workbook):
    path = workbook(old=[["x"], [1]], new=[["x"], [2]])
    with pytest.raises(DataError, match=r"each hold a table.*--sheet .old.*--sheet .new."):
        arfftools.read(path)
    for sheet in ("new", "3"):
        assert arfftools.read(path, sheet=sheet).to_rows() == [[2]]
    with pytest.raises(OptionError, match="has 'Sheet', 'old', 'new'"):
        arfftools.read(path, sheet="newer")


def test_a_sheet_of_notes_is_passed_over(workbook):
    table = [["x", "c"], [1, "a"]]
    notes = [["Exported in May"], ["by Jo"]]
    with warnings.catch_warnings(action="error"):
        assert arfftools.read(workbook(pots=table, notes=notes)).to_rows() == [[1, "a"]]
    with pytest.warns(DataWarning, match="'pots' is read"):
        assert arfftools.read(workbook(notes=notes, pots=table)).to_rows() == [[1, "a"]]


def test_formulas_without_values_do_not_matter_in_a_row_of_totals(workbook):
    path = workbook(pots=[["c", "x"], ["a", 1], ["b", 2], [], ["Total", "=SUM(B2:B3)"]])
    assert arfftools.read(path).to_rows() == [["a", 1], ["b", 2]]


def test_an_xls_files_formulas_without_values_are_refused():
    path = Path(__file__).with_name("xlwt.xls.gz")  # as xlwt 1.3.0 saved it
    with warnings.catch_warnings(action="error"):
        assert arfftools.read(path, sheet="values").to_rows() == [[1, 2, None], [2, 4, None]]
    with pytest.raises(DataError, match="formula in B3 was saved without its value"):
        arfftools.read(path, sheet="formulas")


def test_a_formula_gives_its_stored_value(workbook):
    path = workbook(pots=[["x", "twice"], [2, "=A2*2"]])
    with pytest.raises(DataError, match=r"formula in B2 was saved without its value.*recalculate"):
        arfftools.read(path)
    with zipfile.ZipFile(path) as archive:
        unstored = archive.read("xl/worksheets/sheet2.xml").partition(b"</f>")[2].split(b"</c>")[0]
    path = rewritten(path, b"</f>" + unstored, b"</f><v>4</v>")
    assert arfftools.read(path).to_rows() == [[2, 4]]


def test_the_index_of_a_frame_is_an_id(tmp_path):
    pandas.DataFrame({"x": [2.5, 1], "c": ["a", "b"]}).to_excel(tmp_path / "frame.xlsx")
    data = arfftools.read(tmp_path / "frame.xlsx")
    assert data.to_rows() == [["0", 2.5, "a"], ["1", 1, "b"]]
    assert data.schema.attributes[0].mark == "id"


def test_hidden_rows_are_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.set_row(1, options={"hidden": True})
    assert arfftools.read(tmp_path / "t.xlsx").column("x") == [1, 2]


def test_the_zero_that_stands_for_a_formulas_value_is_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 2, "=A2*2"])
        sheet.write_formula(3, 0, "=A2*3", None, 6)
    with pytest.raises(DataError, match="formula in A3 was saved without its value"):
        arfftools.read(path)
    with warnings.catch_warnings(action="error"):  # as Excel saves it, having computed
        assert arfftools.read(rewritten(path, b' fullCalcOnLoad="1"', b"")).column("x") == [2, 0, 6]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Pots")
        for column, name in zip("BCD", ["site", "low", "high"], strict=True):
            sheet.merge_range(f"{column}3:{column}4", name)
        sheet.merge_range("B5:B7", "north")
        sheet.write_row("C5", [1, 2])
        sheet.merge_range("C6:D6", "n/a")
        sheet.write_row("C7", [4, 5])
    rows = arfftools.read(path).to_rows()
    assert rows == [["north", 1, 2], ["north", None, None], ["north", 4, 5]]


def test_a_value_merged_across_columns_of_data_is_refused(tmp_path):
    def sheet_with(merged, value):
        book = openpyxl.Workbook()
        for row in (["x", "y", "c"], ["p", "q", "a"], ["r", "s", "b"], ["t", "u", "b"]):
            book.active.append(row)
        book.active.merge_cells(merged)
        book.active[merged.partition(":")[0]] = value
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    with pytest.raises(DataError, match="line 3: the merged cell A3:B3 has one value"):
        arfftools.read(sheet_with("A3:B3", "v"))
    with pytest.raises(DataError, match=r"A1:B1 is one name.*--skip-lines 1.*--header"):
        arfftools.read(sheet_with("A1:B1", "group"))
    assert arfftools.read(sheet_with("C3:D3", "wide")).column("c") == ["a", "wide", "b"]


def test_times_and_durations_are_seconds(workbook):
    rows = [["start", "span"], [datetime.time(9, 30), datetime.timedelta(hours=36, seconds=0.5)]]
    assert arfftools.read(workbook(pots=rows)).to_rows() == [[34_200, 129_600.5]]
    for days in (b"1e12", b"-1e12"):
        path = workbook(pots=[["span"], [datetime.timedelta(days=77)]])
        with pytest.raises(DataError, match="a duration of millions of years"):
            arfftools.read(rewritten(path, b"<v>77</v>", b"<v>%s</v>" % days))


def test_an_id_comes_out_as_it_is_stored(cli, workbook):
    path = workbook(pots=[["id", "c"], ["1.10", "a"], ["3E2", "a"], [1234567890123456, "b"]])
    written = cli.ok("convert", path, "--id", "id", "--to", "csv").stdout
    assert written.split() == ["id,c", "1.10,a", "3E2,a", "1234567890123456,b"]


def test_a_stray_cell_on_another_sheet_does_not_matter(workbook):
    path = workbook(pots=[["x"], [1]], notes=[[None, None, "stray"]])
    rewritten(path, b'r="C1"', b'r="XFD1048576"')
    assert arfftools.read(path).to_rows() == arfftools.read(path, sheet="pots").to_rows() == [[1]]
    with pytest.raises(DataError, match="past the limit"):
        arfftools.read(path, sheet="notes")


@pytest.mark.parametrize("prefix", [b"", b"x:"])
def test_cells_without_positions_and_shared_text_are_counted_before_loading(
    tmp_path, monkeypatch, prefix
):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["x", "c"], *[[1, "long" * 25]] * 9]):
            sheet.write_row(row, 0, cells)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name in ("xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"):
        unplaced = re.sub(rb' r="\w+"', b"", parts[name])
        parts[name] = re.sub(rb"(</?)(?=\w)", rb"\1" + prefix, unplaced)
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    monkeypatch.setattr(excel, "BLOCK_BYTES", 150)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 20)
    assert len(arfftools.read(path)) == 9
    monkeypatch.setattr(excel.ExcelWorkbook, "sheet", None)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 19)
    with pytest.raises(DataError, match="10 rows and 2 columns"):
        arfftools.read(path)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 20)
    monkeypatch.setattr(limits, "MAX_SHEET_TEXT", 500)
    with pytest.raises(DataError, match="more text than the limit"):
        arfftools.read(path)


def test_the_quick_search_for_stray_cells_agrees_with_the_full_one():
    cells = [(row, column) for row in (0, 8, 9, 108, 109, 199) for column in (0, 24, 26, 53, 702)]
    for first, last in itertools.product(cells, repeat=2):
        rows = (f'<row><c r="{cell_name(*cell)}"><v>1</v></c></row>' for cell in (first, last))
        height, width = (max(pair) + 1 for pair in zip(first, last, strict=True))
        assert excel._extent("".join(rows).encode(), 0, 0) == (height, width)


def test_a_small_file_that_stands_for_a_vast_table_is_refused(workbook, monkeypatch):
    path = rewritten(workbook(pots=[["x", "y"], [1, 2]]), b'r="B2"', b'r="XFD1048576"')
    with pytest.raises(DataError, match="1,048,576 rows and 16,384 columns, past the limit"):
        arfftools.read(path)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to"):
        arfftools.read(path)


def test_what_is_no_workbook_is_named(workbook, saved):
    whole = workbook(pots=TABLE).read_bytes()
    for contents in (b"", b"x,c\n1,a\n", whole[:-100], whole[:200] + bytes(50) + whole[250:]):
        with pytest.raises(DataError, match=r"t\.xlsx: the workbook"):
            arfftools.read(saved(contents, "t.xlsx"))
    with pytest.raises(DataError, match="--from xlsx"):
        arfftools.read(saved(whole, "book"))
    assert len(arfftools.read(saved(whole, "book"), format="xlsx")) == 3


@pytest.mark.parametrize("member", ["xl/worksheets/sheet2.xml", "xl/styles.xml"])
def test_a_part_that_is_longer_than_it_claims_is_refused(workbook, member):
    path = workbook(pots=TABLE)
    with zipfile.ZipFile(path, "a") as archive:
        archive.getinfo(member).file_size -= 20
        archive.comment = b"changed"  # so that the index is written again
    with pytest.raises(DataError, match="the workbook is damaged"):
        arfftools.read(path)


def test_numbers_do_not_count_as_text(workbook, monkeypatch):
    path = workbook(pots=[["x", "y"], *([1 / row, 2 / row] for row in range(1, 99))])
    monkeypatch.setattr(limits, "MAX_SHEET_TEXT", 1000)
    assert arfftools.read(path).shape == (98, 2)

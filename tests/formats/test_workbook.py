import datetime
import sys
import zipfile

import openpyxl
import pandas
import pytest
from support.datasets import assert_same

import arfftools
from arfftools import DataError, DataWarning, OptionError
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


def test_a_sheet_gives_what_its_csv_gives(workbook, saved):
    expected = arfftools.read(saved(AS_CSV, "pots.csv"))
    assert [a.kind for a in expected.schema.attributes[:3]] == ["numeric", "date", "date"]
    assert_same(arfftools.read(workbook(pots=TABLE)), expected)
    titled = workbook(pots=[[], ["Pots of 2024"], ["draft"], [], *([None, *r] for r in TABLE)])
    with pytest.warns(DataWarning, match="taken for a title.*--skip-lines 4"):
        assert_same(arfftools.read(titled), expected)


def test_the_options_of_csv_apply(cli, workbook):
    path = workbook(pots=[["Pots", 2024], [], ["x", "y", "c"], ["cm"], ["1,5", 2.5, "a"]])
    assert "pots.xlsx: line 1: " in cli.fails("convert", path)
    options = "--skip-lines", 2, "--skip-rows", 1, "--decimal-comma"
    assert cli.ok("convert", path, *options).stdout.endswith("@data\n1.5,2.5,a\n")


def test_sheets_are_chosen_by_name_or_number(workbook):
    path = workbook(old=[["x"], [1]], new=[["x"], [2]])
    with pytest.warns(DataWarning, match="'old' is read.*--sheet .new."):
        assert arfftools.read(path).to_rows() == [[1]]
    for sheet in ("new", "3"):
        assert arfftools.read(path, sheet=sheet).to_rows() == [[2]]
    with pytest.raises(OptionError, match="has 'Sheet', 'old', 'new'"):
        arfftools.read(path, sheet="newer")


def test_a_formula_gives_its_stored_value(workbook):
    path = workbook(pots=[["x", "twice"], [2, "=A2*2"]])
    with pytest.warns(DataWarning, match="'twice' is empty; if it holds formulas"):
        arfftools.read(path)
    with zipfile.ZipFile(path) as archive:
        unstored = archive.read("xl/worksheets/sheet2.xml").partition(b"</f>")[2].split(b"</c>")[0]
    path = rewritten(path, b"</f>" + unstored, b"</f><v>4</v>")
    assert arfftools.read(path).to_rows() == [[2, 4]]


def test_the_index_of_a_frame_is_an_id(tmp_path):
    pandas.DataFrame({"x": [2.5, 1], "c": ["a", "b"]}).to_excel(tmp_path / "frame.xlsx")
    data = arfftools.read(tmp_path / "frame.xlsx")
    assert data.to_rows() == [[0, 2.5, "a"], [1, 1, "b"]]
    assert data.schema.attributes[0].mark == "id"


def test_opendocument_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="{}" office:value="{}" office:string-value="x"/>'
    cells = cell.format("string", "").replace(' office:value=""', ""), cell.format("float", 1.5)
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in cells)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert arfftools.read(tmp_path / "t.ods").column("x") == [1.5]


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


def test_a_missing_reader_gets_the_line_that_installs_it(workbook, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(OptionError, match=r"pip install 'arfftools\[all\]'"):
        arfftools.read(workbook(pots=TABLE))

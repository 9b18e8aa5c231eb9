"""Which format a name or a text stands for, compression, and what an output cannot hold."""

import bz2
import gzip
import io
import lzma
import os
import random
import shlex

import pytest
from support.places import IONOSPHERE, WALKS, needs_posix

import arfftools
from arfftools import DataError, Dataset, OptionError
from arfftools.support.weka_mode import weka_mode

ARFF = "% a, b\n\n @RELATION r\n@attribute x numeric\n@attribute c {a,b}\n@data\n1,a\n2,b\n"
CSV = "x,c\n1,a\n2,b\n"
ROWS = [[1, "a"], [2, "b"]]
PACKERS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


@pytest.fixture
def stdin(monkeypatch):
    def feed(contents):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(contents)))
        return "-"

    return feed


@pytest.mark.parametrize("text", [ARFF, CSV, "%up,c\n1,a\n2,b\n", "@data_id,c\n1,a\n2,b\n"])
@pytest.mark.parametrize("name", ["t", "t.txt", "t.data", "t.dat", "t.csv", "-"])
def test_the_text_tells_arff_from_csv(saved, stdin, text, name):
    source = stdin(text.encode()) if name == "-" else saved(text, name)
    assert arfftools.read(source).to_rows() == ROWS


def test_arff_below_a_stray_line_is_no_table(saved):
    with pytest.raises(DataError, match="line 1: no ARFF header"):
        arfftools.read(saved("# pots\n@relation r\n@attribute x real\n@data\n1\n2\n", "t.txt"))


def test_a_pipe_is_whole_after_a_long_look(stdin):
    text = ("% " + "-" * 1000 + "\n") * 2500 + ARFF
    data = arfftools.read(stdin(text.encode("utf-16")), encoding="utf-16")
    assert (data.to_rows(), len(data.schema.comments)) == (ROWS, 2501)


@needs_posix
def test_csv_options_apply_on_stdin_and_check_sees_the_format(cli):
    assert "1.5,a" in cli.ok("convert", "--decimal-comma", stdin="x;c\n1,5;a\n").stdout
    assert "0 errors" in cli.ok("check", stdin=CSV).stdout
    assert "line 9" in cli.run("check", stdin=ARFF + "3,z\n").stdout


def test_libsvm_under_any_name_is_not_taken_for_a_table(saved):
    assert arfftools.read(saved("+1 1:2 3:1\n-1 2:5\n", "a9a.t")).to_rows()[1] == [0, 5, 0, -1]


def test_a_name_or_option_that_says_arff_is_believed(saved):
    with pytest.raises(DataError, match="no ARFF header"):
        arfftools.read(saved(CSV, "t.arff"))
    with pytest.raises(DataError, match="no ARFF header"):
        arfftools.read(saved(CSV, "t.csv"), format="arff")
    with weka_mode(), pytest.raises(DataError, match="no ARFF header"):
        arfftools.read(saved(CSV, "t.txt"))


def test_another_programs_format_is_not_read_as_csv(saved):
    with pytest.raises(DataError, match=r"\.json is not a format that we read.*--from"):
        arfftools.read(saved('{"x": 1, "c": "a"}\n', "t.json"))
    assert arfftools.read(saved(CSV, "t.json"), format="csv").to_rows() == ROWS


@pytest.mark.parametrize("name", ["t.arff", "t.csv", "t.svm", "t"])
@pytest.mark.parametrize(
    "contents",
    [random.Random(0).randbytes(3000), b"\0\0\0\0\0\0\xf0?" * 50, b"%PDF-1.4\n%\xe2\xe3\n\xff\n"],
    ids=["random", "doubles", "PDF"],
)
def test_a_binary_file_is_not_told_to_try_an_encoding(saved, name, contents):
    with pytest.raises(DataError, match="binary data") as refusal:
        arfftools.read(saved(contents, name))
    assert "--encoding" not in str(refusal.value)


@pytest.mark.parametrize("ending", PACKERS)
@pytest.mark.parametrize("extension", [".arff", ".csv", ".parquet"])
def test_compressed_files_are_written_and_read(saved, stdin, extension, ending):
    data = arfftools.read(saved(CSV, "pots.csv"))
    plain = saved(data, f"pots{extension}").read_bytes()
    path = saved(data, f"pots{extension}{ending.upper()}")
    assert PACKERS[ending].decompress(path.read_bytes()) == plain
    back = arfftools.read(path)
    assert (back.to_rows(), back.schema.relation) == (ROWS, "pots")
    assert arfftools.read(stdin(path.read_bytes()), format=extension[1:]).to_rows() == ROWS


@pytest.mark.parametrize("ending", PACKERS)
def test_damaged_compression_is_refused(saved, ending):
    whole = PACKERS[ending].compress(IONOSPHERE.read_bytes())
    for contents in (whole[:-9], whole[:40] + bytes(40) + whole[80:]):
        with pytest.raises(DataError):
            arfftools.read(saved(contents, f"t.arff{ending}"))
    assert arfftools.read(saved("BZh9,c\n1,a\n2,b\n", "t.csv")).to_rows() == ROWS


def test_a_name_that_promises_another_format_is_refused(saved, tmp_path):
    data = arfftools.read(saved(ARFF))
    for name in ("t.h5", "t.JSON", "t.feather.gz"):
        with pytest.raises(OptionError, match=r"we do not write.*--to"):
            arfftools.write(data, tmp_path / name)
        assert not (tmp_path / name).exists()
        arfftools.write(data, tmp_path / name, format="arff")
        assert arfftools.read(tmp_path / name).to_rows() == ROWS
    with pytest.raises(OptionError, match=r"end the name in \.gz"):
        arfftools.write(data, tmp_path / "t.csv.zip", format="csv")
    assert "@data" in saved(data, "t.v2").read_text()


@pytest.mark.parametrize("name", ["t.csv", "t.libsvm"])
def test_weights_are_not_lost_unasked(tmp_path, name):
    data = Dataset.from_arrays([[1], [2]], [0, 1], weights=[1, 3])
    with pytest.raises(DataError, match=r"row weights; write ARFF or Parquet \(--allow lost-weig"):
        arfftools.write(data, tmp_path / name)
    assert os.listdir(tmp_path) == []
    arfftools.write(data, tmp_path / name, allow="lost-weights")
    assert arfftools.read(tmp_path / name).to_rows() == [[1, 0], [2, 1]]


def test_balanced_csv_needs_copies_of_rows(cli, saved):
    path = saved(ARFF + "3,b\n")
    assert "--method oversample" in cli.fails("balance", path, "-o", "out.csv")
    cli.ok("balance", path, "--method", "oversample", "-o", "out.csv")
    assert sorted(arfftools.read(cli.folder / "out.csv").column("c")) == list("aabb")
    assert "oversample" not in cli.fails("convert", WALKS, "-o", "out.csv")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_arff_declares_every_id_a_string(saved, tmp_path, is_sparse):
    declarations = "@attribute n real\n@attribute k {p,q}\n@attribute d date d/M/yyyy\n"
    text = f"@relation r\n{declarations}@attribute x real\n@data\n0,p,1/1/1970,1\n1.25,?,?,2\n"
    data = arfftools.read(saved(text), id_attributes="1-3")
    arfftools.write(data.to_sparse() if is_sparse else data, tmp_path / "out.arff", decimals=0)
    back = arfftools.read(tmp_path / "out.arff")
    assert [(a.kind, a.mark) for a in back.schema.attributes[:3]] == [("string", "id")] * 3
    assert back.to_rows() == [["0", "p", "1/1/1970", 1], ["1.25", None, None, 2]]


def test_one_note_says_how_to_drop_an_id_for_weka(cli, saved):
    path = saved("k,x,c\n7,1,a\n8,2,b\n", "t.csv")
    assert "Weka" not in cli.ok("convert", path, "--id", "k").stderr
    assert "Weka" not in cli.ok("convert", path, "--id", "k", "-o", "out.csv").stderr
    note = cli.ok("convert", path, "--id", "k", "-o", "out.arff").stderr
    assert note.count("Weka knows no ids") == 1
    command = shlex.split(note.partition("Weka knows no ids")[2].split("`")[1])
    assert cli.ok(*command[1:]).stdout.endswith("@data\n1,a\n2,b\n")

"""Broken and oversized input."""

import gzip

import pytest
from support import damage

import arfftools
from arfftools import DataError
from arfftools.support import limits

HEADER = "@relation r\n@attribute x numeric\n@attribute s string\n@attribute c {a,b}\n@data\n"


@pytest.mark.parametrize("batch", range(4))
def test_damage_gives_our_error_or_valid_data(tmp_path, batch):
    plain = damage.uncompiled_scanner()
    assert not plain.COMPILED
    valid = [damage.try_damaged(seed, tmp_path, plain) for seed in range(batch, 1000, 4)]
    assert any(valid)
    assert not all(valid)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,w", "2 values for 3 attributes"),
        ("1,w,a,b", "4 values for 3 attributes"),
        ("1,w,a 2,w,b", "6 values"),
        ("1,,a", "empty field"),
        ("1;w;a", "semicolons"),
        ("1,it's,a,b\n1,'", "'s,a,b' is not declared"),
        ("1,'it''s',a", "write a quote as"),
        ("1,50%,a", "%"),
        ("1_0,w,a", "'1_0' is not a number"),
        ("0x10,w,a", "not a number"),
        ("\u0661,w,a", "not a number"),
        ("1e,w,a", "not a number"),
        ("-,w,a", "not a number"),
        ("'',w,a", "not a number"),
        ("'?',w,a", "bare \\?"),
        ("1,w,A", "'A' is not declared"),
        ("1,w,a,{heavy}", "weight 'heavy'"),
        ("1,w,a,{2},3", "stray"),
        ("{0 1} {1 w}", "stray"),
        ("{0 1,0 2}", "ascending"),
        ("{-1 1}", "not a whole number"),
        ("{0 1,2000000000 1}", "index 2000000000 is out of range"),
        ("{99999999999999999999 1}", "index 99999999999999999999 is out of range"),
        ("{0}", "index-value pairs"),
        ("{arfftools failed}", "earlier stage"),
        ("@relation second", "join files"),
    ],
)
def test_a_bad_row_is_named(saved, row, cause):
    with pytest.raises(DataError, match=f"data.arff: line 8: .*{cause}"):
        arfftools.read(saved(f"{HEADER}1,w,a\n\n{row}\n2,w,b\n"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("@attribute x", "name and a type"),
        ("@attribute x integer {1,2,3}", "one weight"),
        ("@attribute x {a,b", "closing brace"),
        ("@attribute birth date numeric", "date pattern"),
        ("@attribute serial string numeric", "space needs quotes"),
        ("@attribute d date yyyy-MM-dd HH:mm", "quote it"),
        ("@attribute x numeric @attribute y numeric", "line of its own"),
    ],
)
def test_a_bad_declaration_is_named(saved, line, cause):
    with pytest.raises(DataError, match=f"line 2: .*{cause}"):
        arfftools.read(saved(f"@relation r\n{line}\n@data\n"))


def test_encodings_are_named_not_guessed(saved):
    text = f"% café\n{HEADER}1,é,a\n"
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        path = saved(text.encode(encoding))
        assert arfftools.read(path, encoding=encoding).column("s") == ["é"]
        with pytest.raises(DataError, match="--encoding"):
            arfftools.read(path)
    assert len(arfftools.read(saved(text.replace("1,é", "1,e").encode("cp1252")))) == 1


def test_a_cut_gzip_is_refused(saved):
    with pytest.raises(DataError, match="gzip data is damaged"):
        arfftools.read(saved(gzip.compress(f"{HEADER}1,w,a\n".encode())[:-9], "data.arff.gz"))


@pytest.mark.parametrize(("start", "line"), [("", 1), (HEADER, 6)])
def test_an_endless_line_is_refused(cli, saved, start, line):
    megabyte = gzip.compress(b"1" * 2**20)
    path = saved(gzip.compress(start.encode()) + megabyte * 10_000, "endless.arff.gz")
    assert f"line {line}: the line is longer than the limit" in cli.fails("info", path)


def test_deep_nesting_is_refused(saved):
    with pytest.raises(DataError, match="nest past the limit"):
        arfftools.read(saved("@relation r\n" + "@attribute bag relational\n" * 5000))


def test_too_many_attributes_are_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARFF_ATTRIBUTES", 2)
    with pytest.raises(DataError, match=r"line 4: .*past the limit of 2"):
        arfftools.read(saved(HEADER))


def test_holding_more_than_the_memory_limit_is_refused(saved, monkeypatch):
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.000001")
    with pytest.raises(DataError, match="ARFFTOOLS_MEMORY_GB"):
        arfftools.read(saved(HEADER + "1,w,a\n" * 100))


def test_check_lists_every_fault(cli, saved):
    path = saved(HEADER.replace("string", "text") + "1,w,a\n1,w\nq,w,z\n1,,w b\n")
    done = cli.run("check", path)
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stdout.splitlines()] == [
        f"line {number}" for number in (3, 7, 8, 8, 9)
    ]
    assert "5 errors, 0 warnings" in done.stderr


def test_check_portable_finds_what_other_readers_misread(saved):
    plain = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n7.5,a\n?,?\n"
    assert arfftools.check(saved(plain), portable=True) == []
    (fault,) = arfftools.check(saved(plain.replace("numeric", "integer")), portable=True)
    assert "liac-arff reads 'x' in row 1 as '7'" in fault.cause
    (fault,) = arfftools.check(saved(HEADER + "1,w,a\n"), portable=True)
    assert fault.cause.startswith("SciPy refuses")

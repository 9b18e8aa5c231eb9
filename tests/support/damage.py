"""Seeded damage to ARFF files. benchmarks/fuzz.py runs the same at length."""

import importlib.util
import random
import sys
import warnings
from pathlib import Path
from unittest import mock

import arfftools
from arfftools.formats import _numerals
from arfftools.formats.arff import _scanner, rows, text_cells
from arfftools.formats.arff.reader import open_arff
from support.datasets import assert_same

ORIGINALS = [
    b"@relation r\n@attribute x numeric\n@attribute y real [0,1]\n@attribute c {a,'b c',''}\n"
    b"@data\n1.5,-2e3,a\n?,0.12345678901234567,'b c',{2}\n{0 1,2 'b c'}\n"
    b"{},{0.5}\n'7' \"8\" '' % no\n",
    b"% c\r\n@relation 'a b'\r\n@attribute s string\r\n@attribute d date 'yy-MM-dd HH:mm Z'\r\n"
    b"@data\r\n'it\\'s \\101',\"21-03-04 05:06 +0100\"\r\nword,?\r\n{1 ?}\r\n",
    b"@relation r\n@attribute bag relational\n@attribute x numeric\n@attribute s string\n@end bag\n"
    b"@attribute c {a} {2}\n@data\n'1,a\\n2,\\'b c\\',{3}',a\n'',?\n{0 '{0 1}'}\n",
]
_PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r '\"%,.-+?\\{}09eE@\xff\xc3"),
    *(b"9" * 25, b"1e999", b"1e-999", b"0x1p99999", b"@data", b"@end", b"\\u0041", b"\xef\xbb\xbf"),
]


def uncompiled(module):
    """A compiled module as plain Python, where every index is checked."""
    with mock.patch.dict(sys.modules, {_numerals.__name__: _from_source(_numerals)}):
        return _from_source(module)


def uncompiled_scanner():
    return uncompiled(_scanner)


def _from_source(module):
    source = Path(module.__file__).with_name(f"{module.__name__.rpartition('.')[2]}.py")
    spec = importlib.util.spec_from_file_location("plain", source)
    plain = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(plain)
    return plain


def damaged(seed):
    chance = random.Random(seed)
    text = bytearray(chance.choice(ORIGINALS))
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        first = 0 if chance.random() < 0.2 else max(0, text.find(b"@data"))
        at = chance.randint(first, len(text))
        piece = chance.choice([*_PIECES, b"", text[chance.randint(0, at) : at][-20:]])
        text[at : at + chance.choice([0, 0, 1, 1, 4, len(text) * (chance.random() < 0.2)])] = piece
    return bytes(text)


def outcome(path, block_bytes):
    try:
        return open_arff(path, block_bytes=block_bytes).collect()
    except arfftools.DataError as error:
        return str(error)


def try_damaged(seed, folder, plain):
    """Our error or valid data, the same compiled or not and for any block size. True if valid."""
    path = folder / "damaged.arff"
    path.write_bytes(damaged(seed))
    with warnings.catch_warnings(action="ignore", category=arfftools.DataWarning):
        with (
            mock.patch.object(rows, "_scanner", plain),
            mock.patch.object(text_cells, "_scanner", plain),
        ):
            checked = outcome(path, 1 + seed % 40)
        fast = outcome(path, 2**20)
        faults = arfftools.check(path)
    if isinstance(fast, str):
        assert fast == checked
        assert ": line " in fast
        assert any(not fault.is_warning for fault in faults)
        return False
    assert_same(fast, checked)
    arfftools.write(fast, path)
    assert_same(arfftools.read(path), fast)
    return True

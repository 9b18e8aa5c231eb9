"""Standard streams, and replacing files."""

import contextlib
import gzip
import io
import os
from types import SimpleNamespace

import arfftools

TEXT = "@relation r\n\n@attribute é numeric\n\n@data\n1\n"


class Trickle(io.BytesIO):
    """A pipe whose bytes come one at a time."""

    def read1(self, size):
        return super().read1(1)


def test_gzip_is_known_however_slowly_it_comes(monkeypatch):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=Trickle(gzip.compress(TEXT.encode()))))
    assert arfftools.read("-").to_rows() == [[1]]


def test_redirected_standard_streams_are_used(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(TEXT))
    data = arfftools.read("-")
    for output in (io.StringIO(), io.TextIOWrapper(io.BytesIO(), "utf-8")):
        with contextlib.redirect_stdout(output):
            arfftools.write(data, "-")
        output.seek(0)
        assert output.read() == TEXT


def test_new_contents_are_on_disk_before_they_replace_the_old(saved, monkeypatch):
    path = saved(TEXT + "% old\n")
    synced = []
    monkeypatch.setattr(
        "os.fsync",
        lambda file: synced.append((os.fstat(file).st_size, b"old" in path.read_bytes())),
    )
    arfftools.write(arfftools.read(path), path)
    assert synced == [(len(TEXT.encode()), True)]

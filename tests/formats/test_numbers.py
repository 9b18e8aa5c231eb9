"""Numbers are written with the digits of Python's `repr`, compiled or not, on any threads."""

import math
from decimal import Decimal

import numpy as np
import pytest
from support.damage import uncompiled

import arfftools
from arfftools.data.core.texts import format_aligned, format_as_weka
from arfftools.formats import _formatter, numbers, output


def expected(number):
    if not math.isfinite(number):
        return "?" if math.isnan(number) else repr(number).replace("inf", "Infinity")
    if number and not 1e-5 <= abs(number) < 1e16:
        return repr(number).replace("e-0", "e-")
    return f"{Decimal(repr(number)):f}".removesuffix(".0")


def awkward_numbers(each):
    random = np.random.default_rng(23)
    edges = np.concatenate(
        [2.0 ** np.arange(-1074, 1024), [float(f"1e{power}") for power in range(-323, 309)]]
    )
    scales = 10.0 ** random.integers(-8, 18, each)
    positive = [
        *(edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)),
        [0, np.inf, np.nan, np.finfo(float).max, 999_999_999.999999, 1.2345678901234567e-5],
        np.arange(1, 200) * 5e-324,
        random.integers(0x7FF << 52, size=each).view(float),
        random.random(each) * scales,
        (random.random(each) * scales).astype(np.float32),  # their last digit is often a tie
        random.integers(2**53, size=each) * 2.0 ** random.integers(-6, 12, each),
        random.integers(10 ** random.integers(1, 17, each))
        / 10.0 ** random.integers(12, size=each),
    ]
    values = np.concatenate(positive)
    return values * random.choice([-1, 1], len(values))


def test_numbers_get_the_digits_of_repr():
    values = np.append(awkward_numbers(20_000), [0.0, -0.0, np.inf, -np.inf])
    assert numbers.format_each(values) == [expected(number).encode() for number in values.tolist()]


def test_the_formatter_stays_in_bounds_as_plain_python(monkeypatch):
    plain = uncompiled(_formatter)
    monkeypatch.setattr(numbers, "_formatter", plain)
    values = np.append(awkward_numbers(300)[::3], [-1.2345678901234568e-5, -0.0, -np.inf])
    values = values[~np.isnan(values)]
    assert numbers.format_each(values) == [expected(number).encode() for number in values.tolist()]
    for number, bits in zip(values.tolist(), values.view(np.uint64).tolist(), strict=True):
        text = bytearray(plain.LONGEST_NUMBER)
        assert text[: plain._number(text, 0, abs(number), bits)] == expected(number).encode()


@pytest.mark.parametrize("width", [3, 40])
def test_rows_of_any_layout_in_memory(tmp_path, width):
    values = np.random.default_rng(0).permutation(awkward_numbers(500))[:9600].reshape(width, -1).T
    values[2, 1:], values[4] = np.nan, -np.inf
    values[:, 0] = 1
    values.flags.writeable = False
    rows = ["\t".join(map(expected, row)).replace("?", "") for row in values[::2].tolist()]
    arfftools.write(arfftools.Dataset.from_arrays(values[::2]), tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().splitlines()[1:] == rows


def test_threads_keep_the_rows_in_order(monkeypatch, tmp_path):
    monkeypatch.setattr(output, "_CELLS_AT_ONCE", 20)
    monkeypatch.setattr("arfftools.support.parallel.cores", lambda: 4)
    data = arfftools.Dataset.from_arrays(np.arange(3000).reshape(-1, 3) / 7, ["a", "b"] * 500)
    arfftools.write(data, tmp_path / "out.arff")
    assert arfftools.read(tmp_path / "out.arff").to_rows() == data.to_rows()


@pytest.mark.parametrize("decimals", [0, 2, 6])
def test_the_format_of_reports_is_wekas(weka, decimals):
    theirs = weka.java("weka.core.Utils").doubleToString
    for number in (10.4, 99.6, 100.0, 0.125, -2.5, -0.0, -1e-9, 1e22, 0.1234565, np.nan):
        assert format_as_weka(number, decimals) == theirs(number, decimals)
        assert format_aligned(number, 12, decimals) == theirs(number, 12, decimals)

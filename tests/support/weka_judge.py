"""Compares what a line prints here with what it prints in real Weka."""

import re

import numpy as np

import arfftools
from arfftools.weka.table.scheme import UnsupportedError
from support import weka as real_weka
from support.weka_shell import here, in_weka, run_line

IDENTICAL, CLOSE, REFUSED = "identical", "within the agreement", "refused by name"
_NUMBER = re.compile(r"[-+]? ?\d+\.?\d*(?:E-?\d+)?")
_ONLY_IN_OLD_WEKA = re.compile(r"IB1|ChiSquared|SMOTE|J48 -R")  # J48 -R fails in 3.9.7
_SMO_ROWS = 3
# Which weights are exactly 0, how wide the numbers are, and how often a kernel was evaluated.
_OF_THE_SOLVER = re.compile(r" \* (\(\w+ized\)|<)|^=+$|^Number of kernel eval")


def verdict(line, folder):
    """One of the three above, or an AssertionError."""
    try:
        ours = _lines(run_line(line, folder, here))
    except UnsupportedError as error:
        names = re.findall(r"weka\.[\w.]*?(\w+)\b(?!\.)", line)
        if not any(name in str(error) for name in names):
            raise AssertionError(f"the refusal names nothing: {error}") from None
        return REFUSED
    except arfftools.ArffToolsError:
        ours = None
    program = in_weka(real_weka.version(old=bool(_ONLY_IN_OLD_WEKA.search(line))))
    theirs = _lines(run_line(_for_this_weka(line), folder, program))
    if ours is None:
        assert "xception" in program.errors, "only we fail"
        return REFUSED
    assert theirs or not program.errors, program.errors
    if re.search("IB1|J48 -R", line):  # 3.6 lays its report out in another way
        ours, theirs = ([x for x in lines if "Classified Inst" in x] for lines in (ours, theirs))
    if ours == theirs:
        return IDENTICAL
    for name, check in _AGREEMENTS.items():
        if re.search(rf"\b({name})\b", line):
            return check(ours, theirs)
    assert ours == theirs
    raise AssertionError


def _for_this_weka(line):
    """3.9 takes neither a classifier's -i nor -no-cv with -T, and wants a loader's file first."""
    line = re.sub(r"CSVLoader (-.*) (\S+)$", r"CSVLoader \2 \1", line)
    line = line.replace(" -no-cv", "") if re.search(r"-t \S+ -T", line) else line
    return re.sub(r" -i(?= -| &&|$)", "", line)


def _lines(text):
    """Without times and spacing, or what 3.6 says of its class loader."""
    lines = (" ".join(line.split()) for line in re.sub(r"[\d.]+ seconds", "", text).splitlines())
    return [line for line in lines if line and not line.startswith("[GenericPropertiesCreator]")]


def _layout(lines):
    return [_NUMBER.sub("#", line).replace(" ", "").replace("?", "#") for line in lines]


def _numbers(lines):
    return np.array([float(n.replace(" ", "")) for line in lines for n in _NUMBER.findall(line)])


def _starting(lines, start):
    return [line for line in lines if line.startswith(start)]


def _solved_otherwise(rows):
    def check(ours, theirs):
        ours, theirs = ([x for x in y if not _OF_THE_SOLVER.search(x)] for y in (ours, theirs))
        assert _layout(ours) == _layout(theirs)
        counts = (_numbers(_starting(x, "Correctly Classified"))[::2] for x in (ours, theirs))
        np.testing.assert_allclose(*counts, atol=rows)
        guesses = ([x.split()[2] for x in y if re.match(r"\d+ \d+:", x)] for y in (ours, theirs))
        assert sum(one != other for one, other in zip(*guesses, strict=True)) <= rows
        return CLOSE

    return check


def _up_to_sign(ours, theirs):
    assert len(ours) == len(theirs)
    assert _starting(ours, "@relation") == _starting(theirs, "@relation")
    np.testing.assert_allclose(*(np.abs(_numbers(x)) for x in (ours, theirs)), atol=1.1e-6)
    return CLOSE


def _up_to_rounding(ours, theirs):
    """Weka 3.6 rounds a half in the seventh decimal in another way."""
    assert _layout(ours) == _layout(theirs)
    np.testing.assert_allclose(_numbers(ours), _numbers(theirs), rtol=0, atol=1.1e-6)
    return CLOSE


_AGREEMENTS = {
    "SMO": _solved_otherwise(_SMO_ROWS),
    "Logistic": _solved_otherwise(0),
    "PrincipalComponents": _up_to_sign,
    "SMOTE": _up_to_rounding,
}

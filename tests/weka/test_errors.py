"""An error's fields let a Weka line name its own flags, with no sentence edited."""

import pickle

import pytest

from arfftools import DataError, DataWarning, OptionError
from arfftools.support.errors import warn
from arfftools.support.weka_mode import weka_mode

FLAGS = {"--dim": "-N", "--class": "-c"}


@pytest.mark.parametrize(
    ("error", "renamed"),
    [
        (OptionError("is too large", option="--dim"), "-N is too large"),
        (
            DataError("bad", "f", advice="name one with", advised_option="--class"),
            "f: bad; name one with -c",
        ),
        (DataError("bad", advice="raise", advised_option="--trees"), "bad"),
        (DataError("bad", advice="try --sparse"), "bad"),
        (
            DataError("bad", advice="see `arfftools rows --complete`"),
            "bad; see `arfftools rows --complete`",
        ),
        (
            DataError("the label 'a; --dim' is new", advice="add -o"),
            "the label 'a; --dim' is new; add -o",
        ),
    ],
)
def test_options_are_renamed_and_advice_for_others_is_dropped(error, renamed):
    assert str(pickle.loads(pickle.dumps(error))) == str(error)  # as from a study's worker
    error.rename_options(FLAGS)
    assert str(error) == renamed


def test_a_warning_advises_no_option_that_a_weka_line_lacks():
    with pytest.warns(DataWarning, match="^odd; try --sparse$"):
        warn("odd", advice="try --sparse")
    with weka_mode(), pytest.warns(DataWarning, match="^odd$"):
        warn("odd", advice="try --sparse")

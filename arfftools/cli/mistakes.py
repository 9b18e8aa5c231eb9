"""Errors for a command line that does not parse, each with a pointer to what was meant."""

import os
from collections.abc import Collection, Sequence

from arfftools.recipes.table import CLASSIFIERS
from arfftools.support.errors import OptionError, quoted, shell_line
from arfftools.support.guesses import option_hint, step_hint

# For a stray word of each kind: the options that may be meant. The first that is there is named.
_FOR_A_NUMBER = ("--rows", "--dim", "--clusters", "--bins", "--size", "--top", "--folds", "--first")
_FOR_AN_INPUT = ("--test",)
_FOR_A_MODEL = ("--model", "--filter")
_FOR_AN_OUTPUT = ("--output", "--train-out")
_FOR_A_RULE = ("--map", "--where")
_FOR_A_CONDITION = ("--if",)
_FOR_A_CLASSIFIER = ("--classifier",)
_FOR_A_RECIPE = ("--recipe",)
_FOR_NAMES = ("--attributes", "--class")
_IF_GIVEN_NAMES = {
    "select": "select picks columns by their scores; to keep named ones, use `remove --keep LIST`",
    "rename": "give --map OLD=NEW",
    "head": "to see only some columns, pipe them in from `remove --keep LIST`",
}


def no_such_command(word: str, names: Collection[str]) -> OptionError:
    if os.path.exists(word):
        advice = f"the command comes first, as in `{shell_line(['arfftools', 'head', word])}`"
    else:
        advice = step_hint(word, names) or "`arfftools --help` lists them"
    return OptionError(f"there is no command {quoted(word)}", advice=advice)


def no_such_option(flag: str, command: str, flags: Collection[str]) -> OptionError:
    advice = option_hint(flag, flags) or f"`arfftools {command} --help` lists them"
    return OptionError(f"{command} has no option {quoted(flag)}", advice=advice)


def stray_argument(words: Sequence[str], command: str, flags: Collection[str]) -> OptionError:
    """Make the error for bare words, of which only one can be the input."""
    inputs = [word for word in words if _is_data(word)]
    others = list(words)
    others.remove(inputs[0] if inputs else words[0])
    word = others[0]
    flag = next((flag for flag in _options_for(word) if flag in flags), None)
    if flag == "--class" and command in _IF_GIVEN_NAMES:
        advice = _IF_GIVEN_NAMES[command]
    elif flag:
        advice = f"did you mean {shell_line(['-o' if flag == '--output' else flag, word])}?"
    else:
        advice = f"one input is read; see arfftools {command} --help"
    return OptionError(f"{quoted(word)} is one argument too many", advice=advice)


def _is_data(word: str) -> bool:
    return word == "-" or (os.path.exists(word) and not _is_saved(word))


def _is_saved(word: str) -> bool:
    from arfftools.steps.store import is_stored

    return is_stored(word)


def _options_for(word: str) -> Sequence[str]:
    if os.path.exists(word):
        return _FOR_A_MODEL if _is_saved(word) else _FOR_AN_INPUT
    if word.removesuffix("%").replace(".", "", 1).isdecimal():
        return _FOR_A_NUMBER
    if "|" in word:
        return _FOR_A_RECIPE
    if any(sign in word for sign in ("<", ">", "==", "!=")):
        return _FOR_A_CONDITION
    if "=" in word:
        return _FOR_A_RULE
    first_name = word.lower().partition(":")[0].partition(",")[0]  # of ibk:3,nb
    if first_name in CLASSIFIERS:
        return _FOR_A_CLASSIFIER
    extension = os.path.splitext(word)[1].removeprefix(".")
    if extension in ("model", "filter"):
        return _FOR_A_MODEL
    return _FOR_AN_OUTPUT if extension.isalpha() else _FOR_NAMES

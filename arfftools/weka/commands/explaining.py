"""What the jobs share when they write our commands for a line."""

import os
from collections.abc import Sequence

from arfftools.data.core.dataset import Dataset
from arfftools.recipes.braces import as_alternatives
from arfftools.recipes.table import META
from arfftools.support.errors import (
    silenced,
)
from arfftools.support.options import option_arguments, option_words
from arfftools.support.weka_mode import weka_mode
from arfftools.weka.commands.job import OurCommand
from arfftools.weka.files.reading import read_data
from arfftools.weka.files.writing import DECIMALS
from arfftools.weka.fitting.steps import built, unfitted_steps
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.classes.meta import vote_of
from arfftools.weka.table.scheme import Routine, Scheme, UnsupportedError
from arfftools.weka.table.translation import calls_of, in_turn, warn_of_differences

ANY_FILE = "FILE"  # stands in where the line names none


def data_if_there(source: str, class_position: str) -> Dataset | None:
    """Read the line's input if it exists: most lines can be explained without."""
    if not os.path.isfile(source):
        return None
    with weka_mode():
        return read_data(source, class_position).collect()


def recipe_calls(scheme: Scheme, data: Dataset | None) -> list[StepCall]:
    """Give the scheme's steps, and warn of any way in which their result differs."""
    calls = _calls_in_turn(scheme, data)
    warn_of_differences(scheme)
    return calls


def _calls_in_turn(scheme: Scheme, data: Dataset | None) -> list[StepCall]:
    """Fit each filter, if there is data, since the next one's steps depend on its output."""
    calls: list[StepCall] = []
    for part in in_turn(scheme):
        if part.row.routine is Routine.AVERAGE:
            calls += vote_of([_calls_in_turn(voter, data) for voter in part["-B"]])
            continue
        schema = None if data is None else data.schema
        calls += calls_of(part, schema)
        for step in unfitted_steps(part, schema):
            if data is not None and part.row.family == "filter":
                with silenced(), weka_mode():
                    data = step.fit_transform(data)
    return calls


def recipe_text(calls: Sequence[StepCall]) -> str:
    texts = []
    for step_call in calls:
        if step_call.members:
            texts.append(as_alternatives(map(recipe_text, step_call.members)))
        step = built(step_call)
        if step_call.name in META:  # its own text would begin with the recipes that it holds
            texts.append(" ".join([step.name, *option_words(step)]))
        else:
            texts.append(step.recipe_text())
    return " | ".join(texts)


def step_arguments(step_call: StepCall) -> OurCommand:
    """Give the options of the step's own command."""
    return option_arguments(built(step_call))


def valued(**options: object) -> OurCommand:
    """Write each of these options that has a value."""
    words = []
    for name, value in options.items():
        if value:
            words += ["--" + name.replace("_", "-"), str(value)]
    return words


def switches(**options: bool) -> OurCommand:
    """Write each of these switches that is on."""
    return ["--" + name.replace("_", "-") for name, is_on in options.items() if is_on]


def class_option(class_position: str) -> OurCommand:
    return [] if class_position == "last" else ["--class", class_position or "none"]


def decimals_option(decimals: int) -> OurCommand:
    """Leave out Weka's default, since we write exactly."""
    return [] if decimals == DECIMALS else ["--decimals", str(decimals)]


def output_option(target: str) -> OurCommand:
    return ["-o", target] if target else []


def no_counterpart(scheme: Scheme, what: str) -> UnsupportedError:
    return scheme.refusal(f"{what}, outside `arfftools weka`,")


def require_defaults(scheme: Scheme, *names: str) -> None:
    """Refuse any of these options of the class that is not at its default."""
    for flag in scheme.row.flags:
        if flag.name in names and scheme[flag.name] != flag.default:
            raise no_counterpart(scheme, flag.name)

"""Building the steps that the table names, and checking that they may take the data."""

from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.recipes.table import step_class
from arfftools.support.errors import OptionError, silenced
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.cases import ATTRIBUTE_WEIGHTS, WEIGHTS, RowsCase
from arfftools.weka.table.scheme import Scheme
from arfftools.weka.table.translation import calls_of, wekas_flags


def built(step_call: StepCall) -> Any:
    return step_call.build(step_class(step_call.name))


def unfitted_steps(scheme: Scheme, schema: Schema | None) -> list[Any]:
    """Build the steps of a class that holds no other. Values that they do not take are refused."""
    steps = []
    for step_call in calls_of(scheme, schema):
        try:
            steps.append(built(step_call))
        except OptionError as error:
            error.rename_options(wekas_flags(scheme))
            reason = f"in the step {step_call.name}: {error}"
            raise scheme.refusal(f"with these values ({reason})") from None
    return steps


def apply_step(step_call: StepCall, data: Dataset) -> Dataset:
    with silenced():
        output: Dataset = built(step_call).fit_transform(data)
    return output


def checked(scheme: Scheme, stream: Stream) -> Stream:
    """Give the same rows, once the class and any evaluator that it holds can take them."""
    row = scheme.row
    for flag in row.flags:
        if flag.holds == "evaluator":
            stream = checked(scheme[flag.name], stream)
    cases = list(row.refuses(scheme) if callable(row.refuses) else row.refuses)
    if not row.takes_attribute_weights:
        cases.append(ATTRIBUTE_WEIGHTS)
    for case in cases:
        if isinstance(case, RowsCase):
            stream = stream.rereadable()
            is_refused = case.is_in(stream.collect())
        else:
            is_refused = case.is_in(stream.schema)
        if is_refused:
            raise scheme.refusal(f"on data with {case.description}")
    return stream


def require_no_resampling(holder: Scheme, member: Scheme, data: Dataset) -> None:
    """Refuse weighted rows for a member that takes none: Weka would draw rows by their weights."""
    if not member.row.takes_weights and WEIGHTS.is_in(data):
        raise holder.refusal(f"with {member.name} on weighted rows")

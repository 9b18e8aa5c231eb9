"""From a scheme to the steps that it becomes."""

from collections import defaultdict

from arfftools.data.core.schema import Schema
from arfftools.support.errors import warn
from arfftools.weka.table.calls import StepCall, fixed_options
from arfftools.weka.table.scheme import FlagUse, Options, Scheme


def flag_options(scheme: Scheme) -> Options:
    """Give the row's fixed options, and our option for each of Weka's that simply is one."""
    options = fixed_options(scheme.row.step)
    for flag in scheme.row.flags:
        value = scheme[flag.name]
        if flag.holds and flag.ours is not FlagUse.READ:
            options |= (value.row.step_options or flag_options)(value)
        elif flag.values:
            options |= fixed_options(flag.values[value])
        elif isinstance(flag.ours, str) and value != flag.default:
            options |= fixed_options(flag.ours) if flag.is_switch else {flag.ours: value}
    return options


def flag_call(scheme: Scheme) -> StepCall:
    """Give the row's step with its `flag_options`."""
    return StepCall(scheme.row.step_name, flag_options(scheme))


def calls_of(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    """Give the steps of one of the schemes that `in_turn` lists. A filter may need none."""
    if scheme.row.steps:
        return scheme.row.steps(scheme, schema)
    return [flag_call(scheme)] if scheme.row.step else []


def in_turn(scheme: Scheme) -> list[Scheme]:
    """List the filters and the classifier that a scheme holds, in the order of a recipe."""
    if not scheme.row.fits_a_recipe(scheme):
        raise scheme.refusal("in a recipe")
    parts = scheme.row.parts(scheme) if scheme.row.parts else [scheme]
    schemes = []
    for part in parts:
        schemes += [part] if part is scheme else in_turn(part)
    return schemes


def calls_without_header(scheme: Scheme) -> list[StepCall]:
    """Give the steps of a whole scheme, or raise HeaderNeededError."""
    return [step for part in in_turn(scheme) for step in calls_of(part, None)]


def warn_of_differences(scheme: Scheme) -> None:
    """Say where the scheme's steps, run as a recipe, will not give Weka's result."""
    for part in scheme.walk():
        for difference in part.row.differences(part):
            warn(difference)


def wekas_flags(scheme: Scheme) -> dict[str, str]:
    """Map each option of ours to the flag that stands for it in this scheme, if just one does."""
    candidates = defaultdict(set)
    for part in scheme.walk():
        for flag in part.row.flags:
            if flag.becomes or isinstance(flag.ours, str):
                candidates[flag.becomes or str(flag.ours)].add(flag.name)
    return {ours: names.pop() for ours, names in candidates.items() if len(names) == 1}

"""What a row of the table gives: the name of one of our steps, and values for its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from arfftools.steps.base import Step
from arfftools.support.options import declared_options


@dataclass(frozen=True)
class StepCall:
    """A step that is not built yet, so that the table needs to import none."""

    name: str
    # By flag. A switch has True.
    options: Mapping[str, Any] = field(default_factory=dict)
    # Only for `vote`: the steps of each voter.
    members: Sequence[Sequence["StepCall"]] = ()

    def with_options(self, **options: Any) -> "StepCall":
        """Add options, named as in Python. One that is None or False is left out."""
        added = {
            "--" + name.rstrip("_").replace("_", "-"): value
            for name, value in options.items()
            if value is not None and value is not False
        }
        return replace(self, options={**self.options, **added})

    def build(self, step_class: type[Step]) -> Step:
        """Make the unfitted step, and check its options."""
        declared = {entry.flag: entry for entry in declared_options(step_class)}
        turned_off = {entry.opposite: entry for entry in declared.values() if entry.default is True}
        fields: dict[str, Any] = {}
        for flag, value in self.options.items():
            if flag in turned_off:
                fields[turned_off[flag].name] = False
            elif isinstance(value, str | int | float):
                fields[declared[flag].name] = declared[flag].kind(value)
            else:
                fields[declared[flag].name] = value
        step = step_class(**fields)
        step.check_options()
        return step


def call(name: str, **options: Any) -> StepCall:
    """Name a step and its options, as in ``call("remove", attributes="1-3")``."""
    return StepCall(name).with_options(**options)


def fixed_options(text: str) -> dict[str, Any]:
    """Read the options that a row spells out, as in "discretize --method mdl"."""
    options: dict[str, Any] = {}
    for option in text.split("--")[1:]:
        name, _, value = option.strip().partition(" ")
        options[f"--{name}"] = value or True
    return options

"""The public interface of the installed arfftools, as plain values.

To record a release, run this file with that release's Python, outside any checkout:

    python -P tests/support/interface.py > tests/recorded/interfaces/VERSION.json
"""

import dataclasses
import inspect
import json

import typer

import arfftools
from arfftools import estimators
from arfftools.cli import app

PLAIN = (str, int, float, bool, type(None), tuple)


def parameters(function):
    """Each as its name, its kind and, if it has one, its default."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        shown = [repr(default) if isinstance(default, PLAIN) else "..."]
        is_required = default is parameter.empty
        found.append([parameter.name, parameter.kind.name, *([] if is_required else shown)])
    return found


def members(kind):
    """What our own classes give it: a method's parameters, or where an attribute is found."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("arfftools")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    found = {}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(kind, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            found[name] = parameters(member)
        else:
            found[name] = "class" if hasattr(kind, name) else "instance"
    return found


def described(thing):
    entry = {"module": thing.__module__}
    if inspect.isfunction(thing) or inspect.isfunction(thing.__init__) or hasattr(thing, "_fields"):
        entry["parameters"] = parameters(thing)
    if inspect.isclass(thing):
        entry["members"] = members(thing)
        entry["bases"] = [base.__name__ for base in thing.__mro__[1:] if _is_public(base)]
    if dataclasses.is_dataclass(thing):
        entry["fields"] = [field.name for field in dataclasses.fields(thing)]
    return entry


def _is_public(kind):
    return kind.__module__ == "builtins" or getattr(arfftools, kind.__name__, None) is kind


def names():
    found = {name: getattr(arfftools, name) for name in arfftools.__all__}
    found |= {f"estimators.{name}": getattr(estimators, name) for name in estimators.__all__}
    return {name: described(thing) for name, thing in found.items()}


def commands():
    """For each command, what each flag takes, and whether it must be given."""
    found = {}
    for name, command in _commands().items():
        flags = found[name] = {}
        for option in command.params:
            if option.param_type_name == "option":
                takes = "nothing" if option.is_flag else "values" if option.multiple else "a value"
                for flag in (*option.opts, *option.secondary_opts):
                    flags[flag] = takes + ", required" * option.required
    return found


def _commands():
    # Where the list of commands is: it moved after 1.0.0.
    listing = app if hasattr(app, "command_names") else app.catalogue
    return typer.main.get_command(app.build(listing.command_names())).commands


if __name__ == "__main__":
    sections = []
    for title, section in {"names": names(), "commands": commands()}.items():
        lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in section.items()]
        sections.append(f'"{title}": {{\n' + ",\n".join(lines) + "\n}")
    print("{" + ",\n".join(sections) + "}")

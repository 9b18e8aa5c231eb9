"""Turning a command's dataclass parameters, such as a step or a Source, into Typer's options."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer

from arfftools.cli.paths import FileUse, guarding_files
from arfftools.formats import files
from arfftools.support.allow import allowing
from arfftools.support.errors import blaming
from arfftools.support.options import Declared, declared_options, from_typed

_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def with_fields_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command a parameter for each field of its dataclass parameters.

    ``Annotated[Splitter, "folds"]`` takes only the named fields.
    """
    parameters: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for parameter in inspect.signature(command).parameters.values():
        group, *shown = get_args(parameter.annotation) or [parameter.annotation]
        if not (isinstance(group, type) and dataclasses.is_dataclass(group)):
            parameters.append(parameter.replace(kind=_KEYWORD))
            continue
        if declared_options(group):
            members = [
                _parameter(o) for o in declared_options(group) if o.name in shown or not shown
            ]
            parameters += members
        else:
            members = [
                p.replace(kind=_KEYWORD) for p in inspect.signature(group).parameters.values()
            ]
            shared += members
        groups[parameter.name] = (group, [member.name for member in members])

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        with guarding_files(parameters + shared, values):
            run(values)

    def run(values: dict[str, Any]) -> None:
        encoding = values.get("encoding", "utf-8")
        context = values.get("context")
        for name, (group, members) in groups.items():
            typed = {member: values.pop(member) for member in members}
            if declared_options(group):
                given = {key: value for key, value in typed.items() if is_given(context, key)}
                values[name] = from_typed(group, given, encoding)
            else:
                values[name] = group(**typed)
        source = values.get("source")
        allowed = (source and source.allow) or ()
        with files.until_reader_leaves(), blaming(source.name if source else ""), allowing(allowed):
            command(**values)

    expanded.__signature__ = inspect.Signature(parameters + shared)  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in parameters + shared}
    return expanded


def is_given(context: typer.Context | None, parameter: str) -> bool:
    """Tell whether this option was typed, and not left at its default."""
    origin = context.get_parameter_source(parameter) if context else None
    return origin is None or origin.name != "DEFAULT"


def _parameter(entry: Declared) -> inspect.Parameter:
    option = entry.option
    kind = entry.kind
    hint: Any = list[str] if option.is_repeatable else kind
    if option.is_bare:
        info = typer.Argument(metavar=option.metavar, help=option.help)
    else:
        has_opposite = kind is bool and entry.default is not False
        flag = f"{entry.flag}/{entry.opposite}" if has_opposite else entry.flag
        info = typer.Option(flag, metavar=option.metavar, help=option.help)
        info.show_default = "[default:" not in option.help
    default = inspect.Parameter.empty if entry.is_required else entry.default
    if isinstance(default, tuple):
        default = option.format(default)
    if option.is_repeatable and not entry.is_required:
        default = None
    hint = hint | None if default is None else hint
    annotation: Any = Annotated[hint, info, FileUse.INPUT]  # a step writes no file
    return inspect.Parameter(entry.name, _KEYWORD, default=default, annotation=annotation)

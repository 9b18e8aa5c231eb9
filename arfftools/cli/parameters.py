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
from arfftools.support.input_file import UTF8
from arfftools.support.options import Declared, declared_options, from_typed

_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def with_fields_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command a parameter for each field of its dataclass parameters.

    ``Annotated[Splitter, "folds"]`` takes only the named fields.
    """
    parameters: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []  # those of a Source or a Sink, which come last
    groups: dict[str, tuple[Any, list[str]]] = {}  # each dataclass, with the names of its members
    for parameter in inspect.signature(command).parameters.values():
        group, *shown = get_args(parameter.annotation) or [parameter.annotation]
        if not (isinstance(group, type) and dataclasses.is_dataclass(group)):
            parameters.append(parameter.replace(kind=_KEYWORD))
            continue
        if declared := declared_options(group):
            members = [_parameter(entry) for entry in declared if not shown or entry.name in shown]
            parameters += members
        else:
            fields = inspect.signature(group).parameters.values()
            members = [field.replace(kind=_KEYWORD) for field in fields]
            shared += members
        groups[parameter.name] = (group, [member.name for member in members])
    parameters += shared

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        with guarding_files(parameters, values):
            _run(command, _gathered(values, groups))

    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _gathered(values: dict[str, Any], groups: dict[str, tuple[Any, list[str]]]) -> dict[str, Any]:
    """Give the command's own arguments: each dataclass takes the place of its members' values."""
    encoding = values.get("encoding", UTF8)
    context = values.get("context")
    arguments = dict(values)
    for name, (group, members) in groups.items():
        typed = {member: arguments.pop(member) for member in members}
        if declared_options(group):
            given = {key: value for key, value in typed.items() if is_given(context, key)}
            arguments[name] = from_typed(group, given, encoding)
        else:
            arguments[name] = group(**typed)
    return arguments


def _run(command: Callable[..., None], arguments: dict[str, Any]) -> None:
    source = arguments.get("source")
    input_name = source.name if source else ""
    allowed = source.allow if source and source.allow else ()
    with files.until_reader_leaves(), blaming(input_name), allowing(allowed):
        command(**arguments)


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
    if default is None:
        hint |= None
    annotation: Any = Annotated[hint, info, FileUse.INPUT]  # a step writes no file
    return inspect.Parameter(entry.name, _KEYWORD, default=default, annotation=annotation)

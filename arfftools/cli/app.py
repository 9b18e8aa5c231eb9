"""Finding the commands, running one, and turning failure into one line and a status."""

import dataclasses
import functools
import gc
import importlib
import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from arfftools._version import __version__
from arfftools.cli import commands, console
from arfftools.formats import files
from arfftools.support.errors import ArffToolsError, OptionError, blaming

BAD_DATA, BAD_USAGE, SIGNALLED = 1, 2, 128


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A repeated list would keep only its last value, without a word."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if option.metavar == "LIST" and given.count(option) > 1:
                raise OptionError(f"give {option.opts[0]} once, with commas between its values")
        return super().parse_args(ctx, args)


def command_names() -> list[str]:
    modules = (os.path.splitext(name) for name in os.listdir(commands.__path__[0]))
    return sorted(stem for stem, suffix in modules if suffix == ".py" and stem[0] != "_")


def build(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        name="arfftools",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
    )
    app.callback()(_overview)
    for name in names:
        command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        app.command(name, cls=_Command)(_with_groups_spread(command))
    return app


def run() -> NoReturn:
    arguments, names = sys.argv[1:], command_names()
    # Start-up is paid by every stage of a pipe, so only the command in hand is loaded.
    app = build(arguments[:1] if arguments[:1] and arguments[0] in names else names)
    gc.freeze()
    gc.enable()
    console.install()
    for name in ("SIGTERM", "SIGHUP"):  # as an exception, so that a draft file is removed
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(SIGNALLED + number))
    try:
        status = app(arguments or ["--help"], prog_name="arfftools", standalone_mode=False)
    except typer.TyperException as error:
        command = f" {arguments[0]}" if arguments[0] in names else ""
        message = error.format_message()
        hint = "one input is read, and -o names the output; " * ("extra argument" in message)
        _fail(f"{message} ({hint}see arfftools{command} --help)", error.exit_code)
    except ArffToolsError as error:
        _fail(str(error), BAD_USAGE if isinstance(error, OptionError) else BAD_DATA)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}", BAD_DATA)
    except MemoryError:
        _fail("this machine ran out of memory", BAD_DATA)
    finally:
        console.stop_progress()
    sys.exit(status or 0)


def _fail(message: str, status: int) -> NoReturn:
    console.stop_progress()
    console.say(f"error: {message}")
    sys.exit(status)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        console.report(f"arfftools {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Reduce the dimensions of ARFF data and see what it costs in accuracy: Weka's results,
    without Java, in commands that chain. Each command's --help has an example.

    \b
    Examples:
      arfftools rp spam.arff --dim 20 --runs 5
      arfftools nominal spam.arff | arfftools pca --dim 20 | arfftools evaluate
    """


def _with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter (see options.py) as a parameter itself."""
    declared = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in declared if dataclasses.is_dataclass(p.annotation)
    }
    own = [parameter for parameter in declared if parameter.name not in groups]
    shared = [p for group in groups.values() for p in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def spread(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        with files.until_reader_leaves(), blaming(values["source"].name):
            command(**values)

    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in (*own, *shared)]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread

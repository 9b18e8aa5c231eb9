"""Finding the commands, running one, and turning failure into one line and a status."""

import gc
import signal
import sys
from collections.abc import Iterable
from typing import Annotated, Any, NoReturn

import typer
from typer._click.exceptions import NoSuchOption
from typer.core import TyperCommand, TyperGroup

from arfftools._version import __version__
from arfftools.cli import catalogue, console
from arfftools.cli.ending import BAD_DATA, BAD_USAGE, INTERRUPTED, SIGNALLED, end_at_once
from arfftools.cli.parameters import with_fields_as_options
from arfftools.recipes.table import CLASSIFIERS, META
from arfftools.support.errors import ArffToolsError, OptionError
from arfftools.support.parallel import has_unfinished_work, own_process

_ONLY_ONCE = {
    "LIST": ", with commas between its values",
    "RECIPE": ", with | between its steps",
    "PATTERN": ": it serves every column that it fits",
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if self.name == "weka":
            args = _with_options_ended(args)
        if self.name in (*CLASSIFIERS, *META) and not {"-h", "--help"} & set(args):
            args = []  # it only says how it is used, whatever was given
        try:
            values, extra_words, given = self.make_parser(ctx).parse_args(list(args))
        except NoSuchOption as error:
            from arfftools.cli.mistakes import no_such_option

            flag = _as_typed(error.option_name, args)
            raise no_such_option(flag, str(self.name), self._flags()) from None
        for option in given:
            # A repeat would keep only its last value, without a word.
            if option.metavar in _ONLY_ONCE and given.count(option) > 1 and not option.multiple:
                raise OptionError(f"give {option.opts[0]} once{_ONLY_ONCE[option.metavar]}")
        if extra_words and not ctx.resilient_parsing:
            from arfftools.cli.mistakes import stray_argument

            words = [values["file"], *extra_words] if values.get("file") else extra_words
            raise stray_argument(words, str(self.name), self._flags())
        return super().parse_args(ctx, args)

    def get_help(self, ctx: Any) -> str:
        from arfftools.cli.help import command_help

        return command_help(self, ctx).rstrip()

    def _flags(self) -> list[str]:
        return [flag for option in self.params for flag in (*option.opts, *option.secondary_opts)]


def _as_typed(flag: str, args: list[str]) -> str:
    """Give the whole of a word such as -cv, of which the parser names only -c."""
    is_short = not flag.startswith("--")
    word = next((word for word in args if is_short and word.startswith(flag)), flag)
    return word.partition("=")[0]


def _with_options_ended(args: list[str]) -> list[str]:
    """Put -- after our own options, so that the rest, with Java's options, is passed on as is."""
    end = 0
    while end < len(args) and (args[end].startswith("--") or args[end] == "-h"):
        end += 2 if args[end] == "--recipe" else 1  # only --recipe takes a value
    return [*args[:end], "--", *args[end:]] if end < len(args) else args


class _Overview(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        from arfftools.cli.help import overview

        return overview(self, ctx).rstrip()


def build(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        name="arfftools",
        cls=_Overview,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    for name in names:
        command = catalogue.command(name)
        register = app.command(name, cls=_Command, help=catalogue.help_text(command))
        register(with_fields_as_options(command))
    return app


def run() -> NoReturn:
    arguments = sys.argv[1:]
    names = catalogue.command_names()
    console.install()
    if arguments and arguments[0] not in names and not arguments[0].startswith("-"):
        from arfftools.cli.mistakes import no_such_command

        _fail(str(no_such_command(arguments[0], names)), BAD_USAGE)
    # Start-up is paid by every stage of a pipe, so only the command in hand is loaded.
    has_command = bool(arguments) and arguments[0] in names
    app = build(arguments[:1] if has_command else names)
    gc.freeze()
    gc.set_threshold(1_000_000)  # a sheet's rows are many small lists, and no garbage
    gc.enable()
    own_process()
    try:
        _raise_on_signals()
        status = app(arguments or ["--help"], prog_name="arfftools", standalone_mode=False)
    except typer.TyperException as error:
        command = f" {arguments[0]}" if has_command else ""
        _fail(f"{error.format_message()} (see arfftools{command} --help)", error.exit_code)
    except ArffToolsError as error:
        _fail(str(error), BAD_USAGE if isinstance(error, OptionError) else BAD_DATA)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}", BAD_DATA)
    except MemoryError:
        _fail("this machine ran out of memory", BAD_DATA)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit as signalled:
        status = signalled.code
    _leave(status or 0)


def _raise_on_signals() -> None:
    """Turn the signals that would end the process into exceptions, so that drafts are removed."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_DFL:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        ending = getattr(signal, name, None)  # Windows has no SIGHUP
        if ending is not None and signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(SIGNALLED + number))


def _fail(message: str, status: int) -> NoReturn:
    console.stop_progress()
    console.say(message, "error")
    _leave(status)


def _leave(status: int) -> NoReturn:
    console.stop_progress()
    # Python would wait for that work, perhaps for minutes, or unload a library from under it.
    if status and has_unfinished_work():
        end_at_once(status)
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
    """Clean, reduce and score ARFF data: Weka's results, without Java, in commands that chain.
    A recipe is the same chain of commands, with | between them and without the word arfftools.
    Each command's --help has an example.

    \b
    Examples:
      arfftools rp spam.arff --dim 20 --runs 5
      arfftools head spam.arff
      arfftools standardize spam.arff | arfftools rp --dim 20 -o small.arff
      arfftools evaluate spam.arff --recipe "standardize | rp --dim 20 | j48"
    """

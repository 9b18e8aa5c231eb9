"""The command lines of the loaders and the savers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from arfftools.data.core.schema import Schema
from arfftools.formats import files
from arfftools.formats.arff.tokens import quote
from arfftools.support.errors import OptionError
from arfftools.weka.commands.explaining import (
    ANY_FILE,
    class_option,
    decimals_option,
    no_counterpart,
    output_option,
    require_defaults,
    valued,
)
from arfftools.weka.commands.job import OurCommand, declare_outputs, text_flags
from arfftools.weka.files.csv_loader import load_csv
from arfftools.weka.files.reading import load_folder, load_libsvm, read_data
from arfftools.weka.files.writing import write_arff, write_csv, write_libsvm
from arfftools.weka.fitting.steps import checked
from arfftools.weka.table.parsing import parse_command
from arfftools.weka.table.ranges import position
from arfftools.weka.table.scheme import Routine, Scheme, WekaClass, Words
from arfftools.weka.table.words import unescaped


@dataclass(frozen=True)
class LoaderJob:
    """Print a file or a folder as ARFF."""

    scheme: Scheme
    source: str

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "LoaderJob":
        if row.routine is Routine.FOLDER:
            scheme = parse_command(row, words).scheme
            return cls(scheme, scheme["-dir"])
        if not words:
            raise OptionError(f"give {row.short_name} a file")
        if words[0].startswith("-"):  # Weka 3.6 wants the file last, and 3.9 first
            *options, source = words
        else:
            source, *options = words
        return cls(parse_command(row, options).scheme, source)

    def wekas_flags(self) -> Mapping[str, str]:
        return {"--encoding": "-charset"} if self.scheme.row.routine is Routine.FOLDER else {}

    def run(self) -> None:
        match self.scheme.row.routine:
            case Routine.FOLDER:
                write_arff(load_folder(self.scheme), files.STANDARD)
            case Routine.LIBSVM:
                write_arff(load_libsvm(self.source), files.STANDARD, gap="")
            case Routine.CSV:
                write_arff(load_csv(self.scheme, self.source), files.STANDARD)
            case _:
                write_arff(read_data(self.source), files.STANDARD)

    def explain(self) -> list[OurCommand]:
        options: OurCommand = []
        if self.scheme.row.routine is Routine.CSV:
            options = self._csv_options()
        elif self.scheme.row.routine is Routine.FOLDER:
            require_defaults(self.scheme, "-F")
            if self.scheme["-charset"] != "utf-8":
                options = ["--encoding", self.scheme["-charset"]]
        return [["convert", self.source, *options]]

    def _csv_options(self) -> OurCommand:
        scheme = self.scheme
        if scheme["-L"]:  # --nominal would lose the labels' order, and those that no row has
            raise no_counterpart(scheme, "-L")
        options = ["--no-header" if scheme["-H"] else "--header"]
        options += valued(nominal=scheme["-N"], string=scheme["-S"], numeric=scheme["-R"])
        if scheme["-D"]:
            options += ["--date-format", scheme["-format"]]
        if scheme["-M"] != "?":
            options += ["--missing", scheme["-M"]]
        if scheme["-F"] != ",":
            options += ["--delimiter", unescaped(scheme["-F"])]
        if len(scheme["-E"]) == 1:
            options += ["--quote", scheme["-E"]]
        else:
            require_defaults(scheme, "-E")
        return options


@dataclass(frozen=True)
class SaverJob:
    """Write a file in another format."""

    scheme: Scheme
    source: str
    target: str

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "SaverJob":
        scheme, general, _ = parse_command(row, words, text_flags("-i", "-o"))
        return cls(scheme, general["-i"], general["-o"])

    def wekas_flags(self) -> Mapping[str, str]:
        return {"--decimals": "-decimal"}

    def run(self) -> None:
        if not self.source:
            raise OptionError("give the data with -i")
        declare_outputs({"-o": self.target})
        scheme = self.scheme
        data = checked(scheme, read_data(self.source))
        target = self.target or files.STANDARD
        match scheme.row.routine:
            case Routine.LIBSVM:
                write_libsvm(data, target, position(scheme["-c"], len(data.schema.names)))
            case Routine.CSV:
                delimiter = unescaped(scheme["-F"])
                names = self._csv_names(data.schema)
                write_csv(data, target, scheme["-decimal"], delimiter, scheme["-M"], names)
            case _:
                write_arff(data, target, scheme["-decimal"], gap="")

    def explain(self) -> list[OurCommand]:
        scheme = self.scheme
        match scheme.row.routine:
            case Routine.LIBSVM:
                options = [*class_option(scheme["-c"]), "--to", "libsvm"]
            case Routine.CSV:
                has_tabs = unescaped(scheme["-F"]) == "\t"
                if not has_tabs:
                    require_defaults(scheme, "-F")
                require_defaults(scheme, "-M", "-N")
                options = ["--to", "tsv" if has_tabs else "csv"]
                options += decimals_option(scheme["-decimal"])
            case _:
                options = ["--to", "arff", *decimals_option(scheme["-decimal"])]
        return [["convert", self.source or ANY_FILE, *options, *output_option(self.target)]]

    def _csv_names(self, schema: Schema) -> Iterable[str] | None:
        if self.scheme["-N"]:
            return None
        return map(quote, schema.names) if self.target else schema.names  # not quoted on stdout

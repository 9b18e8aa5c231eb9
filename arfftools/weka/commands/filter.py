"""A filter's command line: -i, -o and -c, and batch mode."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from arfftools.data.core.labels import is_regression
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError
from arfftools.weka.commands.explaining import (
    data_if_there,
    decimals_option,
    no_counterpart,
    output_option,
    recipe_calls,
    recipe_text,
    require_defaults,
    step_arguments,
    switches,
    valued,
)
from arfftools.weka.commands.job import OurCommand, declare_outputs, switch_flags, text_flags
from arfftools.weka.files.reading import read_data, require_same_header
from arfftools.weka.files.writing import DECIMALS, write_arff
from arfftools.weka.fitting.chain import links_of, with_class_index
from arfftools.weka.fitting.steps import require_no_resampling
from arfftools.weka.table.parsing import parse_command
from arfftools.weka.table.scheme import Flag, FlagUse, Routine, Scheme, Storage, WekaClass, Words
from arfftools.weka.table.translation import wekas_flags

_GENERAL = (
    *text_flags("-i", "-o", "-c", "-r", "-s"),
    *switch_flags("-b"),
    Flag("-decimal", DECIMALS, FlagUse.READ),
)
_GENERAL_FLAGS = {"--class": "-c", "--decimals": "-decimal"}
_STORAGE_OPTIONS = {Storage.SPARSE: ["--sparse"], Storage.DENSE: ["--dense"]}


class BatchFiles(NamedTuple):
    """An input and its output. "" is stdin or stdout."""

    source: str
    target: str


@dataclass(frozen=True)
class FilterJob:
    """Fit a filter on the first batch, and write its output for each."""

    scheme: Scheme
    first: BatchFiles
    second: BatchFiles | None
    class_position: str
    decimals: int

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "FilterJob":
        scheme, general, _ = parse_command(row, words, _GENERAL)
        is_batch_mode = general["-b"]
        if is_batch_mode != bool(general["-r"]) or (general["-s"] and not is_batch_mode):
            raise OptionError("batch mode takes -b -i FIRST -o OUTPUT -r SECOND -s OUTPUT")
        if row.routine is Routine.ONE_FOLD:
            whole_number(scheme["-N"], "-N", least=2)
            whole_number(scheme["-F"], "-F", most=scheme["-N"])
        first = BatchFiles(general["-i"], general["-o"])
        second = BatchFiles(general["-r"], general["-s"]) if is_batch_mode else None
        return cls(scheme, first, second, general["-c"], general["-decimal"])

    @property
    def _batches(self) -> list[BatchFiles]:
        return [self.first, self.second] if self.second else [self.first]

    def wekas_flags(self) -> Mapping[str, str]:
        return _GENERAL_FLAGS | wekas_flags(self.scheme)

    def run(self) -> None:
        declare_outputs({"-o": self.first.target, "-s": self.second.target if self.second else ""})
        streams = [read_data(self.first.source or files.STANDARD, self.class_position)]
        if self.second:
            streams.append(read_data(self.second.source, self.class_position))
            require_same_header(streams[0].schema, streams[1].schema, self.second.source)
        outputs = _ROUTINES[self.scheme.row.routine](self.scheme, streams)
        for output, batch in zip(outputs, self._batches, strict=True):
            write_arff(output, batch.target or files.STANDARD, self.decimals)

    def explain(self) -> list[OurCommand]:
        match self.scheme.row.routine:
            case Routine.ADD_PREDICTIONS:
                return self._as_predict()
            case Routine.ONE_FOLD:
                return self._as_split()
            case _:
                return self._as_steps()

    def _command(self, name: str, batch: BatchFiles, *options: str) -> OurCommand:
        source = [batch.source] if batch.source else []
        output = [*decimals_option(self.decimals), *output_option(batch.target)]
        return [name, *source, *options, *output]

    def _as_predict(self) -> list[OurCommand]:
        scheme = self.scheme
        if not scheme["-serialized"]:
            raise no_counterpart(scheme, "without -serialized")
        require_defaults(scheme, "-error", "-remove-old-class")
        options = ["--model", scheme["-serialized"]]
        options += switches(all_columns=True, probabilities=scheme["-distribution"])
        return [self._command("predict", batch, *options) for batch in self._batches]

    def _as_split(self) -> list[OurCommand]:
        from arfftools.weka.commands.opt_outs import OptOuts  # slow, and a run needs none

        scheme = self.scheme
        opt_outs = OptOuts(self.first.source, self.class_position)
        options = [
            *opt_outs.of_roles(),
            *opt_outs.of_split(),
            *valued(folds=scheme["-N"], fold=scheme["-F"], seed=scheme["-S"]),
            *switches(no_shuffle=not scheme["-S"], no_stratify=not scheme.row.is_supervised),
        ]
        split = self._command("split", self.first._replace(target=""), *options)
        split.append("--train-out" if scheme["-V"] else "--test-out")
        split.append(self.first.target or files.STANDARD)
        return [split, self._command("convert", self.second)] if self.second else [split]

    def _as_steps(self) -> list[OurCommand]:
        from arfftools.weka.commands.opt_outs import OptOuts  # slow, and a run needs none

        scheme = self.scheme
        class_position = "" if scheme.unsets_class else self.class_position
        if _borrows_class(scheme) and not class_position:
            class_position = "last"
        calls = recipe_calls(scheme, data_if_there(self.first.source, class_position))
        if not calls:
            storage = _STORAGE_OPTIONS.get(scheme.row.ways.storage, [])
            return [self._command("convert", batch, *storage) for batch in self._batches]
        if len(calls) == 1:
            name = calls[0].name
            options = step_arguments(calls[0])
        else:
            name = "run"
            options = ["--recipe", recipe_text(calls)]
        opt_outs = OptOuts(self.first.source, class_position)
        options += opt_outs.of_roles()
        fitting = self._command(name, self.first, *options)
        if not self.second:
            return [fitting]
        if scheme.drops_test_rows:
            return [fitting, self._command(name, self.second, *options)]
        if scheme.row.is_row_filter:
            return [fitting, self._command("convert", self.second)]
        saved = f"{files.stem(self.first.source)}.filter"
        applying = ["--filter", saved, *opt_outs.of_new_rows(self.second.source)]
        return [[*fitting, "--save", saved], self._command("apply", self.second, *applying)]


def _borrows_class(scheme: Scheme) -> bool:
    return scheme.row.ways.borrows_class and scheme.needs_class


def _through_steps(scheme: Scheme, streams: list[Stream]) -> list[Stream]:
    for link in links_of(scheme):
        member = link.scheme
        if member is not scheme and not member.row.takes_weights:
            first = streams[0].collect()
            require_no_resampling(scheme, member, first)
            streams = [as_stream(first), *streams[1:]]
        if member.row.routine is Routine.ADD_PREDICTIONS:
            raise scheme.refusal(f"with {member.name}", "run the two in a pipe")
        is_borrowing = _borrows_class(member) and streams[0].schema.class_index is None
        if is_borrowing:
            streams = [with_class_index(stream, -1) for stream in streams]
        streams = [link.fit_transform(streams[0]), *map(link.transform, streams[1:])]
        if is_borrowing:
            streams = [with_class_index(stream, None) for stream in streams]
    return streams


def _one_fold(scheme: Scheme, streams: list[Stream]) -> list[Stream]:
    """Keep one fold of the first batch; with -V, the others. A second batch passes whole."""
    from arfftools.evaluation.split_tables import split

    data = streams[0].collect()
    if scheme.needs_class:
        scheme.require_class(data.schema)
    stratifies = scheme.needs_class and not is_regression(data)
    others, fold = split(
        data if stratifies else data.with_class(None),
        seed=scheme["-S"],
        folds=scheme["-N"],
        fold=scheme["-F"],
        stratify=stratifies,
        shuffle=scheme["-S"] > 0,
    )
    outputs = [as_stream(others if scheme["-V"] else fold), *streams[1:]]
    relation = data.schema.relation + scheme.relation_suffix
    return [output.with_schema(replace(output.schema, relation=relation)) for output in outputs]


def _with_predictions(scheme: Scheme, streams: list[Stream]) -> list[Stream]:
    from arfftools.weka.fitting.add_classification import classified

    return classified(scheme, streams)


_ROUTINES = {
    Routine.STEPS: _through_steps,
    Routine.ONE_FOLD: _one_fold,
    Routine.ADD_PREDICTIONS: _with_predictions,
}

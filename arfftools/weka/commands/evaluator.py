"""An attribute evaluator's command line."""

from collections.abc import Mapping
from dataclasses import dataclass

from arfftools.data.core.stream import as_stream
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError, blaming
from arfftools.weka.commands.explaining import (
    ANY_FILE,
    data_if_there,
    no_counterpart,
    recipe_calls,
    step_arguments,
)
from arfftools.weka.commands.job import OurCommand, text_flags
from arfftools.weka.files.reading import read_data
from arfftools.weka.files.writing import print_text
from arfftools.weka.fitting.steps import checked, unfitted_steps
from arfftools.weka.printing.selection import folds_text, selection_text
from arfftools.weka.table.classes.selection import selection_filter
from arfftools.weka.table.parsing import parse_command, parse_scheme
from arfftools.weka.table.scheme import Flag, FlagUse, Routine, Scheme, WekaClass, Words
from arfftools.weka.table.translation import wekas_flags

_GENERAL = (*text_flags("-i", "-s", "-c"), Flag("-x", 0, FlagUse.READ), Flag("-n", 1, FlagUse.READ))
_GENERAL_FLAGS = {"--class": "-c", "--folds": "-x"}


@dataclass(frozen=True)
class EvaluatorJob:
    """Rank or select attributes, as Weka's Select attributes tab does."""

    scheme: Scheme  # the AttributeSelection filter with the line's evaluator and search
    source: str
    class_position: str
    folds: int  # 0 for none
    seed: int

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "EvaluatorJob":
        evaluator, general, _ = parse_command(row, words, _GENERAL)
        search = parse_scheme(general["-s"] or "Ranker", "search")
        scheme = selection_filter(evaluator, search)
        if folds := general["-x"]:
            whole_number(folds, "-x", least=2)
            if search.row.routine is not Routine.RANK:
                raise evaluator.refusal(f"-x with {search.name}")
            if row.routine is Routine.COMPONENTS:
                raise evaluator.refusal("-x", "Weka cannot cross-validate it either")
        class_position = general["-c"]
        if not class_position:
            class_position = "last" if scheme.needs_class else ""
        return cls(scheme, general["-i"], class_position, folds, general["-n"])

    def wekas_flags(self) -> Mapping[str, str]:
        return _GENERAL_FLAGS | wekas_flags(self.scheme)

    def run(self) -> None:
        if not self.source:
            raise OptionError("give the data with -i")
        data = read_data(self.source, self.class_position).collect()
        with blaming(self.source):
            (step,) = unfitted_steps(self.scheme, data.schema)
            step.fit(checked(self.scheme, as_stream(data)))
            text = selection_text(self.scheme, step, data)
            if self.folds:
                text += folds_text(step, data, self.folds, self.seed)
        print_text(text + "\n")

    def explain(self) -> list[OurCommand]:
        from arfftools.weka.commands.opt_outs import OptOuts  # slow, and a run needs none

        (step,) = recipe_calls(self.scheme, data_if_there(self.source, self.class_position))
        opt_outs = OptOuts(self.source, self.class_position)
        name = step.name
        options = step_arguments(step)
        if self.scheme["-E"].row.routine is Routine.RANK and "--threshold" not in step.options:
            name = "rank"
            options = ["--top" if word == "--dim" else word for word in options]
            if self.folds:
                options += ["--folds", str(self.folds), "--seed", str(self.seed)]
                options += opt_outs.of_split()
        elif self.folds:
            raise no_counterpart(self.scheme["-E"], "-x with Ranker's -T")
        return [[name, self.source or ANY_FILE, *options, *opt_outs.of_roles()]]

"""A clusterer's command line."""

from collections.abc import Mapping
from dataclasses import dataclass

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.stream import as_stream
from arfftools.filters.clusters.cluster import Cluster
from arfftools.recipes.loading import load_filter
from arfftools.support.errors import DataError, OptionError, blaming
from arfftools.weka.commands.explaining import (
    ANY_FILE,
    recipe_calls,
    step_arguments,
    switches,
    valued,
)
from arfftools.weka.commands.job import OurCommand, declare_outputs, text_flags
from arfftools.weka.files.reading import read_if_named, refuse_java_model, require_same_header
from arfftools.weka.files.writing import print_text
from arfftools.weka.fitting.steps import checked, unfitted_steps
from arfftools.weka.printing.clusters import assignments_text, clustering_text
from arfftools.weka.table.parsing import parse_command
from arfftools.weka.table.scheme import Flag, FlagUse, Scheme, WekaClass, Words
from arfftools.weka.table.translation import wekas_flags

_GENERAL = (
    *text_flags("-t", "-T", "-c", "-p", "-d", "-l"),
    Flag("-s", 1, FlagUse.NO_EFFECT),  # it seeds only the folds of -x
    Flag("-x", 0),
    Flag("-g", ""),
)
_USAGE = "give -t TRAINING_FILE, or -l MODEL with -T TEST_FILE"


@dataclass(frozen=True)
class ClustererJob:
    """Fit or load a clusterer, then print its report or each row's cluster."""

    scheme: Scheme
    training_file: str
    test_file: str
    class_position: str
    load_from: str
    save_to: str
    listed_attributes: str  # beside each row's cluster; "0" for none, and "" for the report

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "ClustererJob":
        scheme, general, _ = parse_command(row, words, _GENERAL)
        if general["-l"] and (general["-t"] or not general["-T"]):
            raise OptionError(_USAGE)
        for other in ("-T", "-p"):
            if general["-c"] and general[other]:
                raise scheme.refusal(f"-c with {other}")
        return cls(
            scheme,
            training_file=general["-t"],
            test_file=general["-T"],
            class_position=general["-c"],
            load_from=general["-l"],
            save_to=general["-d"],
            listed_attributes=general["-p"],
        )

    def wekas_flags(self) -> Mapping[str, str]:
        return {"--class": "-c"} | wekas_flags(self.scheme)

    def run(self) -> None:
        if not (self.training_file or self.load_from):
            raise OptionError(_USAGE)
        declare_outputs({"-d": self.save_to})
        train = read_if_named(self.training_file, self.class_position)
        test = read_if_named(self.test_file, self.class_position)
        with blaming(self.training_file):
            step = self._loaded() if train is None else self._fitted(train)
        if test is not None:
            require_same_header(step.input_schema_, test.schema, self.test_file)
        if self.listed_attributes:
            listed_rows = train if test is None else test
            assert listed_rows is not None
            text = assignments_text(step, listed_rows, self.listed_attributes)
        else:
            text = clustering_text(step, train, test)
        if self.save_to:
            step.save(self.save_to)
        print_text(text + "\n")

    def explain(self) -> list[OurCommand]:
        from arfftools.weka.commands.opt_outs import OptOuts  # slow, and a run needs none

        saved = self.load_from or self.save_to
        if self.test_file and not saved:
            saved = "clusters.filter"
        (step,) = recipe_calls(self.scheme, None)
        opt_outs = OptOuts(self.training_file, self.class_position)
        options = [
            *step_arguments(step),
            *opt_outs.of_roles(),
            *valued(save=saved),
            *switches(summary=not self.listed_attributes),
        ]
        commands = []
        if not self.load_from:
            commands.append([step.name, self.training_file or ANY_FILE, *options])
        if self.test_file:
            applying = ["--filter", saved, *opt_outs.of_new_rows(self.test_file)]
            commands.append(["apply", self.test_file, *applying])
        return commands

    def _fitted(self, train: Dataset) -> Cluster:
        step: Cluster = unfitted_steps(self.scheme, None)[0]
        return step.fit(checked(self.scheme, as_stream(train)))

    def _loaded(self) -> Cluster:
        refuse_java_model(self.load_from)
        step = load_filter(self.load_from)
        if not isinstance(step, Cluster):
            raise DataError("this is not a saved clusterer", self.load_from)
        return step

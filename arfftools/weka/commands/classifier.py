"""A classifier's command line."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from arfftools.support.errors import OptionError, blaming, warn
from arfftools.weka.commands.classifier_options import (
    GENERAL,
    ClassifierOptions,
    classifier_options,
)
from arfftools.weka.commands.classifier_run import ClassifierRun
from arfftools.weka.commands.explaining import (
    ANY_FILE,
    data_if_there,
    no_counterpart,
    recipe_calls,
    recipe_text,
    require_defaults,
    switches,
    valued,
)
from arfftools.weka.commands.job import OurCommand, declare_outputs
from arfftools.weka.files.writing import print_text
from arfftools.weka.printing.predictions import lists_attributes
from arfftools.weka.table.parsing import parse_command
from arfftools.weka.table.scheme import FlagUse, Routine, Scheme, WekaClass, Words
from arfftools.weka.table.translation import wekas_flags

_GENERAL_FLAGS = {"--class": "-c", "--folds": "-x", "--split": "-split-percentage"}


@dataclass(frozen=True)
class ClassifierJob:
    """Train or load a model, then print its scores, its predictions or its graph."""

    scheme: Scheme
    options: ClassifierOptions
    class_words: Words  # the class's own options as they were typed, which the report repeats

    @classmethod
    def parse(cls, row: WekaClass, words: Words) -> "ClassifierJob":
        scheme, general, class_words = parse_command(row, words, GENERAL)
        options = classifier_options(scheme, general)
        if options.load_from and class_words:
            raise OptionError(f"-l loads a model with its options, so leave out {class_words[0]}")
        if options.prints_graph:
            _require_drawable(scheme)
        elif options.prints_model and not options.predictions:
            _require_printable(scheme)
        return cls(scheme, options, class_words)

    def wekas_flags(self) -> Mapping[str, str]:
        return _GENERAL_FLAGS | wekas_flags(self.scheme)

    def run(self) -> None:
        options = self.options
        if not (options.training_file or (options.load_from and options.test_file)):
            raise OptionError("give -t TRAINING_FILE, or -l MODEL with -T TEST_FILE")
        declare_outputs({"-d": options.save_to, "-threshold-file": options.threshold_file})
        with blaming(options.training_file or options.test_file):
            run = ClassifierRun(self.scheme, options)
            if options.prints_graph:
                text = run.graph()
            elif options.predictions:
                text = run.predictions(options.predictions)
            else:
                text = run.report(self.class_words)
            if options.save_to:
                run.model().save(options.save_to)
        print_text(run.remarks + text + "\n")

    def explain(self) -> list[OurCommand]:
        from arfftools.weka.commands.opt_outs import OptOuts  # slow, and a run needs none

        options = self.options
        if any(part.row.gives_votes(part) for part in self.scheme.walk()):
            warn(
                "Weka takes this classifier's votes for probabilities; here areas rank by margin, "
                "and whatever needs probabilities needs -M"
            )
        saved_model = options.load_from
        if self.scheme.row.routine is Routine.MATCH_BY_NAME:
            require_defaults(self.scheme, "-I", "-trim")
            if not saved_model:
                saved_model = self.scheme["-L"]
        if saved_model:
            return [self._with_saved(saved_model)]
        if options.preserves_order:
            raise no_counterpart(self.scheme, "-preserve-order")
        source = options.training_file or ANY_FILE
        data = data_if_there(options.training_file, options.class_position)
        target = None if data is None else data.schema.class_attribute
        opt_outs = OptOuts(options.training_file, options.class_position)
        training = [
            source,
            *opt_outs.of_roles(),
            *valued(recipe=recipe_text(recipe_calls(self.scheme, data))),
            *switches(regression=target is not None and target.kind == "numeric"),
        ]
        scoring = self._split_options(source)
        if options.test_file:
            scoring += opt_outs.of_test_file(options.test_file)
        elif options.cross_validates or options.split_percent:
            scoring += opt_outs.of_split()
        commands = [["evaluate", *training, *scoring, *self._shown_options()]]
        if options.save_to:
            commands.append(["train", *training, "-o", options.save_to])
        return commands

    def _with_saved(self, saved_model: str) -> OurCommand:
        options = self.options
        if options.save_to:
            raise no_counterpart(self.scheme, "-d with a saved model")
        if self.scheme.row.difference_once_saved:
            warn(self.scheme.row.difference_once_saved)
        applying = [options.test_file or ANY_FILE, "--model", saved_model]
        output = options.predictions
        if options.prints_graph or not output:
            return ["evaluate", *applying, *self._shown_options()]
        columns = switches(
            all_columns=lists_attributes(output), probabilities=output["-distribution"]
        )
        return ["predict", *applying, *columns, *valued(output=output["-file"])]

    def _split_options(self, source: str) -> OurCommand:
        options = self.options
        seed = [] if options.seed == 1 else ["--seed", str(options.seed)]
        if options.test_file:
            return ["--test", options.test_file]
        if options.split_percent:
            return ["--split", options.split_percent, *seed]
        if options.cross_validates:
            return ["--folds", str(options.folds), *seed]
        return ["--test", source]

    def _shown_options(self) -> OurCommand:
        """Give the options of `evaluate` for what the line prints or writes."""
        options = self.options
        if options.prints_graph:
            return ["--tree-dot", "tree.dot"]
        if output := options.predictions:
            if lists_attributes(output):
                raise no_counterpart(self.scheme, "-p with attributes")
            target = output["-file"] or "predictions.csv"
            return ["--predictions", target, *switches(probabilities=output["-distribution"])]
        if options.prints_entropy:
            raise no_counterpart(self.scheme, "-k")
        shown = switches(details=True, show_model=options.prints_model)
        if options.threshold_file:
            picture = f"{os.path.splitext(options.threshold_file)[0]}.png"
            shown += valued(roc=picture, positive=options.threshold_label)
        return shown


def _require_drawable(scheme: Scheme) -> None:
    if scheme.row.check_graph:
        scheme.row.check_graph(scheme)
    if scheme.base:
        _require_drawable(scheme.base)


def _require_printable(scheme: Scheme) -> None:
    """Refuse the options that would change the model's text."""
    for part in scheme.walk():
        for flag in part.row.flags:
            if flag.ours is FlagUse.MODEL_TEXT and part[flag.name] != flag.default:
                raise part.refusal(flag.name, "it changes the printed model, which -o leaves out")

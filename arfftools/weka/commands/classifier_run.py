"""Running a classifier's line: its data, its model, and the tests that it prints."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.texts import format_as_weka
from arfftools.evaluation.evaluate import evaluate
from arfftools.formats import overwrites
from arfftools.scoring.results import Scores
from arfftools.scoring.splits import Splitter
from arfftools.steps.classifier import prior_of
from arfftools.support.errors import DataError, OptionError, silenced
from arfftools.weka.commands.classifier_options import ClassifierOptions
from arfftools.weka.files.reading import read_if_named, require_same_header
from arfftools.weka.files.writing import print_text
from arfftools.weka.fitting.classifiers import SchemeClassifier, fit_model
from arfftools.weka.fitting.mapping import mapped, matches_of
from arfftools.weka.fitting.model import SchemeModel, load_saved
from arfftools.weka.printing.mappings import label_count_remarks, mappings_text
from arfftools.weka.printing.predictions import predictions_text
from arfftools.weka.printing.scores import class_text, confusion_text, summary_text
from arfftools.weka.printing.thresholds import write_thresholds
from arfftools.weka.table.classes.meta import refuse_graph
from arfftools.weka.table.scheme import Routine, Scheme, Words


@dataclass
class _Scored:
    """One test of the model."""

    title: str  # as in "Error on test data"
    evaluation: Scores
    rows: Dataset  # as they are listed, in the order of the evaluation
    seconds: float


class ClassifierRun:
    """The data and the model of one command line.

    Attributes:
        remarks: What InputMappedClassifier printed while it worked.
    """

    def __init__(self, scheme: Scheme, options: ClassifierOptions) -> None:
        self.remarks = ""
        self._scheme = scheme
        self._options = options
        self._train = read_if_named(options.training_file, options.class_position)
        self._test = read_if_named(options.test_file, options.class_position)
        self._model = load_saved(options.load_from) if options.load_from else None
        self._training_seconds = 0.0
        self._matches_by_name = scheme.row.routine is Routine.MATCH_BY_NAME
        self._last_header: Sequence[Attribute] = ()  # the last that the full model was given
        if self._model and self._model.row and self._model.row is not scheme.row:
            cause = f"this is a model of {self._model.row.short_name}, not {scheme.name}"
            raise DataError(cause, options.load_from)
        if self._test is not None and not self._matches_by_name:
            trained = self.model().schema if self._train is None else self._train.schema
            advice = "InputMappedClassifier matches attributes by name"
            require_same_header(trained, self._test.schema, options.test_file, advice)

    def model(self) -> SchemeModel:
        """Give the model that was loaded, or fit one on all the training rows."""
        if self._model is None:
            assert self._train is not None
            started = time.perf_counter()
            self._model = fit_model(self._scheme, self._train)
            self._training_seconds = time.perf_counter() - started
        return self._model

    def graph(self) -> str:
        from arfftools.classifiers.j48.model import J48, outline_of
        from arfftools.weka.printing.graph import graph_text

        tree = self.model().classifier
        if not isinstance(tree, J48):
            refuse_graph(self._scheme)
        return graph_text(outline_of(tree))

    def report(self, class_words: Words) -> str:
        """Write the model and its scores, and any file of thresholds."""
        options = self._options
        text = self._model_section(class_words) if options.prints_model else ""
        tests = []
        if options.prints_training_scores and self._train is not None:
            tests.append(self._scored_on("training data", self._train))
        if self._test is not None or options.cross_validates:
            tests.append(self._held_out())
        if options.threshold_file:
            if not tests or not tests[-1].evaluation.labels:
                raise OptionError("-threshold-file needs scores of a nominal class")
            write_thresholds(tests[-1].evaluation, options.threshold_label, options.threshold_file)
        return text + "".join(map(self._scores_section, tests))

    def predictions(self, output: Scheme) -> str:
        """List each test row's prediction in this format."""
        options = self._options
        if options.cross_validates or options.split_percent or options.test_file:
            test = self._held_out()
        else:
            assert self._train is not None
            test = self._scored_on("training data", self._train)
        evaluation = test.evaluation
        (result,) = evaluation.results
        folds = np.array_split(evaluation.rows, evaluation.folds or 1)
        numbers = [number for fold in folds for number in range(1, len(fold) + 1)]
        outputs = result.probabilities if evaluation.labels else result.predicted[:, None]
        text = predictions_text(output, test.rows, outputs, numbers)
        if output["-file"]:
            overwrites.declare_output("-file", output["-file"])
            print_text(text, output["-file"])
            if output["-suppress"]:
                text = ""
        where = "under cross-validation" if evaluation.folds else f"on {test.title}"
        return f"\n\n=== Predictions {where} ===\n\n{text}"

    def _held_out(self) -> _Scored:
        if self._test is not None:
            return self._scored_on("test data", self._test)
        assert self._train is not None
        if self._matches_by_name and self._scheme["-L"]:
            raise self._scheme.refusal("-L without -T")
        if self._options.split_percent:
            return self._scored_on_split(self._train)
        return self._cross_validated(self._train)

    def _scored_on_split(self, data: Dataset) -> _Scored:
        splitter = Splitter(split=self._options.split_percent, seed=self._options.seed)
        _, _, train_rows, test_rows = next(splitter.splits(data))
        if self._options.preserves_order:
            train_rows, test_rows = np.split(np.arange(len(data)), [len(train_rows)])
        train = data.take(train_rows)
        test = data.take(test_rows)
        model = fit_model(self._scheme, train)
        self._remark(model.schema, test.schema)
        return self._scored("test split", model, train, test)

    def _cross_validated(self, data: Dataset) -> _Scored:
        started = time.perf_counter()
        with silenced():
            evaluation = evaluate(
                data,
                [SchemeClassifier(self._scheme)],
                folds=self._options.folds,
                seed=self._options.seed,
                regression=is_regression(data),
            )
        for _ in range(self._options.folds):
            self._remark(data.schema, data.schema)
        return _Scored("", evaluation, data.take(evaluation.rows), time.perf_counter() - started)

    def _scored_on(self, title: str, test: Dataset) -> _Scored:
        """Test the full model."""
        model = self.model()
        if self._last_header != test.schema.attributes:  # Weka reports each header that is new
            self._remark(model.schema, test.schema)
        self._last_header = test.schema.attributes
        return self._scored(title, model, self._train, test)

    def _scored(
        self, title: str, model: SchemeModel, train: Dataset | None, test: Dataset
    ) -> _Scored:
        started = time.perf_counter()
        if self._matches_by_name:
            test = mapped(self._scheme, model.schema, test)
            train = None if train is None else mapped(self._scheme, model.schema, train)
        prior = model.classifier.prior_ if train is None else prior_of(train)
        step = SchemeClassifier.of_model(self._scheme, model, prior)
        with silenced():
            evaluation = evaluate(replace(test, schema=model.schema), model=step)
        return _Scored(title, evaluation, test, time.perf_counter() - started)

    def _remark(self, trained: Schema, given: Schema) -> None:
        if not self._matches_by_name:
            return
        matches = matches_of(self._scheme, trained, given)
        self.remarks += label_count_remarks(matches, given)
        if not self._scheme["-M"]:
            self.remarks += mappings_text(matches, given) + "\n"

    def _model_section(self, class_words: Words) -> str:
        if self._train is not None:
            self._last_header = self._train.schema.attributes
        typed = "".join(f'"{word}" ' if " " in word else f"{word} " for word in class_words)
        text = f"\nOptions: {typed}\n" if typed else ""
        text += f"\n=== Classifier model (full training set) ===\n\n{self.model().text()}\n"
        seconds = format_as_weka(self._training_seconds, 2)
        return f"{text}\nTime taken to build model: {seconds} seconds\n"

    def _scores_section(self, test: _Scored) -> str:
        evaluation = test.evaluation
        seconds = format_as_weka(test.seconds, 2)
        if evaluation.folds:
            title = "Stratified cross-validation" if evaluation.labels else "Cross-validation"
            timing = f"\nTime taken to perform cross-validation: {seconds} seconds\n\n\n"
        else:
            title = f"Error on {test.title}"
            timing = f"\nTime taken to test model on {test.title}: {seconds} seconds\n\n"
        has_priors = self._train is not None
        parts = [summary_text(evaluation, has_priors, self._options.prints_entropy)]
        if evaluation.labels and self._options.prints_class_figures:
            parts.append(class_text(evaluation, self._options.prints_areas))
        if evaluation.labels:
            parts.append(confusion_text(evaluation))
        return f"{timing}=== {title} ===\n\n" + "\n\n".join(parts)

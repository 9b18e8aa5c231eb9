"""A classifier's command line: train or load a model, then print its scores or predictions."""

import itertools
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.texts import format_as_weka
from arfftools.evaluation.evaluate import evaluate
from arfftools.evaluation.results import Evaluation
from arfftools.evaluation.splits import Splitter, training_percent
from arfftools.formats import overwrites
from arfftools.schemes.parsing import parse_command, parse_scheme, require_printable
from arfftools.schemes.scheme import Flag, Scheme, Use, WekaClass
from arfftools.steps.classifier import prior_of
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, blaming, silenced
from arfftools.weka import mapping
from arfftools.weka.models import Model, SchemeClassifier, fit_model, load_saved
from arfftools.weka.predictions import predictions_text, write_thresholds
from arfftools.weka.reading import read_data, require_same_header
from arfftools.weka.scores import class_text, confusion_text, summary_text
from arfftools.weka.text import print_text

_WITH_VALUES = "-t -T -l -d -p -classifications -threshold-file -threshold-label -split-percentage"
_SWITCHES = (
    "-no-cv -preserve-order -v -o -k -g -distribution -no-predictions "
    "-do-not-output-per-class-statistics"
)
_LACKING = "-m -r -z -xml -toggle -output-models-for-training-splits -continue-iterating -clean-up"
GENERAL = (
    *(Flag(name, "", Use.READ) for name in _WITH_VALUES.split()),
    *(Flag(name, ours=Use.READ) for name in _SWITCHES.split()),
    *(Flag(name, ours=Use.NO_EFFECT) for name in ("-i", "-force-batch-training")),
    *map(Flag, _LACKING.split()),
    Flag("-c", "last", Use.READ, read=lambda text: "last" if text == "-1" else text),
    Flag("-x", -1, Use.READ),
    Flag("-s", 1, Use.READ),
)
_DEFAULT_FOLDS = 10
_EXCLUSIVE = (
    *(("-t", "-l"), ("-k", "-l"), ("-x", "-no-cv")),
    *(("-split-percentage", other) for other in ("-x", "-T")),
    *(("-threshold-file", other) for other in ("-p", "-classifications", "-no-predictions", "-g")),
    ("-p", "-classifications"),
)


def parse_line(row: WekaClass, words: Sequence[str]) -> tuple[Scheme, dict[str, Any], list[str]]:
    """`parse_command`, with every check that needs no file."""
    scheme, given, own = parse_command(row, words, GENERAL)
    _check_together(scheme, given, own)
    whole_number(folds_of(given), "-x", least=2)
    if given["-split-percentage"]:
        training_percent(given["-split-percentage"], "-split-percentage")
    if given["-d"].lower().endswith(".xml"):
        raise scheme.refusal("-d with an .xml file")
    if given["-no-cv"] and given["-split-percentage"] and not output_format(given):
        raise scheme.refusal("-no-cv with -split-percentage", "leave out -no-cv")
    if given["-g"]:
        _require_drawable(scheme)
    if not (given["-o"] or given["-g"] or output_format(given)):
        require_printable(scheme)
    return scheme, given, own


def run_classifier(row: WekaClass, words: Sequence[str]) -> None:
    scheme, given, own = parse_line(row, words)
    if not (given["-t"] or (given["-l"] and given["-T"])):
        raise OptionError("give -t TRAINING_FILE, or -l MODEL with -T TEST_FILE")
    for flag in filter(given.get, ("-d", "-threshold-file")):
        overwrites.declare_output(flag, given[flag])
    output = output_format(given)
    with blaming(given["-t"] or given["-T"]):
        job = _Job(scheme, given)
        if given["-g"]:
            text = _graph(scheme, job.model())
        else:
            text = job.predictions(output) if output else job.report(own)
        if given["-d"]:
            job.model().save(given["-d"])
    print_text(job.remarks + text + "\n")


def _check_together(scheme: Scheme, given: dict[str, Any], own: list[str]) -> None:
    changed = {flag.name for flag in GENERAL if given[flag.name] != flag.default}
    for first, second in _EXCLUSIVE:
        if {first, second} <= changed:
            raise scheme.refusal(f"{first} with {second}")
    if given["-l"] and own:
        raise OptionError(f"-l loads a model with its options, so leave out {own[0]}")
    for flag, needed in (("-distribution", "-p"), ("-preserve-order", "-split-percentage")):
        if given[flag] and not given[needed]:
            raise OptionError(f"{flag} needs {needed}")


def _require_drawable(scheme: Scheme) -> None:
    if scheme.name == "Vote":
        raise scheme.refusal("-g", "only J48's tree can be drawn")
    if scheme.name == "J48" and scheme["-L"]:
        raise scheme.refusal("-L with -g")
    for flag in scheme.row.flags:
        if flag.is_base:
            _require_drawable(scheme[flag.name])


def folds_of(given: dict[str, Any]) -> int:
    return _DEFAULT_FOLDS if given["-x"] == -1 else int(given["-x"])


def output_format(given: dict[str, Any]) -> Scheme | None:
    if given["-classifications"]:
        return parse_scheme(given["-classifications"], "output")
    if given["-p"]:
        return parse_scheme("PlainText").with_values({f: given[f] for f in ("-p", "-distribution")})
    return None


@dataclass
class _Test:
    title: str  # as in "Error on test data"
    evaluation: Evaluation
    rows: Dataset  # as they are listed, in the order of the evaluation
    seconds: float


class _Job:
    """The data and the model of one command line."""

    def __init__(self, scheme: Scheme, given: dict[str, Any]) -> None:
        self.scheme, self.given = scheme, given
        self.train, self.test = (
            read_data(given[flag], given["-c"]).collect() if given[flag] else None
            for flag in ("-t", "-T")
        )
        self.remarks = ""  # what InputMappedClassifier prints while it works
        self._model: Model | None = load_saved(given["-l"]) if given["-l"] else None
        self._seconds = 0.0
        self._seen: tuple[Attribute, ...] = ()
        if self._model and self._model.name not in (None, scheme.name):
            raise DataError(
                f"this is a model of {self._model.name}, not {scheme.name}", given["-l"]
            )
        self._is_mapped = scheme.name == "InputMappedClassifier"
        if self.test is not None and not self._is_mapped:
            trained = self.model().schema if self.train is None else self.train.schema
            hint = "; InputMappedClassifier matches attributes by name"
            require_same_header(trained, self.test.schema, given["-T"], hint)

    def model(self) -> Model:
        """The one that was loaded, or that all the training rows give."""
        if self._model is None:
            assert self.train is not None
            started = time.perf_counter()
            self._model = fit_model(self.scheme, self.train)
            self._seconds = time.perf_counter() - started
        return self._model

    def report(self, own: list[str]) -> str:
        given, parts = self.given, []
        if not given["-o"]:
            self._seen = () if self.train is None else self.train.schema.attributes
            typed = "".join(f'"{word}" ' if " " in word else f"{word} " for word in own)
            parts.append(typed and f"\nOptions: {typed}\n")
            parts.append(
                f"\n=== Classifier model (full training set) ===\n\n{self.model().text()}\n"
            )
            parts.append(
                f"\nTime taken to build model: {format_as_weka(self._seconds, 2)} seconds\n"
            )
        tests = [] if given["-v"] or self.train is None else [self._on("training data", self.train)]
        if self.test is not None or not given["-no-cv"]:
            tests.append(self._held_out())
        if given["-threshold-file"]:
            if not tests or not tests[-1].evaluation.labels:
                raise OptionError("-threshold-file needs scores of a nominal class")
            write_thresholds(
                tests[-1].evaluation, given["-threshold-label"], given["-threshold-file"]
            )
        return "".join([*parts, *map(self._scores, tests)])

    def predictions(self, output: Scheme) -> str:
        if self.given["-no-cv"] and not (self.given["-split-percentage"] or self.given["-T"]):
            assert self.train is not None
            test = self._on("training data", self.train)
        else:
            test = self._held_out()
        evaluation, (result,) = test.evaluation, test.evaluation.results
        folds = np.array_split(evaluation.rows, evaluation.folds or 1)
        numbers = itertools.chain.from_iterable(range(1, len(fold) + 1) for fold in folds)
        outputs = result.probabilities if evaluation.labels else result.predicted[:, None]
        text = predictions_text(output, test.rows, outputs, numbers)
        if output["-file"]:
            overwrites.declare_output("-file", output["-file"])
            print_text(text, output["-file"])
            text = "" if output["-suppress"] else text
        where = "under cross-validation" if evaluation.folds else f"on {test.title}"
        return f"\n\n=== Predictions {where} ===\n\n{text}"

    def _held_out(self) -> _Test:
        if self.test is not None:
            return self._on("test data", self.test)
        data, given = self.train, self.given
        assert data is not None
        if self._is_mapped and self.scheme["-L"]:
            raise self.scheme.refusal("-L without -T")
        if share := given["-split-percentage"]:
            _, _, train, test = next(Splitter(split=share, seed=given["-s"]).splits(data))
            if given["-preserve-order"]:
                train, test = np.split(np.arange(len(data)), [len(train)])
            part = data.take(train)
            return self._on("test split", data.take(test), fit_model(self.scheme, part), part)
        folds, started = folds_of(given), time.perf_counter()
        with silenced():
            step, amounts = SchemeClassifier(self.scheme), is_regression(data)
            evaluation = evaluate(data, [step], folds=folds, seed=given["-s"], regression=amounts)
        self._remark(data.schema, data.schema, folds)
        return _Test("", evaluation, data.take(evaluation.rows), time.perf_counter() - started)

    def _on(
        self, title: str, data: Dataset, model: Model | None = None, train: Dataset | None = None
    ) -> _Test:
        model, train = model or self.model(), self.train if train is None else train
        started = time.perf_counter()
        if self._is_mapped:
            # Weka reports each header that a model has not just seen.
            if model is not self._model or self._seen != data.schema.attributes:
                self._remark(model.schema, data.schema, 1)
            self._seen = data.schema.attributes if model is self._model else self._seen
            data = mapping.mapped(self.scheme, model.schema, data)
            train = train and mapping.mapped(self.scheme, model.schema, train)
        prior = model.steps[-1].prior_ if train is None else prior_of(train)
        step = SchemeClassifier.of_model(self.scheme, model, prior)
        with silenced():
            evaluation = evaluate(replace(data, schema=model.schema), model=step)
        return _Test(title, evaluation, data, time.perf_counter() - started)

    def _remark(self, trained: Schema, given: Schema, times: int) -> None:
        if self._is_mapped:
            headers = (self.scheme, trained, given)
            report = "" if self.scheme["-M"] else mapping.mapping_text(*headers) + "\n"
            self.remarks += (mapping.mapping_warnings(*headers) + report) * times

    def _scores(self, test: _Test) -> str:
        evaluation, seconds = test.evaluation, format_as_weka(test.seconds, 2)
        if evaluation.folds:
            title = "Stratified cross-validation" if evaluation.labels else "Cross-validation"
            text = f"\nTime taken to perform cross-validation: {seconds} seconds\n\n\n=== {title}"
        else:
            text = f"\nTime taken to test model on {test.title}: {seconds} seconds\n\n"
            text += f"=== Error on {test.title}"
        text += " ===\n\n" + summary_text(evaluation, self.train is not None, self.given["-k"])
        if evaluation.labels and not self.given["-do-not-output-per-class-statistics"]:
            text += "\n\n" + class_text(evaluation, not self.given["-no-predictions"])
        return text + ("\n\n" + confusion_text(evaluation) if evaluation.labels else "")


def _graph(scheme: Scheme, model: Model) -> str:
    """Our Graphviz text, with Weka's numbering, spacing and escapes."""
    if not model.steps[-1].traits.is_tree:
        raise scheme.refusal("-g", "only J48's tree can be drawn")
    lines = model.steps[-1].to_dot().splitlines()
    numbers: dict[str, int] = {}
    nodes = {}
    edges: dict[str, list[tuple[str, str]]] = {}
    for line in lines[1:-1]:
        head, _, rest = line.replace("&amp;", "&").partition(" [")
        label = re.sub(r"['%]", r"\\\g<0>", rest.removesuffix("]"))
        parent, _, node = head.rpartition(" -> ")
        if parent:
            edges.setdefault(parent, []).append((node, label))
        else:
            nodes[node] = label
    text, waiting = [lines[0]], [("", "N0", "")]
    while waiting:
        parent, node, test = waiting.pop()
        numbers[node] = len(numbers)
        text += [f"N{numbers[parent]}->N{numbers[node]} [{test}]"] if parent else []
        text.append(f"N{numbers[node]} [{nodes[node]} ]")
        waiting += [(node, *edge) for edge in reversed(edges.get(node, []))]
    return "\n".join([*text, "}", ""])

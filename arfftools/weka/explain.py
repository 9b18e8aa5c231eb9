"""Our own command for one of Weka's lines, and Weka's scheme for one of our recipes."""

import os
import shlex
from collections.abc import Sequence
from typing import Any, NoReturn

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.texts import format_exactly
from arfftools.evaluation.metrics import cost_matrix
from arfftools.formats import files
from arfftools.formats.io import read
from arfftools.meta.decide import Decide
from arfftools.meta.vote import Vote
from arfftools.recipes.pipeline import Pipeline
from arfftools.schemes.classifiers import vote_of
from arfftools.schemes.inverse import combined, meta_words, schemes_for
from arfftools.schemes.parsing import parse_command
from arfftools.schemes.ranges import HeaderNeededError, class_labels, known
from arfftools.schemes.scheme import Scheme, UnsupportedError, WekaClass, join_words, unescaped
from arfftools.schemes.table import find_class
from arfftools.schemes.translation import in_turn, steps_of
from arfftools.support.errors import shell_line, silenced
from arfftools.weka import classifier_command, clusterer_command, filter_command, selection_command
from arfftools.weka.data_commands import SAVING, instances_action, loaded_file
from arfftools.weka.reading import read_data
from arfftools.weka.run import find_command
from arfftools.weka.writing import DECIMALS

Command = list[str]


def scheme_for(recipe: str, source: str | None = None) -> str:
    """The scheme that gives the recipe's result in Weka. `source` resolves attributes' names."""
    pipeline = Pipeline.parse(recipe)
    try:
        with silenced():
            return join_words(_scheme_words(pipeline, None if source is None else read(source)))
    except HeaderNeededError as error:
        raise UnsupportedError(f"{error}; give a data file after the recipe") from None


def _scheme_words(pipeline: Pipeline, data: Dataset | None) -> list[str]:
    filters, model = [], pipeline.classifier
    for step in pipeline.filters:
        filters += schemes_for(step, None if data is None else data.schema)
        data = None if data is None else step.fit_transform(data)
    return combined(filters, None if model is None else _classifier_words(model, data))


def _classifier_words(model: Any, data: Dataset | None) -> list[str]:
    schema = None if data is None else data.schema
    held = getattr(model, "recipes", ())
    if not held:
        return schemes_for(model, schema)[0]
    if model.name == Decide.name and model.error_costs:
        costs = cost_matrix(model.error_costs, class_labels(known(schema, "decide")))
        text = "; ".join(" ".join(map(format_exactly, row)) for row in costs.tolist())
        options = ["-M", "-cost-matrix", f"[{text}]"]
        return meta_words("CostSensitiveClassifier", options, _scheme_words(held[0], data))
    vote = find_class("Vote")
    if model.name != vote.step:
        raise UnsupportedError(f"Weka has no scheme for the step `{model.name}` of `{model}`")
    members = (join_words(_scheme_words(recipe, data)) for recipe in held)
    return [vote.full_name, *(word for member in members for word in ("-B", member))]


def command_for(words: Sequence[str]) -> str:
    """The commands that give the line's result, one a line."""
    row, options = find_command(words)
    try:
        commands = _EXPLAINERS[row.family](row, options)
    except HeaderNeededError as error:
        raise UnsupportedError(f"{error}; name a file that is there") from None
    return "\n".join(shell_line(["arfftools", *command]) for command in commands)


def _data(source: str, class_position: str) -> Dataset | None:
    """The line's input, if it is there: a line can be explained without."""
    return read_data(source, class_position).collect() if os.path.isfile(source) else None


def _steps(scheme: Scheme, data: Dataset | None) -> list[str]:
    texts: list[str] = []
    for member in in_turn(scheme):
        if member.row.step == Vote.name:
            texts.append(vote_of([" | ".join(_steps(voter, data)) for voter in member["-B"]]))
            continue
        own = steps_of(member, None if data is None else data.schema)
        if own and data is not None and member.row.family == "filter":
            with silenced():
                data = Pipeline(own).fit_transform(data)
        texts += own
    return [step.recipe_text() for step in Pipeline.parse(" | ".join(texts)).steps] if texts else []


def _pairs(**options: Any) -> Command:
    """Our options for the values that are given."""
    return [w for name, value in options.items() if value for w in (f"--{name}", str(value))]


def _class(position: str) -> Command:
    return [] if position == "last" else ["--class", position or "none"]


def _refuse(scheme: Scheme, what: str) -> NoReturn:
    raise scheme.refusal(f"{what}, outside `arfftools weka`,")


def _refuse_changed(scheme: Scheme, *names: str) -> None:
    """Refuse any of these options of the class that is not at its default."""
    for flag in scheme.row.flags:
        if flag.name in names and scheme[flag.name] != flag.default:
            _refuse(scheme, flag.name)


def _decimals(count: int) -> Command:
    """Weka's default is left out, since we write exactly."""
    return [] if count == DECIMALS else ["--decimals", str(count)]


def _shown(scheme: Scheme, given: dict[str, Any]) -> Command:
    """The options of `evaluate` for what the line prints or writes."""
    if given["-g"]:
        return ["--tree-dot", "tree.dot"]
    if output := classifier_command.output_format(given):
        if output["-p"] not in ("", "0"):
            _refuse(scheme, "-p with attributes")
        target = output["-file"] or "predictions.csv"
        return ["--predictions", target, *["--probabilities"] * output["-distribution"]]
    if given["-k"]:
        _refuse(scheme, "-k")
    shown = ["--details", *([] if given["-o"] else ["--show-model"])]
    if given["-threshold-file"]:
        picture = f"{os.path.splitext(given['-threshold-file'])[0]}.png"
        shown += _pairs(roc=picture, positive=given["-threshold-label"])
    return shown


def _with_saved(saved: str, scheme: Scheme, given: dict[str, Any]) -> Command:
    if given["-d"]:
        _refuse(scheme, "-d with a saved model")
    common, output = (
        [given["-T"] or "FILE", "--model", saved],
        classifier_command.output_format(given),
    )
    if given["-g"] or not output:
        return ["evaluate", *common, *_shown(scheme, given)]
    common += [] if output["-p"] in ("", "0") else ["--all-columns"]
    common += ["--probabilities"] * output["-distribution"]
    return ["predict", *common, *_pairs(output=output["-file"])]


def _classifier(row: WekaClass, words: Sequence[str]) -> list[Command]:
    scheme, given, _ = classifier_command.parse_line(row, words)
    is_mapped = scheme.name == "InputMappedClassifier"
    if is_mapped:
        _refuse_changed(scheme, "-I", "-trim")
    if saved := given["-l"] or (is_mapped and scheme["-L"]):
        return [_with_saved(saved, scheme, given)]
    if given["-preserve-order"]:
        _refuse(scheme, "-preserve-order")
    source, data = given["-t"] or "FILE", _data(given["-t"], given["-c"])
    target = data.schema.class_attribute if data is not None else None
    common = [source, *_class(given["-c"]), "--recipe", " | ".join(_steps(scheme, data))]
    common += ["--regression"] if target and target.kind == "numeric" else []
    if given["-T"] or (given["-no-cv"] and not given["-split-percentage"]):
        split = ["--test", given["-T"] or source]
    else:
        folds = not given["-split-percentage"] and classifier_command.folds_of(given)
        split = _pairs(split=given["-split-percentage"], folds=folds)
        split += [] if given["-s"] == 1 else ["--seed", str(given["-s"])]
    saving = [["train", *common, "-o", given["-d"]]] if given["-d"] else []
    return [["evaluate", *common, *split, *_shown(scheme, given)], *saving]


def _filter(row: WekaClass, words: Sequence[str]) -> list[Command]:
    scheme, given = filter_command.parse_line(row, words)
    source = [given["-i"]] if given["-i"] else []
    decimals = _decimals(given["-decimal"])
    first, second = ([*decimals, *["-o", given[flag]] * bool(given[flag])] for flag in ("-o", "-s"))
    batches = [(source, first), ([given["-r"]], second)][: 1 + given["-b"]]
    if scheme.name == "AddClassification":
        if not scheme["-serialized"]:
            _refuse(scheme, "without -serialized")
        _refuse_changed(scheme, "-error", "-remove-old-class")
        options = ["--model", scheme["-serialized"], "--all-columns"]
        options += ["--probabilities"] * scheme["-distribution"]
        return [["predict", *name, *options, *out] for name, out in batches]
    if scheme.name.endswith("RemoveFolds"):
        options = _pairs(folds=scheme["-N"], fold=scheme["-F"], seed=scheme["-S"])
        options += [] if scheme["-S"] else ["--no-shuffle"]
        options += ["--no-stratify"] if scheme.name == "RemoveFolds" else []
        target = ["--train-out" if scheme["-V"] else "--test-out", given["-o"] or files.STANDARD]
        unchanged = [["convert", *name, *out] for name, out in batches[1:]]
        return [["split", *source, *_class(given["-c"]), *options, *decimals, *target], *unchanged]
    position = given["-c"] or ("last" if scheme.name == "AttributeSelection" else "")
    position = "" if scheme.values.get("-unset-class-temporarily") else position
    steps = _steps(scheme, _data(given["-i"], position))
    if not steps:
        form = {"NonSparseToSparse": ["--sparse"], "SparseToNonSparse": ["--dense"]}
        return [["convert", *name, *form.get(scheme.name, []), *out] for name, out in batches]
    command = shlex.split(steps[0]) if len(steps) == 1 else ["run", "--recipe", " | ".join(steps)]
    command = [command[0], *source, *command[1:], *_class(position), *first]
    if not given["-b"]:
        return [command]
    if ".instance." in row.name:
        again = [given["-r"] if word == given["-i"] else word for word in command]
        later = (
            again[: len(again) - len(first)]
            if row.drops_test_rows(scheme)
            else ["convert", given["-r"]]
        )
        return [command, [*later, *second]]
    saved = f"{files.stem(given['-i'])}.filter"
    return [[*command, "--save", saved], ["apply", given["-r"], "--filter", saved, *second]]


def _evaluator(row: WekaClass, words: Sequence[str]) -> list[Command]:
    scheme, given = selection_command.parse_line(row, words)
    (step,) = _steps(scheme, _data(given["-i"], given["-c"]))
    name, *options = shlex.split(step)
    if scheme["-S"].name == "Ranker" and "--threshold" not in options:
        name, options = "rank", ["--top" if word == "--dim" else word for word in options]
        options += _pairs(folds=given["-x"], seed=given["-x"] and str(given["-n"]))
    elif given["-x"]:
        _refuse(scheme["-E"], "-x with Ranker's -T")
    return [[name, given["-i"] or "FILE", *options, *_class(given["-c"])]]


def _clusterer(row: WekaClass, words: Sequence[str]) -> list[Command]:
    scheme, given = clusterer_command.parse_line(row, words)
    saved = given["-l"] or given["-d"] or (given["-T"] and "clusters.filter")
    name, *options = shlex.split(str(Pipeline(steps_of(scheme, None))))
    options += [*_class(given["-c"]), *_pairs(save=saved), *([] if given["-p"] else ["--summary"])]
    fitting = [] if given["-l"] else [[name, given["-t"] or "FILE", *options]]
    return fitting + ([["apply", given["-T"], "--filter", saved]] if given["-T"] else [])


def _loader(row: WekaClass, words: Sequence[str]) -> list[Command]:
    if row.short_name == "TextDirectoryLoader":
        scheme = parse_command(row, words, ())[0]
        _refuse_changed(scheme, "-F")
        encoding = scheme["-charset"] != "utf-8" and scheme["-charset"]
        return [["convert", scheme["-dir"], *_pairs(encoding=encoding)]]
    source, options = loaded_file(row, words)
    scheme = parse_command(row, options, ())[0]
    if not (values := scheme.values):
        return [["convert", source]]
    if values["-L"]:  # --nominal would lose the labels' order, and those that no row has
        _refuse(scheme, "-L")
    options = _pairs(nominal=values["-N"], string=values["-S"], numeric=values["-R"])
    options += _pairs(**{"date-format": values["-D"] and values["-format"]})
    options += _pairs(missing=values["-M"] != "?" and values["-M"])
    options += _pairs(delimiter=values["-F"] != "," and unescaped(values["-F"]))
    if len(values["-E"]) == 1:
        options += ["--quote", values["-E"]]
    else:
        _refuse_changed(scheme, "-E")
    return [["convert", source, "--no-header" if values["-H"] else "--header", *options]]


def _saver(row: WekaClass, words: Sequence[str]) -> list[Command]:
    scheme, given, _ = parse_command(row, words, SAVING)
    format = row.short_name.removesuffix("Saver").lower()
    if unescaped(scheme.values.get("-F", "")) == "\t":
        format = "tsv"
    else:
        _refuse_changed(scheme, "-F")
    _refuse_changed(scheme, "-M", "-N")
    output = _decimals(scheme.values.get("-decimal", DECIMALS))
    output += ["-o", given["-o"]] if given["-o"] else []
    position = _class(scheme.values.get("-c", "last"))
    return [["convert", given["-i"] or "FILE", *position, "--to", format, *output]]


def _instances(row: WekaClass, words: Sequence[str]) -> list[Command]:
    words = words or ["FILE"]
    action, rest = instances_action(words), words[1:]
    if action == "randomize":
        return [["shuffle", rest[1], "--seed", rest[0]]]
    if action in ("summary", "headers"):
        return [["info", name] for name in rest or words]
    return [["join" if action == "merge" else action, *rest]]


_EXPLAINERS = {
    "classifier": _classifier,
    "filter": _filter,
    "evaluator": _evaluator,
    "clusterer": _clusterer,
    "loader": _loader,
    "saver": _saver,
    "program": _instances,
}

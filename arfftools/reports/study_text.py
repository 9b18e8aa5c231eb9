"""A study in words and a table, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import Any

from arfftools.evaluation.metrics import scorer_of
from arfftools.evaluation.splits import Splitter
from arfftools.evaluation.uncertainty import CONFIDENCE
from arfftools.recipes.braces import as_alternatives
from arfftools.reports.comparison import best_of, choice_command, mean_and_sd, splits_text
from arfftools.reports.scores import numbered
from arfftools.reports.table import figure, paragraph, table
from arfftools.study.answers import metric_of, tolerance_of
from arfftools.study.methods import METHODS, is_unreduced
from arfftools.study.runner import Study
from arfftools.study.settings import (
    known_methods,
    method_recipe,
    method_scaling,
    splitter_of,
    unreduced_names,
)
from arfftools.study.summary import Answer, Loss, SummaryRow, dim_used, distinct_rows
from arfftools.support.errors import counted, printable, quoted, shell_line
from arfftools.support.options import option_arguments

# What `train` needs besides the recipe, when the input is not known.
ANY_INPUT = ("FILE", "-o", "best.model")


def study_text(study: Study, train_arguments: Sequence[str] = ANY_INPUT) -> str:
    labels, legend = numbered(list(study.settings.classifiers))
    answers = [
        f"  {a.classifier}, {title_of(study, a.method)}: {answer_text(study, a)}"
        for a in study.answers
    ]
    lines = [paragraph(question(study)), *(paragraph(line, indent="    ") for line in answers)]
    ending = paragraph(recommendation(study))
    if study.best:
        ending += f"\n  {printable(train_command(study, train_arguments))}"  # whole, to be pasted
    parts = [paragraph(protocol(study)), legend, table(score_rows(study, labels), left=2)]
    parts += ["\n".join(lines) if answers else ""]
    if caution(study):
        parts += [f"{paragraph(caution(study))}\n  {evaluate_command(study, train_arguments)}"]
    return "\n\n".join(filter(None, [*parts, ending]))


def title_of(study: Study, method: str) -> str:
    if not is_unreduced(method):
        return METHODS[method].title if method in METHODS else method
    names = unreduced_names(study.settings)
    scaling = next(scaling for scaling, name in names.items() if name == method)
    return "unreduced" if len(names) == 1 else f"unreduced, {scaling}"


def guess_title(study: Study) -> str:
    if study.settings.metric == "cost":
        return "cheapest guess"
    return "mean guess" if study.settings.regression else "majority guess"


def metric_heading(study: Study) -> str:
    title = metric_of(study.settings).title
    return title[0].upper() + title[1:]


def protocol(study: Study) -> str:
    settings, trial = study.settings, study.trials[0]
    splits = splits_text(splitter_of(settings))
    if not (settings.folds or settings.group):
        splits += f" into {trial.train_rows:,} training and {trial.test_rows:,} test rows"
    if any(known_methods(settings)[method].is_random for method in settings.methods):
        splits += f", with {counted(settings.runs, 'random run')} a split"
    return (
        f"{metric_heading(study)}, as mean (standard deviation), over {splits}. "
        f"The class is {quoted(study.class_name)}."
    )


def question(study: Study) -> str:
    amount = f"{tolerance_of(study.settings, study.baseline):.3g}"
    if study.settings.metric == "percent":
        amount += " point" if amount == "1" else " points"
    alike = ", scaled alike" if len(unreduced_names(study.settings)) > 1 else ""
    return (
        f"The smallest dimension that loses at most {amount} against the unreduced data{alike}, "
        f"and clearly beats the {guess_title(study)}:"
    )


def answer_text(study: Study, answer: Answer) -> str:
    loss = answer.loss
    found = f"{loss.dim}, which {_change(study, loss)}"
    if answer.dim is None and loss.points <= tolerance_of(study.settings, study.baseline):
        return f"none that clearly beats the {guess_title(study)}."
    if answer.verdict == "too-few-splits":
        guess = "points to" if answer.dim else "finds none; the closest is"
        return f"one split is too few to tell. It {guess} {found}."
    if answer.verdict == "none":
        return f"none. The closest is {found}."
    if answer.verdict == "confirmed":
        return f"{found}."
    safe = f"; {answer.confirmed_dim} is safe" if answer.confirmed_dim else ""
    return f"probably {found}{safe}."


def recommendation(study: Study) -> str:
    best, settings, metric = study.best, study.settings, metric_of(study.settings)
    if best is None and settings.repeats * (settings.folds or 1) < 2:
        remedy = "give --folds" if settings.time else "raise --repeats"
        return f"Nothing is recommended, because one split is too few to tell: {remedy}."
    if best is None:
        return f"Nothing is recommended: no reduction clearly beats the {guess_title(study)}."
    text = (
        f"Use {title_of(study, best.method)} at {counted(best.dim, 'dimension')}, with "
        f"{best.classifier}. Its {metric.title} is {figure(best.score, metric.decimals)}"
    )
    if study.baseline is not None:
        text += f", where the {guess_title(study)} has {figure(study.baseline, metric.decimals)}"
    if best.loss:
        scaling = method_scaling(settings, best.method)
        data = title_of(study, unreduced_names(settings)[scaling])
        text += f". Against the {data} data it {_change(study, best.loss)}"
        if best.loss.points > tolerance_of(settings, study.baseline):
            text += ". That is more than the tolerance, so reduce only if you need the smaller size"
    return f"{text}. To build it:"


def train_command(study: Study, train_arguments: Sequence[str]) -> str:
    assert study.best is not None
    regression = ["--regression"] if study.settings.regression else []
    splits = option_arguments(Splitter(group=study.settings.group, time=study.settings.time))
    options = [*regression, *splits, "--recipe", study.best.recipe]
    return shell_line(["arfftools", "train", *train_arguments, *options])


def caution(study: Study) -> str:
    """The warning that the best of several cells is optimistic; empty if there is only one."""
    cells = sum(1 for row in distinct_rows(study.summary) if row.dim)
    return best_of(cells, "reduced cell") if cells > 1 else ""


def evaluate_command(study: Study, train_arguments: Sequence[str]) -> str:
    """The command that chooses among the study's cells inside each split, and scores that."""
    settings = study.settings
    dims = sorted({(row.method, dim_used(row)) for row in study.summary if row.dim})
    classifiers = as_alternatives(settings.classifiers)
    recipes = []
    for method in settings.methods:
        own = [dim for name, dim in dims if name == method]
        template = known_methods(settings)[method].template
        # One pair of braces serves for the dimensions, unless a recipe needs them twice.
        places: list[Any] = own
        if template.count("{dim}") + template.count("{wide}") == 1:
            places = [as_alternatives(map(str, own))]
        recipes += [
            method_recipe(settings, method, dim, settings.seed, classifiers) for dim in places
        ]
    ahead = [as_alternatives([settings.recipe])] if settings.recipe else []
    options = [*train_arguments[:-2], *["--regression"] * settings.regression]  # less its -o FILE
    text = " | ".join([*ahead, as_alternatives(recipes)])
    return choice_command(text, splitter_of(settings), scorer_of(settings), options)


def score_rows(study: Study, classifier_labels: Sequence[str]) -> list[list[str]]:
    """A header, the guess, then a row for each method and each dimension that it really used."""
    decimals = metric_of(study.settings).decimals
    groups: dict[tuple[str, int], list[SummaryRow]] = {}
    for row in distinct_rows(study.summary):
        groups.setdefault((row.method, dim_used(row)), []).append(row)
    guess = [figure(study.baseline, decimals)] * len(classifier_labels)
    rows = [
        ["method", "dim", *classifier_labels, "variance %", "reduce s"],
        [guess_title(study), "", *guess, "", ""],
    ]
    for (method, dim), group in groups.items():
        scores = [mean_and_sd(row.score, row.score_sd, decimals) for row in group]
        retained = group[0].retained_percent
        costs = ["" if retained is None else figure(retained), figure(group[0].reduce_seconds, 3)]
        rows.append([title_of(study, method), str(dim or ""), *scores, *costs])
    has_variance = any(row[-2] for row in rows[1:])
    return rows if has_variance else [[*row[:-2], row[-1]] for row in rows]


def _change(study: Study, loss: Loss) -> str:
    decimals = metric_of(study.settings).decimals
    is_gain = round(loss.points, decimals) < 0
    text = f"{'gains' if is_gain else 'loses'} {figure(abs(loss.points), decimals)}"
    if loss.low is None or loss.high is None:
        return text
    low, high = (-loss.high, -loss.low) if is_gain else (loss.low, loss.high)
    return f"{text} ({CONFIDENCE:.0%} interval {figure(low, decimals)} to {figure(high, decimals)})"

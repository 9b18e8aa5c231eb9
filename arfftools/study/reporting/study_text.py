"""A study in words and a table, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import NamedTuple

from arfftools.formats import files
from arfftools.recipes.braces import as_alternatives
from arfftools.reports.scores import numbered
from arfftools.reports.table_files import write_rows
from arfftools.scoring.splits import Splitter
from arfftools.scoring.uncertainty import CONFIDENCE
from arfftools.study.answers import Answer, Loss
from arfftools.study.findings import StudyFindings
from arfftools.study.methods import is_unreduced
from arfftools.study.reductions import method_text
from arfftools.study.reporting.short_names import short_names
from arfftools.study.reporting.wording import (
    allow_option,
    best_of,
    capitalized,
    choice_command,
    conditions_sentences,
    mean_and_sd,
    splits_text,
)
from arfftools.study.summary import SummaryRow, distinct_rows
from arfftools.support.errors import counted, printable, quoted, shell_line
from arfftools.support.options import option_arguments
from arfftools.support.tables import figure, paragraph, table


class StudyInput(NamedTuple):
    """How the commands that a report gives are to name the data, read it, and name the model."""

    file: str = "FILE"
    options: Sequence[str] = ()
    model_file: str = "best.model"


ANY_INPUT = StudyInput()


def study_text(study: StudyFindings, source: StudyInput = ANY_INPUT) -> str:
    labels, legend = numbered(list(study.plan.classifiers))
    parts = [paragraph(protocol(study)), legend, table(score_rows(study, labels), left=2)]
    if study.answers:
        lines = [paragraph(question(study))]
        for answer in study.answers:
            subject = f"{answer.classifier}, {title_of(study, answer.method)}"
            lines.append(paragraph(f"  {subject}: {answer_text(study, answer)}", indent="    "))
        parts.append("\n".join(lines))
    # Commands are not wrapped, so that they can be pasted.
    if caution(study):
        parts.append(f"{paragraph(caution(study))}\n  {evaluate_command(study, source)}")
    if study.best:
        advice = paragraph(f"{recommendation(study)} To build it:")
        parts.append(f"{advice}\n  {printable(train_command(study, source))}")
    else:
        parts.append(paragraph(recommendation(study)))
    return "\n\n".join(filter(None, parts))


def write_study_table(study: StudyFindings, path: files.Location) -> None:
    labels = short_names(list(study.plan.classifiers.values()))
    write_rows(score_rows(study, labels), path)


def title_of(study: StudyFindings, method: str) -> str:
    plan = study.plan
    if not is_unreduced(method):
        return plan.methods[method].title
    if len(plan.unreduced_names) == 1:
        return "unreduced"
    return f"unreduced, {plan.scalings[method]}"


def guess_title(study: StudyFindings) -> str:
    if study.settings.metric == "cost":
        return "cheapest guess"
    return "mean guess" if study.settings.regression else "majority guess"


def metric_heading(study: StudyFindings) -> str:
    return capitalized(study.plan.metric.title)


def protocol(study: StudyFindings) -> str:
    """Say what the table's figures are, and all that shaped them."""
    plan = study.plan
    splits = splits_text(plan.splitter)
    sizes = {(trial.train_rows, trial.test_rows) for trial in study.trials}
    if not plan.splitter.folds and len(sizes) == 1:
        train_rows, test_rows = sizes.pop()
        splits += f" into {train_rows:,} training and {test_rows:,} test rows"
    if any(method.has_runs for method in plan.methods.values()):
        splits += f", with {counted(plan.settings.runs, 'random run')} a split"
    sentences = [
        f"{metric_heading(study)}, as mean (standard deviation), over {splits}.",
        f"The class is {quoted(study.class_name)}.",
        *conditions_sentences(plan.conditions, plan.splitter),
    ]
    if plan.settings.unit:
        sentences.append("Rows are scaled to length 1 before they are classified.")
    if plan.settings.fit_on == "all":
        sentences.append("Scaling and reduction were fitted on all rows, test rows included.")
    return " ".join(sentences)


def question(study: StudyFindings) -> str:
    amount = f"{study.plan.tolerance(study.baseline):.3g}"
    if study.settings.metric == "percent":
        amount += " point" if amount == "1" else " points"
    alike = ", scaled alike" if len(study.plan.unreduced_names) > 1 else ""
    return (
        f"The smallest dimension that loses at most {amount} against the unreduced data{alike}, "
        f"and clearly beats the {guess_title(study)}:"
    )


def answer_text(study: StudyFindings, answer: Answer) -> str:
    dim_and_loss = f"{answer.loss.dim}, which {_change(study, answer.loss)}"
    if answer.dim is None and answer.loss.points <= study.plan.tolerance(study.baseline):
        return f"none that clearly beats the {guess_title(study)}."
    if answer.verdict == "too-few-splits":
        hint = "points to" if answer.dim else "finds none; the closest is"
        return f"one split is too few to tell. It {hint} {dim_and_loss}."
    if answer.verdict == "none":
        return f"none. The closest is {dim_and_loss}."
    if answer.verdict == "confirmed":
        return f"{dim_and_loss}."
    safe = f"; {answer.confirmed_dim} is safe" if answer.confirmed_dim else ""
    return f"probably {dim_and_loss}{safe}."


def recommendation(study: StudyFindings) -> str:
    plan = study.plan
    best = study.best
    decimals = plan.metric.decimals
    if best is None and plan.split_count < 2:
        remedy = "raise --repeats" if plan.conditions.time is None else "give --folds"
        return f"Nothing is recommended, because one split is too few to tell: {remedy}."
    if best is None:
        return f"Nothing is recommended: no reduction clearly beats the {guess_title(study)}."
    text = (
        f"Use {title_of(study, best.method)} at {counted(best.dim, 'dimension')}, with "
        f"{best.classifier}. Its {plan.metric.title} is {figure(best.score, decimals)}"
    )
    if study.baseline is not None:
        text += f", where the {guess_title(study)} has {figure(study.baseline, decimals)}"
    if best.loss:
        unreduced = title_of(study, plan.unreduced_for(best.method))
        text += f". Against the {unreduced} data it {_change(study, best.loss)}"
        if best.loss.points > plan.tolerance(study.baseline):
            text += ". That is more than the tolerance, so reduce only if you need the smaller size"
    return f"{text}."


def train_command(study: StudyFindings, source: StudyInput) -> str:
    assert study.best is not None
    words = ["arfftools", "train", source.file, *source.options, "-o", source.model_file]
    if study.settings.regression:
        words.append("--regression")
    words += option_arguments(Splitter(group=study.settings.group, time=study.settings.time))
    words += allow_option(study.plan.conditions.allowed)
    return shell_line([*words, "--recipe", study.best.recipe])


def study_command(source: StudyInput) -> str:
    """Write the start of the study's own command, for the page's template to add settings to."""
    return shell_line(["arfftools", "study", source.file, *source.options])


def caution(study: StudyFindings) -> str:
    """Say that the best of several cells is optimistic; or nothing, if there is only one."""
    cells = sum(1 for row in distinct_rows(study.summary) if row.dim)
    return best_of(cells, "reduced cell") if cells > 1 else ""


def evaluate_command(study: StudyFindings, source: StudyInput) -> str:
    """Write the command that chooses among the study's cells inside each split, and scores that."""
    plan = study.plan
    recipes = [recipe for method in plan.methods for recipe in _recipes_with_braces(study, method)]
    text = as_alternatives(recipes)
    if plan.settings.recipe:
        text = f"{as_alternatives([plan.settings.recipe])} | {text}"
    options = [source.file, *source.options]
    if plan.settings.regression:
        options.append("--regression")
    options += allow_option(plan.conditions.allowed)
    return choice_command(text, plan.splitter, plan.scorer, options)


def score_rows(study: StudyFindings, classifier_labels: Sequence[str]) -> list[list[str]]:
    """Give a header, the guess, and a row for each method and each dimension that it used."""
    decimals = study.plan.metric.decimals
    by_reduction: dict[tuple[str, int], list[SummaryRow]] = {}
    for row in distinct_rows(study.summary):
        by_reduction.setdefault((row.method, row.dim_used), []).append(row)
    guesses = [figure(study.baseline, decimals) for _ in classifier_labels]
    lines = [
        ["method", "dim", *classifier_labels, "variance %", "reduce s"],
        [guess_title(study), "", *guesses, "", ""],
    ]
    for (method, dim), rows in by_reduction.items():
        scores = [mean_and_sd(row.score, row.score_sd, decimals) for row in rows]
        retained = "" if rows[0].retained_percent is None else figure(rows[0].retained_percent)
        seconds = figure(rows[0].reduce_seconds, 3)
        lines.append([title_of(study, method), str(dim or ""), *scores, retained, seconds])
    if all(row.retained_percent is None for row in study.summary):
        return [[*cells, seconds] for *cells, _, seconds in lines]
    return lines


def _recipes_with_braces(study: StudyFindings, method: str) -> list[str]:
    """Write all the cells of one method, in as few recipes as braces allow."""
    settings = study.settings
    classifiers = as_alternatives(study.plan.classifiers)
    dims = sorted({row.dim_used for row in study.summary if row.method == method})
    template = study.plan.methods[method].template
    if template.count("{dim}") + template.count("{wide}") > 1:  # two pairs would vary apart
        return [method_text(settings, method, dim, classifiers) for dim in dims]
    any_dim = as_alternatives(map(str, dims))
    return [method_text(settings, method, any_dim, classifiers)]


def _change(study: StudyFindings, loss: Loss) -> str:
    decimals = study.plan.metric.decimals
    is_gain = round(loss.points, decimals) < 0
    text = f"{'gains' if is_gain else 'loses'} {figure(abs(loss.points), decimals)}"
    if loss.low is None or loss.high is None:
        return text
    low, high = (-loss.high, -loss.low) if is_gain else (loss.low, loss.high)
    return f"{text} ({CONFIDENCE:.0%} interval {figure(low, decimals)} to {figure(high, decimals)})"

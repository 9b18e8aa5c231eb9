"""A study in words and a table, for the terminal and the page alike."""

import math

from arfftools.reports.table import figure, paragraph, table
from arfftools.study.runner import Study
from arfftools.study.settings import FULL
from arfftools.study.summary import CONFIDENCE, Answer, SummaryRow
from arfftools.support.errors import counted

METHOD_NAMES = {FULL: "unreduced", "pca": "PCA", "rp": "RP", "lsi": "LSI", "kpca": "kernel PCA"}


def study_text(study: Study) -> str:
    answers = [
        paragraph(f"  {a.classifier}, {METHOD_NAMES[a.method]}: {answer_text(a)}", indent="    ")
        for a in study.answers
    ]
    ending = "\n".join([paragraph(question(study)), *answers])
    return "\n\n".join([paragraph(protocol(study)), table(accuracy_rows(study), left=2), ending])


def protocol(study: Study) -> str:
    settings, trial = study.settings, study.trials[0]
    runs = f", with {counted(settings.runs, 'RP run')} a split" * ("rp" in settings.methods)
    return (
        f"Percent correct, as mean (standard deviation), over {counted(settings.repeats, 'split')} "
        f"into {trial.train_rows:,} training and {trial.test_rows:,} test rows{runs}."
    )


def question(study: Study) -> str:
    points = f"{study.settings.tolerance:g} point" + "s" * (study.settings.tolerance != 1)
    return f"The smallest dimension that loses at most {points} against the unreduced data:"


def answer_text(answer: Answer) -> str:
    loss = answer.loss
    change = f"{'loses' if loss.points >= 0 else 'gains'} {abs(loss.points):.2f}"
    if answer.verdict == "too-few-splits":
        guess = "points to" if answer.dim else "finds none; the best is"
        return (
            f"one split is too few to tell, so raise --repeats. It {guess} {loss.dim}, "
            f"which {change}."
        )
    ends = sorted(math.copysign(1, loss.points) * (end or 0) for end in (loss.low, loss.high))
    interval = f"{CONFIDENCE:.0%} interval {ends[0]:.2f} to {ends[1]:.2f}"
    if answer.verdict == "none":
        return f"none of those tried. The best is {loss.dim}, which {change} ({interval})."
    text = f"{loss.dim}, which {change} ({interval})."
    if answer.verdict == "confirmed":
        return text
    safe = f"; they do confirm {answer.confirmed_dim}" if answer.confirmed_dim else ""
    return f"{text} The splits are too few or too varied to be sure of it{safe}."


def accuracy_rows(study: Study) -> list[list[str]]:
    """A header, then a row for each method and dimension."""
    groups: dict[tuple[str, int | None], list[SummaryRow]] = {}
    for row in study.summary:
        groups.setdefault((row.method, row.dim), []).append(row)
    rows = [["method", "dim", *study.settings.classifiers, "variance %", "reduce s"]]
    for (method, dim), group in groups.items():
        scores = [figure(r.mean) + ("" if r.sd is None else f" ({r.sd:.2f})") for r in group]
        retained = group[0].retained_percent
        costs = ["" if retained is None else figure(retained), figure(group[0].reduce_seconds, 3)]
        rows.append([METHOD_NAMES[method], str(dim or ""), *scores, *costs])
    return rows

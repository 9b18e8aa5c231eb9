"""Fitting a Weka classifier: a function for each routine that a row can name."""

import functools
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, is_regression, with_scorable_class
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import KINDS
from arfftools.data.core.stream import as_stream
from arfftools.meta.base import Meta
from arfftools.meta.decide import Decide
from arfftools.meta.vote import Vote
from arfftools.recipes.braces import as_alternatives
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.classifier import Classifier
from arfftools.steps.traits import Traits
from arfftools.support.errors import (
    DataError,
    silenced,
)
from arfftools.support.java_random import JavaRandom, java_hash
from arfftools.weka.files.writing import row_text
from arfftools.weka.fitting.chain import Link, links_of
from arfftools.weka.fitting.mapping import matches_of
from arfftools.weka.fitting.model import SchemeModel, classifier_text, load_saved
from arfftools.weka.fitting.relations import reduced_relation
from arfftools.weka.fitting.steps import checked, require_no_resampling, unfitted_steps
from arfftools.weka.printing.mappings import mappings_text
from arfftools.weka.printing.models import (
    cost_sensitive_text,
    filtered_text,
    mapped_text,
    selected_text,
    vote_text,
)
from arfftools.weka.table.classes.meta import error_costs_of
from arfftools.weka.table.classes.selection import makes_components, selection_filter
from arfftools.weka.table.scheme import (
    Routine,
    Scheme,
    UnsupportedError,
)
from arfftools.weka.table.translation import in_turn


def fit_model(scheme: Scheme, data: Dataset) -> SchemeModel:
    with silenced():
        if is_regression(data):
            data = with_scorable_class(data, regression=True)
        model = _FITS[scheme.row.routine](scheme, data)
    return replace(model, row=scheme.row, text=functools.cache(model.text))


def fit_member(scheme: Scheme, data: Dataset) -> SchemeModel:
    """Fit a classifier that another class holds."""
    if scheme.row.routine is Routine.MATCH_BY_NAME and not scheme["-M"]:
        raise scheme.refusal("without -M, within another class,", "it would print its mappings")
    return fit_model(scheme, data)


@dataclass(eq=False)
class SchemeClassifier(Classifier):
    """A scheme as one step, so that `evaluate` can score it."""

    scheme: Scheme

    name = "weka"
    _kinds = KINDS
    traits = Traits(uses_class=True, predicts_labels=True, predicts_amounts=True)

    @classmethod
    def of_model(cls, scheme: Scheme, model: SchemeModel, prior: Floats) -> "SchemeClassifier":
        """Wrap a model that is fitted already."""
        step = cls(scheme)
        step._model = model
        step.input_schema_ = model.schema
        step.training_rows_ = model.classifier.training_rows_
        step.prior_ = prior
        step.finish()
        return step

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        self._model = fit_model(self.scheme, everything)

    def _outputs(self, data: Dataset) -> Floats:
        return self._model.outputs(data)

    def _options_as_fitted(self) -> dict[str, Any]:
        return self._options()


def _fit_plain(scheme: Scheme, data: Dataset) -> SchemeModel:
    checked(scheme, as_stream(data))
    links = [Link(part) for part in in_turn(scheme)[:-1]]
    for link in links:
        data = link.fit_transform(as_stream(data)).collect()
    (step,) = unfitted_steps(scheme, data.schema)
    if left_out := step.left_out(data.schema):
        raise scheme.refusal(f"on the attribute {left_out[0]}")
    if is_regression(data) and not step.traits.predicts_amounts:
        cause = f"{scheme.name} cannot predict a numeric class"
        raise DataError(cause, advice="see -c and NumericToNominal")
    step.fit(data, regression=is_regression(data))
    return _behind(links, SchemeModel([step], partial(classifier_text, step), scheme=scheme))


def _behind(links: list[Link], base: SchemeModel) -> SchemeModel:
    """Put fitted filters ahead of a model."""
    steps: list[Any] = []
    dropping: list[int] = []
    for link in links:
        if link.scheme.drops_test_rows:
            dropping += range(len(steps), len(steps) + len(link.steps))
        steps += link.steps
    dropping += [len(steps) + place for place in base.dropping]
    return replace(base, steps=[*steps, *base.steps], dropping=dropping)


def _fit_filtered(scheme: Scheme, data: Dataset) -> SchemeModel:
    scheme = _with_members_reseeded(scheme, data)
    target = data.schema.class_attribute
    links = links_of(scheme["-F"])
    for link in links:
        _require_fit_for_holding(scheme, link.scheme, data)
        data = link.fit_transform(as_stream(data)).collect()
        if data.schema.class_attribute != target:
            raise scheme.refusal(f"with a {link.scheme.name} that changes or removes the class")
    require_no_resampling(scheme, scheme["-W"], data)
    base = fit_member(scheme["-W"], data)
    fitted = scheme.with_values({"-F": links[-1].scheme, "-W": base.scheme})
    filtered = data.schema
    return replace(
        _behind(links, base),
        text=lambda: filtered_text(fitted, filtered, base.text()),
        scheme=fitted,
    )


def _require_fit_for_holding(holder: Scheme, member: Scheme, data: Dataset) -> None:
    require_no_resampling(holder, member, data)
    if member.unsets_class:
        raise holder.refusal("with a filter's -unset-class-temporarily")
    if not (member.row.fits_a_recipe(member) and member.row.ways.takes_second_batch):
        raise holder.refusal(f"with {member.name}")
    if data.schema.class_index in member.row.ways.columns_read(member):
        raise holder.refusal(f"with an {member.name} that reads the class")


def _with_members_reseeded(scheme: Scheme, data: Dataset) -> Scheme:
    """Draw the members' seeds as FilteredClassifier does: by the hash of a random row's text."""
    random_flags = [flag for flag in ("-F", "-W") if scheme[flag].row.seed_flag]
    if not random_flags or not len(data):
        return scheme
    row = data.take(JavaRandom(scheme["-S"]).integers(np.array([len(data)])))
    seeds = JavaRandom(java_hash(row_text(row)) + scheme["-S"]).ints(len(random_flags))
    pairs = zip(random_flags, seeds, strict=True)
    return scheme.with_values({flag: scheme[flag].with_seed(int(seed)) for flag, seed in pairs})


def _fit_selected(scheme: Scheme, data: Dataset) -> SchemeModel:
    from arfftools.weka.printing.selection import selection_text  # loads the evaluators

    require_no_resampling(scheme, scheme["-W"], data)
    link = Link(selection_filter(scheme["-E"], scheme["-S"]))
    reduced = link.fit_transform(as_stream(data)).collect()
    relation = reduced_relation(scheme, link.steps[0], reduced.schema)
    links = [link]
    if not makes_components(scheme) and len(reduced.schema.names) == len(data.schema.names):
        links = []  # where all attributes stay, so does their order
        reduced = data
    reduced = replace(reduced, schema=replace(reduced.schema, relation=relation))
    base = fit_member(scheme["-W"], reduced)

    def text() -> str:
        report = selection_text(link.scheme, link.steps[0], data)
        return selected_text(report, reduced.schema, base.text())

    return replace(_behind(links, base), text=text, scheme=scheme.with_values({"-W": base.scheme}))


def _fit_cost_sensitive(scheme: Scheme, data: Dataset) -> SchemeModel:
    checked(scheme, as_stream(data))
    error_costs = error_costs_of(scheme, data.schema)
    base = fit_member(scheme["-W"], _with_known_class(data))
    fitted = scheme.with_values({"-W": base.scheme})
    decide = _holding(Decide(text=_recipe_text(base), error_costs=error_costs), [base])
    return SchemeModel([decide], lambda: cost_sensitive_text(fitted, base.text()), scheme=fitted)


def _fit_vote(scheme: Scheme, data: Dataset) -> SchemeModel:
    for member in scheme["-B"]:
        require_no_resampling(scheme, member, data)
    voters = [fit_member(member, _with_known_class(data)) for member in scheme["-B"]]
    fitted = scheme.with_values({"-B": [voter.scheme for voter in voters]})

    def text() -> str:
        return vote_text(fitted, (voter.text() for voter in voters))

    if len(voters) == 1:
        return replace(voters[0], text=text, scheme=fitted)
    vote = _holding(Vote(text=as_alternatives(map(_recipe_text, voters))), voters)
    return SchemeModel([vote], text, scheme=fitted)


def _fit_mapped(scheme: Scheme, data: Dataset) -> SchemeModel:
    base = load_saved(scheme["-L"]) if scheme["-L"] else fit_member(scheme["-W"], data)

    def text() -> str:
        mappings = mappings_text(matches_of(scheme, base.schema, data.schema), data.schema)
        return mapped_text(scheme, base.text(), mappings)

    inner = base.scheme if base.scheme else scheme["-W"]
    return replace(base, text=text, scheme=scheme.with_values({"-W": inner}))


def _with_known_class(data: Dataset) -> Dataset:
    return data.take(~np.isnan(class_values(data)))


def _recipe_text(model: SchemeModel) -> str:
    return " | ".join(step.recipe_text() for step in model.steps)


def _holding(step: Meta, models: list[SchemeModel]) -> Meta:
    """Make the step a fitted one, around models that are fitted already."""
    if any(model.dropping for model in models):
        raise UnsupportedError("a FilteredClassifier that drops test rows is not supported here")
    step.recipes = step.recipes_ = [Pipeline.of_fitted(model.steps) for model in models]
    step.input_schema_ = models[0].schema
    step.training_rows_ = models[0].classifier.training_rows_
    step.prior_ = models[0].classifier.prior_
    step.finish()
    return step


_FITS = {
    Routine.STEPS: _fit_plain,
    Routine.FILTER_FIRST: _fit_filtered,
    Routine.SELECT_FIRST: _fit_selected,
    Routine.LEAST_COST: _fit_cost_sensitive,
    Routine.AVERAGE: _fit_vote,
    Routine.MATCH_BY_NAME: _fit_mapped,
}

"""A Weka classifier as our fitted steps: fitting, predicting, saving, and its printed model."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import orjson

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, is_regression, with_scorable_class
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import KINDS, Schema
from arfftools.data.core.stream import as_stream
from arfftools.data.core.texts import format_aligned
from arfftools.meta.base import Meta
from arfftools.meta.decide import Decide
from arfftools.meta.vote import Vote
from arfftools.recipes.loading import load_model
from arfftools.recipes.pipeline import of_fitted
from arfftools.schemes.classifiers import cost_rows, error_costs_of, in_braces
from arfftools.schemes.scheme import Scheme, UnsupportedError
from arfftools.schemes.translation import in_turn, selection_filter
from arfftools.steps.classifier import Classifier, unclipped
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, silenced
from arfftools.support.java_random import JavaRandom, java_hash
from arfftools.weka.capabilities import checked, require_no_resampling
from arfftools.weka.chain import Link, kept_rows, links_of, read_by, unfitted_steps
from arfftools.weka.reading import refuse_java_model
from arfftools.weka.text import matrix_decimals
from arfftools.weka.writing import header, row_text

_COMMENT = " arfftools weka: "


@dataclass
class Model:
    """Fitted filters and a classifier."""

    name: str | None  # of Weka's class; None for a model that `arfftools train` saved
    steps: list[Any]
    text: Callable[[], str]
    # The places among `steps` of the row filters that drop test rows, which go unclassified.
    dropping: list[int] = field(default_factory=list)
    scheme: Scheme | None = None  # with the seeds and ranges that fitting gave its members

    @property
    def schema(self) -> Schema:
        schema: Schema = self.steps[0].input_schema_
        return schema

    def outputs(self, data: Dataset) -> Floats:
        """A row of probabilities, or a predicted number, for each row."""
        rows, count = np.arange(len(data)), len(data)
        with silenced(), unclipped():
            for place, step in enumerate(self.steps[:-1]):
                if place in self.dropping:
                    kept = kept_rows(step, data)
                    if not self.steps[-1].labels_ or kept != kept_rows(step, _unlabelled(data)):
                        raise UnsupportedError(
                            "FilteredClassifier is not supported with a filter that drops test "
                            "rows by their class, or for a numeric class"
                        )
                    rows, data = rows[kept], data.take(kept)
                data = data if isinstance(step, RowFilter) else step.transform(data)
            found = self.steps[-1].outputs(data)
        outputs = np.full((count, found.shape[1]), 0.0 if self.steps[-1].labels_ else np.nan)
        outputs[rows] = found
        return outputs

    def save(self, target: str) -> None:
        """As our own model, with a comment in its header that keeps what -l needs."""
        text = self.text() if len(self.steps) > 1 or self.name in _FITS else None
        facts = orjson.dumps([self.name, text, self.dropping]).decode()
        first = self.steps[0]
        first.input_schema_ = replace(
            self.schema, comments=(*self.schema.comments, _COMMENT + facts)
        )
        of_fitted(self.steps).save(target)


def _labelled(data: Dataset) -> Dataset:
    return data.take(~np.isnan(class_values(data)))


def _unlabelled(data: Dataset) -> Dataset:
    gaps = np.full((len(data), 1), np.nan)
    return replace(
        data, values=matrix.replace_columns(data.values, [data.schema.class_index or 0], gaps)
    )


def load_saved(source: str) -> Model:
    """What -d, or `arfftools train`, saved."""
    refuse_java_model(source)
    steps = list(load_model(source).steps)
    found = [text for text in steps[0].input_schema_.comments if text.startswith(_COMMENT)]
    name, text, dropping = orjson.loads(found[-1][len(_COMMENT) :]) if found else (None, None, [])
    return Model(name, steps, lambda: text or _own_text(steps[-1]), dropping)


def fit_member(scheme: Scheme, data: Dataset) -> Model:
    """`fit_model` for a classifier that another class holds."""
    if scheme.name == "InputMappedClassifier" and not scheme["-M"]:
        raise scheme.refusal("without -M, within another class,", "it would print its mappings")
    return fit_model(scheme, data)


def fit_model(scheme: Scheme, data: Dataset) -> Model:
    with silenced():
        if is_regression(data):
            data = with_scorable_class(data, regression=True)
        model = _FITS.get(scheme.name, _fit_plain)(scheme, data)
    text = functools.cache(model.text)
    return replace(model, name=scheme.name, text=text, scheme=model.scheme or scheme)


@dataclass(eq=False)
class SchemeClassifier(Classifier):
    """A scheme as one step, so that `evaluate` can score it."""

    scheme: Scheme

    name = "weka"
    _kinds = KINDS
    traits = Traits(uses_class=True, predicts_labels=True, predicts_amounts=True)

    @classmethod
    def of_model(cls, scheme: Scheme, model: Model, prior: Floats) -> "SchemeClassifier":
        """One that is fitted already."""
        step = cls(scheme)
        step._model, step.input_schema_ = model, model.schema
        step.training_rows_, step.prior_ = model.steps[-1].training_rows_, prior
        step.finish()
        return step

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        self._model = fit_model(self.scheme, everything)

    def _outputs(self, data: Dataset) -> Floats:
        return self._model.outputs(data)

    def _options_as_fitted(self) -> dict[str, Any]:
        return self._options()


def _fit_plain(scheme: Scheme, data: Dataset) -> Model:
    checked(scheme, as_stream(data))
    links = list(map(Link, in_turn(scheme)[:-1]))
    for link in links:
        data = link.fit_transform(as_stream(data)).collect()
    (step,) = unfitted_steps(scheme, data.schema)
    if left_out := step.left_out(data.schema):
        raise scheme.refusal(f"on the attribute {left_out[0]}")
    if is_regression(data) and not step.traits.predicts_amounts:
        raise DataError(
            f"{scheme.name} cannot predict a numeric class; see -c and NumericToNominal"
        )
    step.fit(data, regression=is_regression(data))
    model = Model(scheme.name, [step], lambda: _own_text(step))
    return _behind(links, model, model.text)


def _own_text(step: Classifier) -> str:
    text = step.model_text()
    if text is None:
        raise UnsupportedError(
            f"printing the model of {step.recipe_text()} is not supported; add -o"
        )
    return text


def _behind(links: list[Link], base: Model, text: Callable[[], str]) -> Model:
    """The base model, behind fitted filters."""
    steps = [(step, link.scheme) for link in links for step in link.steps]
    dropping = [i for i, (_, scheme) in enumerate(steps) if scheme.row.drops_test_rows(scheme)]
    dropping += [len(steps) + place for place in base.dropping]
    return Model(None, [*(step for step, _ in steps), *base.steps], text, dropping)


def _fit_filtered(scheme: Scheme, data: Dataset) -> Model:
    chosen, base = scheme["-F"], scheme["-W"]
    if (chosen.row.seed or base.row.seed) and len(data):
        seeds = iter(_seeds(data, scheme["-S"]))
        chosen, base = (s.with_seed(next(seeds)) if s.row.seed else s for s in (chosen, base))
    links, target = links_of(chosen), data.schema.class_attribute
    for link in links:
        require_no_resampling(scheme, link.scheme, data)
        if link.scheme.values.get("-unset-class-temporarily"):
            raise scheme.refusal("with a filter's -unset-class-temporarily")
        if not (link.scheme.row.fits_a_recipe(link.scheme) and link.scheme.row.takes_second_batch):
            raise scheme.refusal(f"with {link.scheme.name}")
        if link.scheme.name == "AddExpression" and data.schema.class_index in read_by(link.scheme):
            raise scheme.refusal("with an AddExpression that reads the class")
        data = link.fit_transform(as_stream(data)).collect()
        if data.schema.class_attribute != target:
            raise scheme.refusal(f"with a {link.scheme.name} that changes or removes the class")
    require_no_resampling(scheme, base, data)
    model, schema = fit_member(base, data), data.schema
    fitted = scheme.with_values({"-F": links[-1].scheme, "-W": model.scheme})

    def text() -> str:
        return (
            f"FilteredClassifier using {model.scheme} on data filtered through {fitted['-F']}\n\n"
            f"Filtered Header\n{header(schema)}\n\nClassifier Model\n{model.text()}"
        )

    return replace(_behind(links, model, text), scheme=fitted)


def _seeds(data: Dataset, seed: int) -> list[int]:
    """FilteredClassifier draws its members' seeds by the Java hash of a random row's text."""
    row = data.take(JavaRandom(seed).integers(np.array([len(data)])))
    return list(map(int, JavaRandom(java_hash(row_text(row)) + seed).ints(2)))


def _fit_selected(scheme: Scheme, data: Dataset) -> Model:
    from arfftools.weka.selection_command import reduced_name, selection_text

    require_no_resampling(scheme, scheme["-W"], data)
    link = Link(selection_filter(scheme["-E"], scheme["-S"]))
    reduced = link.fit_transform(as_stream(data)).collect()
    relation = reduced_name(reduced.schema, data.schema)
    # Where all attributes stay, so does their order.
    links = [link] if len(reduced.schema.names) < len(data.schema.names) else []
    reduced = reduced if links else data
    reduced = replace(reduced, schema=replace(reduced.schema, relation=relation))
    model = fit_member(scheme["-W"], reduced)

    def text() -> str:
        return (
            f"AttributeSelectedClassifier:\n\n{selection_text(link, data)}\n\n"
            f"Header of reduced data:\n{header(reduced.schema)}\n\nClassifier Model\n{model.text()}"
        )

    return replace(_behind(links, model, text), scheme=scheme.with_values({"-W": model.scheme}))


def _recipe(model: Model) -> str:
    return " | ".join(step.recipe_text() for step in model.steps)


def _holding(step: Meta, models: list[Model]) -> Meta:
    """Make the step a fitted one, around models that are fitted already."""
    if any(model.dropping for model in models):
        raise UnsupportedError("a FilteredClassifier that drops test rows is not supported here")
    step.recipes = step.recipes_ = [of_fitted(model.steps) for model in models]
    last = models[0].steps[-1]
    step.input_schema_, step.training_rows_, step.prior_ = (
        models[0].schema,
        last.training_rows_,
        last.prior_,
    )
    step.finish()
    return step


def _fit_cost_sensitive(scheme: Scheme, data: Dataset) -> Model:
    error_costs = error_costs_of(scheme, checked(scheme, as_stream(data)).schema)
    base = scheme["-W"]
    model, rows = fit_member(base, _labelled(data)), cost_rows(scheme["-cost-matrix"])
    costs = np.array(rows)
    decimals = matrix_decimals(np.abs(costs - np.rint(costs)))
    width = len(str(int(np.abs(costs).max()))) + (decimals and decimals + 1)
    table = "".join(
        "".join(f" {format_aligned(cost, width, decimals)}" for cost in row) + "\n" for row in rows
    )

    def text() -> str:
        return (
            "CostSensitiveClassifier using minimized expected misclasification cost\n\n"
            f"{model.scheme}\n\nClassifier Model\n{model.text()}\n\nCost Matrix\n{table}"
        )

    decide = Decide(text=_recipe(model), error_costs=error_costs)
    fitted = scheme.with_values({"-W": model.scheme})
    return Model(None, [_holding(decide, [model])], text, scheme=fitted)


def _fit_vote(scheme: Scheme, data: Dataset) -> Model:
    for member in scheme["-B"]:
        require_no_resampling(scheme, member, data)
    models = [fit_member(member, _labelled(data)) for member in scheme["-B"]]

    def text() -> str:
        members = "".join(f"\t{model.scheme}\n" for model in models)
        each = "All the models:\n\n" + "".join(f"{model.text()}\n" for model in models)
        return (
            f"Vote combines the probability distributions of these base learners:\n{members}"
            f"using the 'Average' combination rule \n"
            + ("" if scheme["-do-not-print"] else f"\n{each}")
        )

    vote = Vote(text=in_braces(list(map(_recipe, models))))
    steps = models[0].steps if len(models) == 1 else [_holding(vote, models)]
    fitted = scheme.with_values({"-B": [model.scheme for model in models]})
    return Model(None, steps, text, models[0].dropping, fitted)


def _fit_mapped(scheme: Scheme, data: Dataset) -> Model:
    from arfftools.weka.mapping import mapping_text

    model = load_saved(scheme["-L"]) if scheme["-L"] else fit_member(scheme["-W"], data)

    def text() -> str:
        origin = scheme["-L"] and f"Model sourced from: {scheme['-L']}\n\n"
        report = "" if scheme["-M"] else "\n" + mapping_text(scheme, model.schema, data.schema)
        return f"InputMappedClassifier:\n\n{origin}{model.text()}{report}"

    return replace(
        model, text=text, scheme=scheme.with_values({"-W": model.scheme or scheme["-W"]})
    )


_FITS: dict[str, Callable[[Scheme, Dataset], Model]] = {
    "FilteredClassifier": _fit_filtered,
    "AttributeSelectedClassifier": _fit_selected,
    "CostSensitiveClassifier": _fit_cost_sensitive,
    "Vote": _fit_vote,
    "InputMappedClassifier": _fit_mapped,
}

"""`arfftools weka --recipe`: Weka's scheme for one of our recipes."""

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_exactly
from arfftools.fitting.chain import Chain
from arfftools.formats.io import read
from arfftools.meta.base import Meta
from arfftools.meta.decide import Decide
from arfftools.meta.vote import Vote
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import cost_matrix
from arfftools.steps.base import Step
from arfftools.support.errors import silenced
from arfftools.weka.table.classes.meta import COST_SENSITIVE_CLASSIFIER, VOTE
from arfftools.weka.table.inverse import combined, meta_words, schemes_for
from arfftools.weka.table.ranges import HeaderNeededError, class_labels, require_header
from arfftools.weka.table.scheme import UnsupportedError, Words
from arfftools.weka.table.words import join_words


def scheme_for(recipe: str, source: str | None = None) -> str:
    """Write the scheme that gives the recipe's result. `source` resolves attributes' names."""
    pipeline = Pipeline.parse(recipe)
    try:
        with silenced():
            data = None if source is None else read(source)
            return join_words(_scheme_words(pipeline, data))
    except HeaderNeededError as error:
        raise UnsupportedError(error.cause, advice="give a data file after the recipe") from None


def _header_of(data: Dataset | None) -> Schema | None:
    return None if data is None else data.schema


def _scheme_words(pipeline: Chain, data: Dataset | None) -> Words:
    filters = []
    for step in pipeline.filters:
        filters += schemes_for(step, _header_of(data))
        if data is not None:
            data = step.fit_transform(data)
    model = pipeline.classifier
    return combined(filters, None if model is None else _classifier_words(model, data))


def _classifier_words(model: Step, data: Dataset | None) -> Words:
    if not isinstance(model, Meta):
        return schemes_for(model, _header_of(data))[0]
    if isinstance(model, Decide) and model.error_costs:
        labels = class_labels(require_header(_header_of(data), "decide"))
        costs = cost_matrix(model.error_costs, labels).tolist()
        rows = "; ".join(" ".join(map(format_exactly, row)) for row in costs)
        base = _scheme_words(model.recipes[0], data)
        return meta_words(COST_SENSITIVE_CLASSIFIER, ["-M", "-cost-matrix", f"[{rows}]"], base)
    if not isinstance(model, Vote):
        raise UnsupportedError(f"Weka has no scheme for the step `{model.name}` of `{model}`")
    words = [VOTE.full_name]
    for voter in model.recipes:
        words += ["-B", join_words(_scheme_words(voter, data))]
    return words

"""The name that AttributeSelectedClassifier gives its reduced data."""

from typing import Any

from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.statistics.features import Features
from arfftools.weka.table.classes.columns import (
    CENTER,
    NOMINAL_TO_BINARY,
    REMOVE,
    REPLACE_MISSING_VALUES,
    STANDARDIZE,
)
from arfftools.weka.table.classes.projections import COMPONENTS_SUFFIX, varying_features
from arfftools.weka.table.classes.selection import makes_components
from arfftools.weka.table.ranges import range_text
from arfftools.weka.table.scheme import Scheme


def reduced_relation(scheme: Scheme, fitted: Any, reduced: Schema) -> str:
    """Name the data after the filters that Weka runs inside. `fitted` is `select` or `pca`."""
    given: Schema = fitted.input_schema_
    if makes_components(scheme):
        relation = given.relation + _pca_preparation(fitted) + COMPONENTS_SUFFIX
        # The class follows all the components, also those that Ranker drops.
        kept = [*range(len(reduced.names) - 1), len(fitted.components_)]
    else:
        relation = given.relation
        kept = [given.positions[name] for name in reduced.names]
    return relation + REMOVE.scheme({"-V": True, "-R": range_text(kept)}).relation_suffix


def _pca_preparation(pca: Any) -> str:
    schema = pca.input_schema_
    # Weka removes the constant columns and then the class, once the labels are columns.
    class_place = sum(map(_binary_width, schema.attributes[: schema.class_index]))
    constant = sorted(set(range(Features(schema).width)) - set(varying_features(pca)))
    places = [feature if feature < class_place else feature + 1 for feature in constant]
    removed = range_text([*places, class_place])
    filters = [
        REPLACE_MISSING_VALUES.scheme(),
        NOMINAL_TO_BINARY.scheme(),
        REMOVE.scheme({"-R": removed}),
        CENTER.scheme() if pca.covariance else STANDARDIZE.scheme(),
    ]
    return "".join(each.relation_suffix for each in filters)


def _binary_width(attribute: Attribute) -> int:
    return len(attribute.labels) if len(attribute.labels) > 2 else 1

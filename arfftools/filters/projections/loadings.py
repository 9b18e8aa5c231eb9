"""Which attributes each principal component is made of."""

from typing import Any

import numpy as np

from arfftools.data.features import Features
from arfftools.data.stream import Stream
from arfftools.filters.projections.pca import PCA
from arfftools.support.errors import silenced

_HEAVIEST = 5  # as many as Weka puts in a component's name


def heaviest_loadings(data: Stream, pca: PCA) -> list[dict[str, Any]]:
    """For each component, the features with the largest loadings of either sign."""
    with silenced():  # the table of variance has said it all
        components = pca.fit(data).components_
    names = Features(data.schema).names
    return [
        {
            "dim": dim,
            "attributes": [
                {"name": names[feature], "loading": float(axis[feature])}
                for feature in np.argsort(-np.abs(axis), kind="stable")[:_HEAVIEST]
            ],
        }
        for dim, axis in enumerate(components, start=1)
    ]

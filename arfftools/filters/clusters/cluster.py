"""Weka's AddCluster, with SimpleKMeans or EM."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Selection, attribute_list
from arfftools.data.core.stream import Stream
from arfftools.data.matching.alignment import align
from arfftools.data.search.distance import Scale
from arfftools.data.statistics.features import no_predictors, require_finite, require_no_overflow
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.data.statistics.nominals import label_counts
from arfftools.filters.clusters import em, kmeans
from arfftools.filters.clusters.classes import classes_to_clusters
from arfftools.filters.clusters.points import Layout, Points
from arfftools.filters.column_choice import select_among
from arfftools.filters.new_columns import insert_columns, with_new_attributes
from arfftools.filters.width import require_few_unused, require_listable_width
from arfftools.steps.base import Learned
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import DataError, counted, note, quoted, warn
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_NAME = "cluster"
_K_MEANS_CLUSTERS = 2
_SEEDS = {"kmeans": 10, "em": 100}  # Weka's defaults
_MAX_CLUSTERS = 10_000
# Smaller sparse data is made dense, where every sum rounds as Weka's does.
_MOST_CELLS_MADE_DENSE = 2**22


def _check_clusters(value: object, flag: str) -> int:
    return whole_number(value, flag, most=_MAX_CLUSTERS)


@dataclass(eq=False)
class Cluster(ColumnFilter):
    """Add a column that names each row's cluster.

    The clusters are those of Weka's SimpleKMeans or EM, over the numeric and nominal predictors,
    with gaps filled by the mean or the commonest label. The class is never read. Holds the data.

    Attributes:
      columns_: The clustered attributes' indices. Arrays have a column for each, in this order.
      fill_: What stands in for a missing value: the mean, or the commonest label's index.
      centres_: A row for each cluster, of means and commonest labels.
      sizes_: The weight of each cluster's training rows. For EM, in proportion to its prior.
      iterations_: How many iterations the fit took.
      starts_: The rows that k-means started from. None for EM, as are the next three.
      squared_error_: The rows' weighted squared distances from their centres, added up.
      low_: The least value of each column, from which distances are scaled.
      span_: The range of each column, or infinity if it is constant.
      deviations_: Each cluster's deviations of the numeric columns. None for k-means, as are
        the next two.
      label_counts_: Each cluster's weight of each label plus one, a nominal column after another.
      log_likelihood_: The mean log density of the training rows.
    """

    method: Annotated[str, Option("kmeans, or em.", "NAME", choices=tuple(_SEEDS))] = "kmeans"
    clusters: Annotated[
        int | None,
        Option("How many. [default: 2; em cross-validates]", "N", check=_check_clusters),
    ] = None
    seed: Annotated[
        int | None,
        Option("The random seed, as in Weka. [default: 10; for em, 100]", "N", check=random_seed),
    ] = None
    max_iterations: Annotated[
        int | None, Option("Stop after N. [default: 500; for em, 100]", "N", check=whole_number)
    ] = None
    attributes: Annotated[Selection | None, attribute_list("Cluster by these alone.")] = None

    name = "cluster"
    _learned = (
        "columns_",
        "fill_",
        "centres_",
        "sizes_",
        "iterations_",
        "starts_",
        "squared_error_",
        "low_",
        "span_",
        "deviations_",
        "label_counts_",
        "log_likelihood_",
    )

    def summary(self, data: Dataset) -> dict[str, Any]:
        """Report the clusters, and how these rows fall into them, as ``--summary --json`` does.

        `squared_error` is of the training rows, and `log_likelihood` of these.
        """
        require_dataset(data)
        fitted = self.as_fitted()
        data = align(data, fitted.input_schema_)
        with np.errstate(all="ignore"):
            clusters, densities = fitted._assign(data)
        labels = fitted._labels()
        centres = fitted._describe()
        rows = np.bincount(clusters, minlength=len(labels)).tolist()
        likelihood = float(densities.mean()) if densities is not None and len(data) else None
        return {
            "method": fitted.method,
            "rows": len(data),
            "iterations": fitted.iterations_,
            "squared_error": fitted.squared_error_,
            "log_likelihood": likelihood,
            "clusters": [
                {"name": label, "rows": count, "weight": size}
                | {"centre": {line["attribute"]: line[label] for line in centres}}
                for label, count, size in zip(labels, rows, fitted.sizes_.tolist(), strict=True)
            ],
            "classes_to_clusters": classes_to_clusters(data, clusters, len(labels)),
        }

    @property
    def traits(self) -> Traits:
        return Traits(
            is_random=True,
            needs_true_predictors=True,
            keeps_sparse=True,
            holds_training_rows=self.method == "kmeans",
            new_names=(_NAME,),
        )

    def _preview(self, stream: Stream) -> None:
        if self.method == "em":
            require_few_unused(stream, "cluster --method em")

    def _learn(self, stream: Stream) -> None:
        require_listable_width(stream.schema, self.name)
        if _NAME in stream.schema.positions:
            raise DataError(
                f"there is an attribute named {_NAME!r} already",
                advice=f"`arfftools rename --map {_NAME}=NAME` gives it another name",
            )
        self.columns_ = self._columns(stream.schema)
        if self.attributes is None and (target := stream.schema.class_attribute):
            note(f"the class {quoted(target.name)} is left out; --class none clusters by it too")
        points = self._training_points(stream.collect())
        seed = _SEEDS[self.method] if self.seed is None else self.seed
        require_cells(self.clusters or 1, points.layout.width, "the clusters' centres")
        with np.errstate(all="ignore"):
            if self.method == "kmeans":
                self._learn_k_means(points, seed)
            else:
                self._learn_em(points, seed)
        require_no_overflow(self.centres_)
        clusters = counted(len(self.sizes_), "cluster")
        if self.clusters is None and self.method == "em":
            note(f"cross-validation chose {clusters}")
        elif len(self.sizes_) < (self.clusters or _K_MEANS_CLUSTERS):
            warn(f"found only {clusters}: too few rows differ, or the others lost all their rows")

    def _columns(self, schema: Schema) -> Indices:
        columns = schema.predictors("numeric", "nominal")
        nominal = schema.columns("nominal")
        columns = np.setdiff1d(columns, nominal[label_counts(schema, nominal) == 0], True)
        if not len(columns):
            raise no_predictors(schema, "clustering needs")
        if self.attributes is not None:
            columns = select_among(schema, self.attributes, columns, "numeric or nominal predictor")
        return columns

    def _training_points(self, data: Dataset) -> Points:
        require_usable_weights(data.weights)
        if not data.weights.any():
            raise DataError("clustering needs a row, with a weight above 0")
        values = matrix.take_columns(data.values, self.columns_)
        if len(data) * len(self.columns_) <= _MOST_CELLS_MADE_DENSE:
            values = matrix.dense(values)
        require_finite(values, data.schema, self.columns_)
        layout = Layout(label_counts(data.schema, self.columns_))
        with np.errstate(all="ignore"):
            self.fill_ = layout.fill_values(values, data.weights)
            require_no_overflow(self.fill_)
            values = matrix.fill_missing(values, self.fill_)
            return Points.for_training(layout, values, data.weights)

    def _learn_k_means(self, points: Points, seed: int) -> None:
        count = self.clusters or _K_MEANS_CLUSTERS
        fit = kmeans.k_means(points, count, seed, self.max_iterations or kmeans.MAX_ITERATIONS)
        self.centres_ = fit.centres
        self.sizes_ = fit.sizes
        self.iterations_ = fit.iterations
        self.starts_: Any = fit.starts
        self.squared_error_: float | None = fit.squared_error
        self.low_: Any = points.scale.low
        self.span_: Any = points.scale.span
        self.deviations_: Any = None
        self.label_counts_: Any = None
        self.log_likelihood_: float | None = None

    def _learn_em(self, points: Points, seed: int) -> None:
        max_iterations = self.max_iterations or em.MAX_ITERATIONS
        layout = points.layout
        mixture, self.iterations_ = em.em(points, self.clusters, seed, max_iterations)
        sums = np.empty((len(mixture.priors), layout.width))
        sums[:, layout.is_label] = mixture.label_counts
        sums[:, ~layout.is_label] = mixture.means
        self.centres_ = layout.centres(sums, np.ones(1))
        self.sizes_ = mixture.priors * points.weights.sum()
        self.deviations_ = mixture.deviations
        self.label_counts_ = mixture.label_counts
        self.log_likelihood_ = float(mixture.memberships(points)[1].mean())
        self.starts_ = self.squared_error_ = self.low_ = self.span_ = None

    def _prepare(self) -> Schema:
        self._layout = Layout(label_counts(self.input_schema_, self.columns_))
        return with_new_attributes(self.input_schema_, [Attribute.nominal(_NAME, self._labels())])

    def _input_read(self) -> list[str]:
        return self._names_of(self.columns_)

    def _apply(self, block: Dataset) -> Matrix:
        with np.errstate(all="ignore"):
            clusters, _ = self._assign(block)
        return insert_columns(block, clusters[:, None].astype(float))

    def _assign(self, data: Dataset) -> tuple[Indices, Floats | None]:
        """Give each row's cluster and, for EM, its log density."""
        values = matrix.take_columns(data.values, self.columns_)
        require_finite(values, data.schema, self.columns_)
        values = matrix.fill_missing(values, self.fill_)
        layout = self._layout
        if self.method == "kmeans":
            points = Points(layout, values, data.weights, Scale(self.low_, self.span_))
            return points.nearest(self.centres_), None
        priors = self.sizes_ / self.sizes_.sum()
        means = self.centres_[:, ~layout.is_nominal]
        mixture = em.Mixture(priors, means, self.deviations_, self.label_counts_)
        unscaled = Scale.of(self.fill_, self.fill_, None)
        memberships, densities = mixture.memberships(Points(layout, values, data.weights, unscaled))
        return memberships.argmax(axis=1), densities

    def _labels(self) -> list[str]:
        return [f"{_NAME}{number + 1}" for number in range(len(self.sizes_))]

    def _describe(self) -> Learned:
        """List the centres: a row for each attribute, and a column for each cluster."""
        rows = []
        labels = self._labels()
        for column, cells in zip(self.columns_.tolist(), self.centres_.T.tolist(), strict=True):
            attribute = self.input_schema_.attributes[column]
            centres = [attribute.labels[int(cell)] for cell in cells] if attribute.labels else cells
            rows.append({"attribute": attribute.name} | dict(zip(labels, centres, strict=True)))
        return rows

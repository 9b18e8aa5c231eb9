"""Recipes, and the most used steps, as scikit-learn estimators.

They take NumPy arrays, sparse matrices and pandas frames. NaN and None are missing values. Columns
of text, booleans or categories are nominal, and so are those listed in `nominal`, by index or
name; a label that was not seen in `fit` counts as missing.

A frame's column that only names its row is an id, and predicts nothing. `ids` names the ids
instead, and `ids="none"` uses every column, as is always done for an array. `allow` lifts kinds of
refusal, as ``--allow`` does. Sample weights count as rows, so those with a mean below 1 are first
scaled up to that mean.
"""

from arfftools.estimators.classifiers import IB1, J48
from arfftools.estimators.recipe import Recipe
from arfftools.estimators.transformers import PCA, Discretize, RandomProjection, Select

__all__ = ["IB1", "J48", "PCA", "Discretize", "RandomProjection", "Recipe", "Select"]

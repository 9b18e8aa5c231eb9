"""Reduced-error pruning: grow on most of the rows, and keep the splits that help on the rest."""

import numpy as np

from arfftools.classifiers.j48.tree import Tree, majority
from arfftools.classifiers.trees.workspace import EPSILON, LEAF
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.support.errors import DataError
from arfftools.support.java_random import JavaRandom
from arfftools.support.ordering import grouped_by_class


def growing_and_held_out(classes: Indices, folds: int, seed: int) -> tuple[Indices, Indices]:
    """Stratified folds of the rows as they stand. The last is held out, and the rest shuffled."""
    if folds > len(classes):
        raise DataError(
            f"--pruning-folds {folds} needs as many rows with a class, and has {len(classes):,}"
        )
    order = grouped_by_class(np.arange(len(classes)), classes.tolist())
    growing = np.concatenate([order[fold::folds] for fold in range(folds - 1)])
    return growing[JavaRandom(seed).shuffled(len(growing))], order[folds - 1 :: folds]


def prune_on(tree: Tree, values: Matrix, classes: Indices, weights: Floats) -> None:
    """Make a leaf, in place, of each node whose subtree saves no error on these rows."""
    reaching = np.zeros_like(tree.counts)  # by node and class
    for rows, nodes, fractions in tree.destinations(values):
        np.add.at(reaching, (nodes, classes[rows]), weights[rows] * fractions)
    errors = np.zeros(len(reaching))
    for node in reversed(tree.nodes()):  # children first
        answer, children = majority(tree.counts[node].tolist()), tree.children(node)
        # Rows bound for an empty branch end here.
        as_tree = reaching[node].sum() - reaching[node, answer] + errors[children].sum()
        reaching[node] += reaching[children].sum(axis=0)
        as_leaf = reaching[node].sum() - reaching[node, answer]
        if as_tree > as_leaf - EPSILON:
            tree.attributes[node] = LEAF
        errors[node] = as_leaf if tree.attributes[node] == LEAF else as_tree

"""A random forest, as Weka's RandomForest behaves: bagging, growing and predicting."""

from arfftools.classifiers.forest.model import RandomForest as RandomForest

"""A recipe predicts what Weka's FilteredClassifier predicts, row for row."""

import numpy as np
import pytest
from support import weka as real_weka

import arfftools

RANKED = 'weka.attributeSelection.InfoGainAttributeEval -S "weka.attributeSelection.Ranker -N 5"'
CLASSIFIERS = {"j48": "trees.J48", "nb": "bayes.NaiveBayes"}
TWINS = {
    "impute": ("unsupervised.attribute.ReplaceMissingValues", ""),
    "discretize": ("unsupervised.attribute.Discretize", ""),
    "discretize --method frequency": ("unsupervised.attribute.Discretize", "-F"),
    "discretize --method mdl": ("supervised.attribute.Discretize", ""),
    "onehot": ("unsupervised.attribute.NominalToBinary", ""),
    "select --dim 5": ("supervised.attribute.AttributeSelection", f"-E {RANKED}"),
    "select --by cfs": ("supervised.attribute.AttributeSelection", ""),
    "rows --distinct": ("unsupervised.instance.RemoveDuplicates", ""),
    "balance": ("supervised.instance.ClassBalancer", ""),
}


@pytest.mark.parametrize("recipe", TWINS)
@pytest.mark.parametrize(("source", "classifier"), [("labor", "j48"), ("glass", "nb")])
def test_probabilities_under_folds_and_a_split(weka, source, classifier, recipe):
    name, options = TWINS[recipe]
    step, path = weka.make(f"filters.{name}"), real_weka.example(source)
    step.setOptions(weka.java("weka.core.Utils").splitOptions(options))
    model = weka.make("classifiers.meta.FilteredClassifier")
    model.setFilter(step)
    model.setClassifier(weka.make(f"classifiers.{CLASSIFIERS[classifier]}"))
    data, random = weka.load(path), weka.java("java.util.Random")

    def ours(**protocol):
        scores = arfftools.evaluate(arfftools.read(path), [f"{recipe} | {classifier}"], **protocol)
        return scores.results[0].probabilities

    folds = weka.java("weka.classifiers.Evaluation")(data)
    folds.crossValidateModel(model, data, 5, random(1))
    expected = [list(row.distribution()) for row in folds.predictions()]
    np.testing.assert_allclose(ours(folds=5), expected, atol=1e-9)

    data.randomize(random(1))
    size, part = round(data.numInstances() * 0.66), weka.java("weka.core.Instances")
    model.buildClassifier(part(data, 0, size))
    expected = real_weka.probabilities(model, part(data, size, data.numInstances() - size))
    np.testing.assert_allclose(ours(split=66), expected, atol=1e-9)

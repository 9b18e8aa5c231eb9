"""The table of steps. It holds names, and imports a step only when it is used."""

import importlib

from arfftools.steps.base import Step

# A name here is a command, a word in recipes and a name in saved files, so it never changes.
STEPS = {
    "impute": "filters.columns.impute.Impute",
    "discretize": "filters.columns.discretize.Discretize",
    "nominal": "filters.columns.nominal.Nominal",
    "normalize": "filters.columns.normalize.Normalize",
    "onehot": "filters.columns.onehot.OneHot",
    "relabel": "filters.columns.relabel.Relabel",
    "remove": "filters.columns.remove.Remove",
    "standardize": "filters.columns.standardize.Standardize",
    "unit": "filters.columns.unit.Unit",
    "flatten": "filters.columns.flatten.Flatten",
    "derive": "filters.columns.derive.Derive",
    "rename": "filters.columns.rename.Rename",
    "reorder": "filters.columns.reorder.Reorder",
    "string": "filters.columns.string.String",
    "join": "filters.columns.join.Join",
    "rows": "filters.rows.rows.Rows",
    "sample": "filters.rows.sample.Sample",
    "balance": "filters.rows.balance.Balance",
    "append": "filters.rows.append.Append",
    "shuffle": "filters.rows.shuffle.Shuffle",
    "rp": "filters.projections.rp.RandomProjection",
    "pca": "filters.projections.pca.PCA",
    "kpca": "filters.projections.kpca.KernelPCA",
    "lda": "filters.projections.lda.LDA",
    "dct": "filters.projections.dct.DCT",
    "select": "filters.selection.select.Select",
    "vectorize": "filters.text.vectorize.Vectorize",
    "tfidf": "filters.text.tfidf.TfIdf",
    "prune": "filters.text.prune.Prune",
    "cluster": "filters.clusters.cluster.Cluster",
    "j48": "classifiers.j48.model.J48",
    "ib1": "classifiers.neighbours.IB1",
    "ibk": "classifiers.neighbours.IBk",
    "knn": "classifiers.neighbours.KNN",
    "nb": "classifiers.naive_bayes.NaiveBayes",
    "svm": "classifiers.svm.SVM",
    "zeror": "classifiers.zeror.ZeroR",
    "oner": "classifiers.oner.OneR",
    "nbm": "classifiers.multinomial.NaiveBayesMultinomial",
    "logistic": "classifiers.logistic.Logistic",
    "smo": "classifiers.smo.SMO",
    "forest": "classifiers.forest.model.RandomForest",
    "linear": "classifiers.linear.LinearRegression",
    "choose": "meta.choose.Choose",
    "vote": "meta.vote.Vote",
    "decide": "meta.decide.Decide",
}
FILTERS = [name for name, place in STEPS.items() if place.startswith("filters.")]
CLASSIFIERS = [name for name, place in STEPS.items() if place.startswith("classifiers.")]
META = [name for name, place in STEPS.items() if place.startswith("meta.")]
SET_STEPS = ("choose", "vote")  # those that take the braces to their left
CLASSIFIER_HELP = (
    'The classifiers, with commas between: "j48 --min-leaf 5,nb". `arfftools --help` lists them.'
)


def step_class(name: str) -> type[Step]:
    module, _, member = STEPS[name].rpartition(".")
    step: type[Step] = getattr(importlib.import_module(f"arfftools.{module}"), member)
    return step

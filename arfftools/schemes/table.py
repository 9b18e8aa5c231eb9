"""The table of Weka's classes, and what is nearest to those that arfftools lacks."""

from arfftools.schemes import classifiers, columns, formulas, labels, others, reductions, rows
from arfftools.schemes.scheme import UnsupportedError, WekaClass
from arfftools.support.errors import OptionError, nearest, printable

CLASSES = (
    *classifiers.CLASSES,
    *columns.CLASSES,
    *formulas.CLASSES,
    *labels.CLASSES,
    *reductions.CLASSES,
    *rows.CLASSES,
    *others.CLASSES,
)

# By the first part of a name that fits.
_NEAREST = {
    "NaiveBayesSimple": "NaiveBayes",
    "MultilayerPerceptron": "Logistic or SMO",
    "SMOreg": "LinearRegression",
    "M5": "LinearRegression or RandomForest",
    "REPTree": "J48 -R",
    "RandomTree": "RandomForest",
    "InterquartileRange": "`arfftools rows --no-outliers`",
    "Rainbow": "`arfftools vectorize --stop-words english`",
    "stemmers.": "`arfftools vectorize --stem english`",
    "ParameterSelection": "braces in a recipe, such as `ibk:{1,3,5}`",
    "GridSearch": "braces in a recipe, such as `ibk:{1,3,5}`",
    "MultiScheme": "braces in a recipe, such as `{j48,nb}`",
    "classifiers.trees.": "J48 or RandomForest",
    "classifiers.rules.": "J48 or OneR",
    "classifiers.bayes.": "NaiveBayes",
    "classifiers.lazy.": "IBk",
    "supportVector.": "PolyKernel",
    "classifiers.functions.": "Logistic, SMO or LinearRegression",
    "classifiers.meta.": "RandomForest, or `vote` in a recipe",
    "AttributeEval": "InfoGainAttributeEval",
    "attributeSelection.": "CfsSubsetEval with BestFirst",
    "clusterers.": "SimpleKMeans or EM",
    "converters.": "`arfftools convert`",
    "experiment.": "`arfftools compare`",
}


def classes_named(name: str, *families: str) -> list[WekaClass]:
    """The rows whose full name is this or ends in it, as in J48, .J48 or trees.J48."""
    ending = "." + name.removeprefix(".")
    return [
        row
        for row in CLASSES
        if f".{row.full_name}".endswith(ending) and (not families or row.family in families)
    ]


def find_class(name: str, *families: str) -> WekaClass:
    found = classes_named(name, *families)
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(row.name for row in found)
        raise OptionError(f"Weka has more than one {name}; write {choices}")
    if classes_named(name):
        raise OptionError(f"{name} is not a {' or '.join(families)}")
    short = name.rpartition(".")[2]
    same = [row.full_name for row in classes_named(short, *families)]
    near = same or [advice for part, advice in _NEAREST.items() if part in name]
    hint = f"the nearest is {near[0]}" if near else "`arfftools weka --list` shows what is"
    if not near:
        hint = nearest(short, (row.short_name for row in CLASSES), hint)
    raise UnsupportedError(f"{printable(name)} is not supported; {hint}")

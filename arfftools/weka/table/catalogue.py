"""All the table's rows, and what is nearest to the classes that arfftools lacks."""

from arfftools.support.errors import OptionError, nearest, printable
from arfftools.weka.table.classes import (
    classifiers,
    clusterers,
    columns,
    converters,
    formulas,
    labels,
    meta,
    names,
    projections,
    rows,
    selection,
    text,
)
from arfftools.weka.table.scheme import UnsupportedError, WekaClass

CLASSES = (
    *classifiers.CLASSES,
    *meta.CLASSES,
    *columns.CLASSES,
    *formulas.CLASSES,
    *names.CLASSES,
    *labels.CLASSES,
    *projections.CLASSES,
    *text.CLASSES,
    *selection.CLASSES,
    *rows.CLASSES,
    *clusterers.CLASSES,
    *converters.CLASSES,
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
    """List the rows whose full name is this or ends in it, as in J48, .J48 or trees.J48."""
    ending = "." + name.removeprefix(".")
    matches = [
        row
        for row in CLASSES
        if f".{row.full_name}".endswith(ending) and (not families or row.family in families)
    ]
    preferred = [row for row in matches if not row.yields_its_name]
    return preferred if preferred else matches


def find_class(name: str, *families: str) -> WekaClass:
    """Give the one row that the name fits, or say why there is none."""
    matches = classes_named(name, *families)
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = " or ".join(row.name for row in matches)
        raise OptionError(f"Weka has more than one {name}", advice=f"write {choices}")
    if classes_named(name):
        raise OptionError(f"{name} is not a {' or '.join(families)}")
    raise UnsupportedError(f"{printable(name)} is not supported", advice=_advice(name, *families))


def _advice(name: str, *families: str) -> str:
    short_name = name.rpartition(".")[2]
    in_other_package = [row.full_name for row in classes_named(short_name, *families)]
    alike_in_purpose = [ours for part, ours in _NEAREST.items() if part in name]
    if similar := in_other_package + alike_in_purpose:
        return f"the nearest is {similar[0]}"
    short_names = (row.short_name for row in CLASSES)
    return nearest(short_name, short_names, "`arfftools weka --list` shows what is")

"""Classifiers by the names that --classifier takes."""

import copy
from collections.abc import Sequence

from arfftools.classifiers.base import Classifier
from arfftools.classifiers.j48.model import J48
from arfftools.classifiers.naive_bayes import NaiveBayes
from arfftools.classifiers.neighbours import IB1, KNN, IBk
from arfftools.classifiers.svm import SVM
from arfftools.data.schema import repeated
from arfftools.support.errors import OptionError, quoted

# "j48,ib1", or a list of names and Classifier objects.
Classifiers = str | Classifier | Sequence[str | Classifier]

DEFAULT_CLASSIFIERS = "j48,ib1"
_PLAIN: dict[str, type[Classifier]] = {"j48": J48, "ib1": IB1, "nb": NaiveBayes, "svm": SVM}
_WITH_K = {"ibk": IBk, "knn": KNN}


def make_classifiers(wanted: Classifiers) -> list[Classifier]:
    """Fresh classifiers, so that fitting them changes nothing of the caller's."""
    if isinstance(wanted, str):
        wanted = wanted.split(",")
    items = wanted if isinstance(wanted, Sequence) else [wanted]
    made = [_named(item) if isinstance(item, str) else copy.copy(item) for item in items]
    for classifier in made:
        if not isinstance(classifier, Classifier):
            raise OptionError(
                f"expected a name or a Classifier such as arfftools.J48(), not {type(classifier)}"
            )
        classifier._check_options()
    if not made:
        raise OptionError("name at least one classifier")
    if len({repr(classifier) for classifier in made}) < len(made):
        raise OptionError(f"--classifier lists {repeated(c.name for c in made)} twice")
    return made


def _named(text: str) -> Classifier:
    name, colon, k = text.strip().lower().replace("naivebayes", "nb").partition(":")
    if name in _PLAIN and not colon:
        return _PLAIN[name]()
    if name in _WITH_K and (k.isdecimal() or not colon):
        return _WITH_K[name](int(k or 1))
    choices = ", ".join([*_PLAIN, *(f"{name}:K" for name in _WITH_K)])
    raise OptionError(f"--classifier takes {choices}, not {quoted(text)}")

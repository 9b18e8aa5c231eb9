"""The scores that `evaluate` gives, which can show themselves."""

from typing import TYPE_CHECKING

from arfftools.scoring.results import Scores
from arfftools.support.errors import OptionError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Evaluation(Scores):
    """The scores of some recipes on the same rows. It prints as ``arfftools evaluate`` does.

    `results` has a Result for each recipe, and `baseline` that of always guessing the majority
    class, or the mean. `to_dict()` gives the command's JSON.

    In Python:
      >>> arfftools.evaluate(arfftools.read("ionosphere.arff"), "nb")
      Trained on 235 rows, tested on 116. The class is 'class'.
      Always guessing the majority class scores ...
    """

    def __repr__(self) -> str:
        from arfftools.reports.scores import evaluation_text

        return evaluation_text(self)

    def plot(self) -> "Figure":
        """Draw the ROC curves, as ``evaluate --roc`` does."""
        from arfftools.reports.plots.roc import roc_plot

        if self.per_label:
            raise OptionError("ROC curves are for one label: give it as the class")
        return roc_plot(self)

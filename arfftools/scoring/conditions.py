"""What shaped a score without the user's saying so, for a report's heading and its JSON."""

from dataclasses import dataclass
from typing import Any

from arfftools.support.errors import first_few, quoted

_MOST_NAMED = 3


@dataclass(frozen=True)
class Conditions:
    """The conditions under which data is scored.

    Attributes:
        group: The column whose rows stay on one side of each split.
        time: The column by which test rows come after training rows.
        keys: The predictors that only name their row, and were taken for ids.
        fitted_on_all_rows: The steps that saw the test rows' values before the split.
        allowed: The kinds of refusal that the user lifted.
        whole_number_labels: How many whole numbers of the class were taken as labels.
    """

    group: str | None = None
    time: str | None = None
    keys: tuple[str, ...] = ()
    fitted_on_all_rows: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    whole_number_labels: int = 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "group": self.group,
            "time": self.time,
            "keys": list(self.keys),
            "fitted_on_all_rows": list(self.fitted_on_all_rows),
            "allowed": list(self.allowed),
        }

    def sentences(self, *, with_split: bool = True) -> list[str]:
        """Say each condition that holds. A heading that tells how rows were split omits that."""
        sentences = []
        if with_split and self.group:
            sentences.append(f"Each {quoted(self.group)} is on one side of a split.")
        if with_split and self.time:
            sentences.append(f"Test rows are later in {quoted(self.time)} than training rows.")
        if self.whole_number_labels > 2:  # two numbers can only be labels
            count = self.whole_number_labels
            sentences.append(f"Its {count:,} whole numbers are taken as labels.")
        if self.keys:
            names = first_few(list(map(quoted, self.keys)), _MOST_NAMED)
            sentences.append(
                f"Taken for an id, and not used to predict: {names} (--id none uses it)."
            )
        if self.fitted_on_all_rows:
            steps = first_few(list(map(quoted, self.fitted_on_all_rows)), _MOST_NAMED)
            sentences.append(f"Fitted on all rows, the test rows too: {steps}.")
        if self.allowed:
            sentences.append(f"Scored with --allow {','.join(self.allowed)}.")
        return sentences

"""What a job has to work with: a scratch folder with the inputs, races, and rows to fill in."""

import json
import re
import time

from measure import in_turn

import arfftools


class Bench:
    def __init__(self, folder, tables, patience, most_rounds, deadline, other=None):
        self.folder, self.tables, self.patience = folder, tables, patience
        self.other = other  # the executable of another install
        self._most_rounds, self._deadline = most_rounds, deadline

    def race(self, *commands):
        if time.monotonic() > self._deadline:
            raise TimeoutError("past --minutes")
        return in_turn(
            [c._replace(rounds=min(c.rounds, self._most_rounds)) for c in commands], self.folder
        )

    def speed(self, title, ours, name, rival, *, at_least=None, megabytes=None):
        """The targets are how many times as fast ours must be, and its most memory."""
        ratio = rival.seconds / ours.seconds
        is_known = ours.is_finished and not rival.failure
        shown = f"{ratio:.2f}×" if ratio < 3 else f"{ratio:.1f}×"
        shown = shown if rival.is_finished else f"over {shown}"
        targets = [_memory_target(ours, megabytes)] if megabytes else []
        if at_least:
            targets.insert(0, _target(f"{at_least:.2g}×", is_known and ratio >= at_least))
        self.tables.add(
            "speed", title, ours, name, rival, shown if is_known else "", "; ".join(targets)
        )

    def memory(self, title, data, ours, megabytes=None):
        target = _memory_target(ours, megabytes) if megabytes else ""
        self.tables.add("memory", title, data, ours, target)

    def growth(self, title, small, large, repeats, megabytes=None):
        ratio = large.seconds / small.seconds * 10 / repeats
        shown = f"{ratio:.1f}×" if small.is_finished and large.is_finished else ""
        target = _memory_target(large, megabytes) if megabytes else ""
        self.tables.add("growth", title, small, large, shown, target)

    def learner_growth(self, title, small, large, at_most):
        ratio = large.seconds / small.seconds
        is_known = finished(small, large)
        target = _target(f"under {at_most}×", is_known and ratio < at_most)
        self.tables.add("learners", title, small, large, f"{ratio:.1f}×" * is_known, target)

    def floor(self, title, ours, bare):
        self.tables.add("floors", title, f"{ours:.3f} s", f"{bare:.3f} s", f"{ours / bare:.1f}")

    def values(self, name):
        return arfftools.read(self.folder / name).to_dense().values[:, :-1]


def finished(*measures):
    return all(measure.is_finished for measure in measures)


def correct(measure):
    return json.loads(measure.output)["results"][0]["correct"]


def weka_correct(measure):
    return [int(n) for n in re.findall(r"Correctly Classified Instances +(\d+)", measure.output)]


def _memory_target(ours, megabytes):
    return _target(f"under {megabytes} MB", ours.is_finished and ours.megabytes < megabytes)


def _target(words, is_met):
    return words if is_met else f"{words}: **missed**"

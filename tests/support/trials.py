"""Reading what a study leaves."""

import csv


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def untimed(trials):
    return [trial._replace(reduce_seconds=0, train_seconds=0, test_seconds=0) for trial in trials]

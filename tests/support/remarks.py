"""What scoring warns of."""

import warnings

import arfftools
from arfftools import DataWarning


def warnings_of(data, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always", category=DataWarning) as said:
        arfftools.evaluate(data, *arguments, **options)
    return "\n".join(str(warning.message) for warning in said)

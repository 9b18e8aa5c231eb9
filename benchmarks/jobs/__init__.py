"""The jobs, a file for each family. A job fixes its rounds and targets, and compares results.

Importing this package registers the jobs and inputs of every file in it.
"""

import importlib
import pkgutil

from jobs import main  # noqa: F401  (its rows come first)

for family in pkgutil.iter_modules(__path__):
    importlib.import_module(f"jobs.{family.name}")

"""The JSON keys that the installed arfftools prints, and the attributes that its fits set.

To record a release: python tests/support/output_names.py > tests/recorded/output-names/X.json
"""

import inspect
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import arfftools
from arfftools import estimators

SAMPLES = Path(__file__).resolve().parents[2] / "sample_arff"
COMMANDS = [
    "check {radar}",
    "compare {radar} --recipe zeror --recipe oner --repeats 1 --folds 2 --jobs 1",
    "evaluate {radar} --classifier j48 --show-tree",
    "evaluate {radar} --classifier linear --class 3 --show-model",
    "cluster {radar} --summary",
    "evaluate {outings} --classifier nb",
    "info {walks}",
    "jl {radar} --dims 2",
    "rank {radar} --top 1",
    "rp {radar} --dim 2 --runs 1",
    "study {radar} --dims 2 --runs 1 --repeats 2 --methods pca --classifier nb --jobs 1",
    "variance {radar} --dims 2",
]
ARGUMENTS = {
    "DCT": [2],
    "KernelPCA": [2],
    "Prune": [1],
    "RandomProjection": [2],
    "Relabel": [{"g": "good"}],
    "Remove": ["first"],
    "RandomForest": [2],
    "Append": [SAMPLES / "ionosphere.arff"],
    "Rows": ["a01>0"],
    "Derive": ["z=a03*2"],
    "Join": [SAMPLES / "penguin-blood.csv", "studyName,Individual ID"],
    "Rename": [{"a01": "first"}],
    "Reorder": ["2"],
    "String": ["last"],
}


def words_of(command):
    paths = {
        "radar": SAMPLES / "ionosphere.arff",
        "walks": SAMPLES / "walks.arff",
        "outings": SAMPLES / "outings.arff",
    }
    return [word.format(**paths) for word in command.split()]


def keys_of(value, place=""):
    """Such as results.kappa. What is in a list counts as the list's own."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, place)}
    if isinstance(value, dict):
        return {k for key in value for k in (place + key, *keys_of(value[key], f"{place}{key}."))}
    return set()


def fitted(name):
    """A step or an estimator, by its public name, after a fit."""
    radar = arfftools.read(SAMPLES / "ionosphere.arff").take(slice(40))
    if name.startswith("estimators."):
        return getattr(estimators, name.partition(".")[2])().fit(*radar.to_arrays())
    others = {"Vectorize": arfftools.read(SAMPLES / "notes.arff")}
    others["LinearRegression"] = radar.with_class("3")
    if name == "Join":
        others[name] = arfftools.read(SAMPLES / "penguins.csv")
    others["Flatten"] = arfftools.read(SAMPLES / "motions.arff")
    if name in ("Prune", "NaiveBayesMultinomial", "TfIdf"):
        others[name] = arfftools.Vectorize().fit_transform(others["Vectorize"])
    return getattr(arfftools, name)(*ARGUMENTS.get(name, ())).fit(others.get(name, radar))


def _record():
    steps = [f"estimators.{name}" for name in estimators.__all__ if name != "Recipe"]
    for name in arfftools.__all__:
        kind = getattr(arfftools, name)
        is_step = inspect.isclass(kind) and issubclass(
            kind, arfftools.Filter | arfftools.Classifier
        )
        steps += [name] * (is_step and not inspect.isabstract(kind))
    attributes = {name: sorted(k for k in vars(fitted(name)) if k[0] != "_") for name in steps}
    keys = {}
    for command in COMMANDS:
        line = [sys.executable, "-m", "arfftools", *words_of(command), "--json"]
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(line, cwd=folder, capture_output=True)
        if done.returncode != 2:  # 2: this release has no such command or option
            keys[command] = sorted(keys_of(json.loads(done.stdout)))
    return {"keys": keys, "attributes": attributes}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(_record(), indent=1))

"""Real Weka as a black box: 3.9.7 from python-weka-wrapper3, and Debian's 3.6.14 for IB1."""

import functools
import importlib.util
import math
import os
from pathlib import Path

import numpy as np
import pytest

OLD_JAR = Path(os.environ.get("ARFFTOOLS_OLD_WEKA_JAR", "/usr/share/java/weka.jar"))
EXAMPLES = Path("/usr/share/doc/weka/examples").absolute()  # on Windows, with its drive


def unavailable(reason):
    if os.environ.get("ARFFTOOLS_REQUIRE_WEKA"):
        pytest.fail(reason)
    pytest.skip(reason)


def example(name):
    found = list(EXAMPLES.glob(f"{name}.arff*"))
    if not found:
        unavailable("Debian's weka package, with its example files, is not installed")
    return found[0]


@functools.cache
def _start_jvm():
    """None, or why it cannot start."""
    package = importlib.util.find_spec("weka")
    if package is None or package.origin is None:
        return "python-weka-wrapper3 is not installed"
    import jpype

    options = ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Xss64m"]
    options.append("-XX:+UseSerialGC")  # a collector's threads would take the other tests' cores
    options.append("-XX:TieredStopAtLevel=1")  # short calls never repay the optimising compiler
    try:
        jpype.startJVM(*options, "-Djava.awt.headless=true", convertStrings=True, interrupt=False)
    except (jpype.JVMNotFoundException, OSError):
        return "Java is not installed"
    return None


@functools.cache
def version(old):
    if reason := _start_jvm():
        unavailable(reason)
    if old and not OLD_JAR.exists():
        unavailable("Weka 3.6.14 (Debian's weka) is not installed")
    folder = Path(importlib.util.find_spec("weka").origin).parent / "lib"
    return Weka([OLD_JAR] if old else sorted(folder.glob("*.jar")))


class Weka:
    """One version, in a class loader of its own."""

    def __init__(self, jars):
        import jpype

        self._jpype = jpype
        urls = [jpype.JClass("java.io.File")(str(jar)).toURI().toURL() for jar in jars]
        platform = jpype.JClass("java.lang.ClassLoader").getPlatformClassLoader()
        self._loader = jpype.JClass("java.net.URLClassLoader")(urls, platform)

    def java(self, name):
        self._jpype.JClass("java.lang.Thread").currentThread().setContextClassLoader(self._loader)
        return self._jpype.JClass(name, loader=self._loader)

    def load(self, path):
        data = self.java("weka.core.Instances")(
            self.java("java.io.BufferedReader")(self.java("java.io.FileReader")(str(path)))
        )
        data.setClassIndex(data.numAttributes() - 1)
        return data

    def make(self, name, options=""):
        made = self.java(f"weka.{name}")()
        if options:
            made.setOptions(options.split())
        return made

    def filter(self, name, options, data):
        step = self.make(f"filters.unsupervised.{name}", options)
        step.setInputFormat(data)
        return self.java("weka.filters.Filter").useFilter(data, step)

    def fit(self, name, options, data):
        model = self.make(f"classifiers.{name}", options)
        model.buildClassifier(data)
        return model

    def command(self, name, *options):
        """What the classifier's command line prints."""
        model = self.make(f"classifiers.{name}")
        return self.java("weka.classifiers.Evaluation").evaluateModel(
            model, list(map(str, options))
        )

    def correct(self, name, *options):
        lines = self.command(name, *options).splitlines()
        return float([line for line in lines if line.startswith("Correctly Cl")][-1].split()[3])

    def cross_validate(self, name, options, data, folds, seed):
        evaluation = self.java("weka.classifiers.Evaluation")(data)
        model = self.make(f"classifiers.{name}", options)
        evaluation.crossValidateModel(model, data, folds, self.java("java.util.Random")(seed))
        return evaluation


def instances(data):
    return (data.instance(row) for row in range(data.numInstances()))


def probabilities(model, data):
    return np.array([np.array(model.distributionForInstance(row)) for row in instances(data)])


def values(data):
    shape = (data.numInstances(), data.numAttributes())
    if shape[0] > shape[1]:  # each call into Java is slow, so make the fewer
        return np.array([np.array(data.attributeToDoubleArray(c)) for c in range(shape[1])]).T
    return np.array([np.array(row.toDoubleArray()) for row in instances(data)]).reshape(shape)


def weights(data):
    return [float(row.weight()) for row in instances(data)]


def rows(data):
    """Like `plain_rows`, for Weka's Instances."""

    def cell(row, index):
        attribute = data.attribute(index)
        if math.isnan(row.value(index)):
            return None
        if attribute.isRelationValued():
            return rows(row.relationalValue(index))
        return float(row.value(index)) if attribute.isNumeric() else row.stringValue(index)

    return [[cell(row, index) for index in range(data.numAttributes())] for row in instances(data)]

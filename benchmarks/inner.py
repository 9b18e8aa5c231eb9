"""Timings taken inside a process, where a whole process would measure something else.

python benchmarks/inner.py JOB ARGUMENT...
"""

import sys
import time
from pathlib import Path

FITS = 3  # in one process, so that the JVM has warmed up


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def best_of(work, times=5):
    return min(timed(work)[0] for _ in range(times))


def fit(path):
    import arfftools

    data = arfftools.read(path)
    model = arfftools.J48()
    print(best_of(lambda: model.fit(data), FITS), model.size_)


def cross_validate(path, recipe):
    """A set is tuned and fitted, as `train` does it. One recipe is scored on the same 5 folds."""
    import arfftools

    data = arfftools.read(path)
    model = arfftools.Pipeline.parse(recipe)
    if "{" in recipe:
        print(best_of(lambda: model.fit(data), FITS))
    else:
        print(best_of(lambda: arfftools.evaluate(data, model, folds=5), FITS))


def java():
    """Start a JVM with Weka in it. Gives what looks up a class."""
    import jpype
    from measure import WEKA_JARS

    jpype.startJVM(classpath=[WEKA_JARS])
    return jpype.JClass


def weka_fit(path):
    named = java()
    data = named("weka.core.Instances")(named("java.io.FileReader")(path))
    data.setClassIndex(data.numAttributes() - 1)
    model = named("weka.classifiers.trees.J48")()
    print(best_of(lambda: model.buildClassifier(data), FITS), model.measureTreeSize())


def weka_experiment(*paths):
    """Seconds from the JVM's start, and the mean percent correct of each classifier and file."""
    started = time.perf_counter()
    named = java()
    means = []
    for classifier in ("trees.J48", "bayes.NaiveBayes", "lazy.IBk"):
        evaluator = named("weka.experiment.ClassifierSplitEvaluator")()
        evaluator.setClassifier(named(f"weka.classifiers.{classifier}")())
        producer = named("weka.experiment.CrossValidationResultProducer")()
        producer.setSplitEvaluator(evaluator)
        listener = named("weka.experiment.InstancesResultListener")()
        listener.setOutputFile(named("java.io.File")("experiment.arff"))
        experiment = named("weka.experiment.Experiment")()  # 10 runs of 10 folds
        experiment.setResultProducer(producer)
        experiment.setResultListener(listener)
        for path in paths:
            experiment.getDatasets().addElement(named("java.io.File")(path))
        experiment.initialize()
        experiment.runExperiment(False)
        experiment.postProcess()
        results = named("weka.core.Instances")(named("java.io.FileReader")("experiment.arff"))
        scores = list(results.attributeToDoubleArray(results.attribute("Percent_correct").index()))
        each = len(scores) // len(paths)
        means += [sum(scores[at : at + each]) / each for at in range(0, len(scores), each)]
    print(time.perf_counter() - started, *means)


def nearest(train_path, test_path):
    import arfftools

    train = arfftools.read(train_path)
    test = arfftools.read(test_path)
    (result,) = arfftools.evaluate(train, "ib1", test=test).results
    print(result.train_seconds + result.test_seconds, result.correct)


def floors(path):
    """Seconds to parse the file, to read its bytes, to project, and to multiply the matrices."""
    import numpy as np

    import arfftools

    def read_bytes():
        with Path(path).open("rb") as file:
            while file.read(2**20):
                pass

    data = arfftools.read(path)
    values = np.ascontiguousarray(data.to_arrays()[0])
    axes = np.ones((values.shape[1], 20))
    projection = arfftools.RandomProjection(20)
    print(
        best_of(lambda: sum(map(len, arfftools.read_stream(path)))),
        best_of(read_bytes),
        best_of(lambda: projection.fit(data).transform(data)),
        best_of(lambda: values @ axes),
    )


def search_floor(train_path, test_path, terms):
    """Seconds for IB1, and for a product of that size in the fastest tiles that we know of."""
    import numpy as np

    import arfftools
    from arfftools.data.search.product import aligned

    train = arfftools.read(train_path)
    test = arfftools.read(test_path)
    rows = np.ones((-(-len(train) // 512), 16, 32, int(terms)), dtype=np.float32)
    queries = aligned(int(terms), 256)
    tile = aligned(16, 32, 256)
    queries[:] = 1

    def multiply():
        for _ in range(0, len(test), 256):
            for some in rows:
                np.matmul(some, queries, out=tile)

    print(best_of(lambda: arfftools.IB1().fit(train).predict_proba(test), 2), best_of(multiply, 2))


if __name__ == "__main__":
    offered = (fit, cross_validate, weka_fit, weka_experiment, nearest, floors, search_floor)
    jobs = {job.__name__: job for job in offered}
    jobs[sys.argv[1]](*sys.argv[2:])

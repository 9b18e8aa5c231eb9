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

    data, model = arfftools.read(path), arfftools.J48()
    print(best_of(lambda: model.fit(data), FITS), model.size_)


def weka_fit(path):
    import jpype
    from measure import WEKA_JARS

    jpype.startJVM(classpath=[WEKA_JARS])
    data = jpype.JClass("weka.core.Instances")(jpype.JClass("java.io.FileReader")(path))
    data.setClassIndex(data.numAttributes() - 1)
    model = jpype.JClass("weka.classifiers.trees.J48")()
    print(best_of(lambda: model.buildClassifier(data), FITS), model.measureTreeSize())


def nearest(train_path, test_path):
    import arfftools

    train, test = arfftools.read(train_path), arfftools.read(test_path)
    (result,) = arfftools.evaluate(train, "ib1", test=test).results
    print(result.train_seconds + result.test_seconds, result.correct)


def floors(path):
    """Seconds to read the bytes, to parse them, to multiply the matrices, and to project."""
    import numpy as np

    import arfftools

    def read_bytes():
        with Path(path).open("rb") as file:
            while file.read(2**20):
                pass

    data = arfftools.read(path)
    values = np.ascontiguousarray(data.to_arrays()[0])
    axes, projection = np.ones((values.shape[1], 20)), arfftools.RandomProjection(20)
    print(
        best_of(read_bytes),
        best_of(lambda: sum(map(len, arfftools.read_stream(path)))),
        best_of(lambda: values @ axes),
        best_of(lambda: projection.fit(data).transform(data)),
    )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (fit, weka_fit, nearest, floors)}
    jobs[sys.argv[1]](*sys.argv[2:])

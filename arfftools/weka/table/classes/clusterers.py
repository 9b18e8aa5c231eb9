"""The rows of the clusterers."""

from arfftools.data.core.schema import Schema
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.cases import DATES, SPARSE_PREDICTOR_ENDS, TEXTS
from arfftools.weka.table.classes.common import EUCLIDEAN
from arfftools.weka.table.scheme import UNCHECKED, Flag, FlagUse, Scheme, WekaClass
from arfftools.weka.table.translation import flag_call

_CANOPIES = {
    "-max-candidates": 100,
    "-periodic-pruning": 10000,
    "-min-density": 2.0,
    "-t1": -1.25,
    "-t2": -1.0,
}


def _k_means(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    if scheme["-A"].row is not EUCLIDEAN:
        raise scheme.refusal(f"with {scheme['-A'].name}")
    return [flag_call(scheme)]


CLASSES = (
    WekaClass(
        "clusterers.SimpleKMeans",
        "clusterer",
        "cluster --method kmeans",
        [
            Flag("-init", 0),
            # These five count only with canopies, which -init 2 or -C would ask for.
            *(Flag(name, default, FlagUse.NO_EFFECT) for name, default in _CANOPIES.items()),
            Flag("-N", 2, "--clusters"),
            Flag("-A", EUCLIDEAN.full_name, holds="distance"),
            Flag("-I", 500, "--max-iterations"),
            Flag("-num-slots", 1, FlagUse.NO_EFFECT),
            Flag("-S", 10, "--seed"),
            UNCHECKED,
        ],
        steps=_k_means,
        refuses=(DATES, *TEXTS, SPARSE_PREDICTOR_ENDS),
        takes_attribute_weights=False,
    ),
    WekaClass(
        "clusterers.EM",
        "clusterer",
        "cluster --method em",
        [
            Flag("-I", 100, "--max-iterations"),
            Flag("-N", -1, "--clusters"),
            Flag("-X", 10),
            Flag("-max", -1),
            Flag("-ll-cv", 1e-6),
            Flag("-ll-iter", 1e-6),
            Flag("-M", 1e-6),
            Flag("-K", 10),
            Flag("-num-slots", 1, FlagUse.NO_EFFECT),
            Flag("-S", 100, "--seed"),
            UNCHECKED,
        ],
        refuses=(DATES, *TEXTS, SPARSE_PREDICTOR_ENDS),
        takes_attribute_weights=False,
    ),
)

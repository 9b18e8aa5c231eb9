"""PCA, random projection, J48 and IB1 for ARFF files: Weka's results, without Java.

What `__all__` lists is the public API, with `arfftools.estimators`. All else is private.
"""

from typing import TYPE_CHECKING

from arfftools._version import __version__ as __version__

__all__ = [
    "IB1",
    "J48",
    "KNN",
    "PCA",
    "SVM",
    "Answer",
    "ArffToolsError",
    "Attribute",
    "Bounds",
    "ClassScore",
    "Classifier",
    "Component",
    "DataError",
    "DataWarning",
    "Dataset",
    "Distortion",
    "Evaluation",
    "Fault",
    "Filter",
    "IBk",
    "KernelPCA",
    "Loss",
    "NaiveBayes",
    "Nominal",
    "Normalize",
    "OptionError",
    "Prune",
    "RandomProjection",
    "Relabel",
    "Remove",
    "Result",
    "Run",
    "Runs",
    "Schema",
    "Shuffle",
    "Standardize",
    "Stream",
    "Study",
    "StudySettings",
    "SummaryRow",
    "Trial",
    "Vectorize",
    "check",
    "describe",
    "evaluate",
    "jl_bounds",
    "jl_distortion",
    "load_filter",
    "read",
    "read_csv",
    "read_stream",
    "retained_variance",
    "rp_runs",
    "run_study",
    "split",
    "write",
    "write_predictions",
    "write_report",
]

if TYPE_CHECKING:
    from arfftools._api import *  # noqa: F403
else:
    # Loaded on first use, so that a command pays only for the modules that it needs.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'arfftools' has no attribute {name!r}")
        from arfftools import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

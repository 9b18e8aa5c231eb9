"""Clean, reduce and score ARFF data: Weka's results, without Java.

What `__all__` lists is the public API, with `arfftools.estimators`. All else is private.
"""

from typing import TYPE_CHECKING

from arfftools._version import __version__ as __version__

if TYPE_CHECKING:
    from arfftools._api import *  # noqa: F403
else:
    # Loaded on first use, so that a command pays only for the modules that it needs.
    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            from arfftools import _api

            public = {key: value for key, value in vars(_api).items() if not key.startswith("_")}
            globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module 'arfftools' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]

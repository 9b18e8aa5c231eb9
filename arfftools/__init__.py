"""Clean, reduce and score ARFF data: Weka's results, without Java.

What `__all__` lists is the public API, with `arfftools.estimators`. All else is private.
"""

import importlib
from typing import TYPE_CHECKING

from arfftools._version import __version__ as __version__

if TYPE_CHECKING:
    from arfftools._api.data import *  # noqa: F403
    from arfftools._api.learning import *  # noqa: F403
    from arfftools._api.studies import *  # noqa: F403
else:
    # Loaded on first use and the lightest first, so that a program pays only for what it needs.
    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            every_name = []
            for part in ("data", "learning", "studies"):
                listed = vars(importlib.import_module(f"arfftools._api.{part}"))
                public = {key: value for key, value in listed.items() if not key.startswith("_")}
                globals().update(public)
                if name in public:
                    return public[name]
                every_name += public
            globals().update(__all__=sorted(every_name))
        if name not in globals():
            raise AttributeError(f"module 'arfftools' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]

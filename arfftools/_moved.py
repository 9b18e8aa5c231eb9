"""Keeps imports and pickles working that name a module which a later release has moved."""

from importlib.machinery import ModuleSpec
from types import ModuleType

# Each of these defined a public name in some release, and is no file now.
FORMER_MODULES = (
    "classifiers.base",
    "data.errors",
    "filters.base",
    "filters.kpca",
    "filters.nominal",
    "filters.normalize",
    "filters.pca",
    "filters.prune",
    "filters.relabel",
    "filters.remove",
    "filters.rp",
    "filters.shuffle",
    "filters.standardize",
    "filters.storage",
    "filters.vectorize",
)


class FormerModules:
    """A finder and loader for `sys.meta_path`. A former module holds all the public names."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, module = name.partition(".")
        if package == __package__ and module in FORMER_MODULES:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes a plain one."""

    def exec_module(self, module: ModuleType) -> None:
        from arfftools import _api

        vars(module).update({k: v for k, v in vars(_api).items() if not k.startswith("_")})

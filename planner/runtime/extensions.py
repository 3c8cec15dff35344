"""Loads a library's compiled module without the package around it, which is slow to import."""

import sys
from importlib.machinery import PathFinder
from types import ModuleType


def compiled_module(name: str) -> ModuleType:
    """The package finds it already loaded, if that is imported later."""
    if name not in sys.modules:
        package_name = name.partition(".")[0]
        package = PathFinder.find_spec(package_name)
        spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
        if spec is None or spec.loader is None:
            raise ModuleNotFoundError(f"No module named {package_name!r}", name=package_name)
        module = spec.loader.create_module(spec)
        assert module is not None
        module.__spec__ = spec
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]

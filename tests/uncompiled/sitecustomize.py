"""Makes Python import the planner's `.py` files, and pass over the modules compiled from them.

`pytest --uncompiled` puts this folder on PYTHONPATH, so that the tests' subprocesses do the same.
"""

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader

PACKAGE = os.path.realpath(os.path.join(os.path.dirname(__file__), "..", "..", "planner"))


def sources_only(folder):
    if not os.path.realpath(folder).startswith(PACKAGE + os.sep):
        raise ImportError
    return FileFinder(folder, (SourceFileLoader, [".py"]))


sys.path_hooks.insert(0, sources_only)

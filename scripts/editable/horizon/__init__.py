"""An editable install puts this folder's parent on the import path, and this file loads the checkout's `horizon`.

The checkout itself stays off the path, where `assets`, `capture` or `tests` could hide a project's own.
"""

import importlib.util
import sys
from pathlib import Path

_spec = importlib.util.spec_from_file_location(__name__, Path(__file__).parents[3] / "horizon" / "__init__.py")
assert _spec and _spec.loader
sys.modules[__name__] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])

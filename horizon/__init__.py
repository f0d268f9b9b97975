"""Horizon: AI agents use real browsers while a person watches.

`client`, `policy`, `embed` and `layout` are the public Python interface. Every other module and package is internal;
docs/architecture.md lists them.
"""

from pathlib import Path as _Path

__version__ = "0.1.0"

# `panels`, `backends`, `capture` and `assets` are parts of this package, so that they clash with no project's own.
# A wheel has them in this folder, and a checkout beside it.
if not (_Path(__file__).parent / "backends").is_dir():
    __path__.append(str(_Path(__file__).parent.parent))

"""`horizon capture`: takes layout captures of a page."""

from __future__ import annotations

import argparse

from horizon._cli.json_output import report
from horizon.layout import capture

_OPTIONAL = ("height", "max_height", "timeout_seconds", "measure", "require_images", "require_fonts")


def run(options: argparse.Namespace) -> int:
    given = {name: value for name in _OPTIONAL if (value := getattr(options, name)) is not None}
    return report(lambda: capture(options.url, options.out, options.widths, **given))

"""Prints the result of a command that answers in JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

from horizon._cli.terminal import printable
from horizon._wire.results import Refusal


def report(work: Callable[[], object]) -> int:
    """Print the result or the refusal for a program, and a refusal's words for a person too."""
    try:
        print(json.dumps(work(), indent=2))
    except Refusal as refusal:
        print(json.dumps(refusal.result(), indent=2), flush=True)
        print(printable(f"horizon: {refusal.code}: {refusal}"), file=sys.stderr)
        return 1
    return 0

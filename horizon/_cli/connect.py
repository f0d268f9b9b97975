"""`horizon connect`: the MCP set-up for a client. The set-up goes to standard output, and where it belongs to error."""

from __future__ import annotations

import argparse
import sys

from horizon._wire.set_up import set_up


def run(options: argparse.Namespace) -> int:
    advice, text = set_up(options.client, options.workspace)
    print(advice, file=sys.stderr, flush=True)
    print(text)
    return 0

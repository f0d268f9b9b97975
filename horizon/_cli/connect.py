"""`horizon connect`: prints a client's MCP set-up to standard output, and where to put it to standard error."""

from __future__ import annotations

import argparse
import sys

from horizon._wire.mcp_set_up import set_up


def run(options: argparse.Namespace) -> int:
    advice, text = set_up(options.client, options.workspace)
    print(advice, file=sys.stderr, flush=True)
    print(text)
    return 0

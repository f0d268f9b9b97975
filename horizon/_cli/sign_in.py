"""`horizon sign-in`: opens a profile in an ordinary browser window."""

from __future__ import annotations

import argparse
import asyncio
import sys

from horizon._cli.terminal import printable
from horizon._guard.urls import checked_url
from horizon._wire import launch
from horizon._wire.home import Home
from horizon._wire.results import Refusal, unless_refused
from horizon.client import AsyncClient

_PATIENCE_SECONDS = 3600


def run(options: argparse.Namespace) -> int:
    home, url = Home.find(), checked_url(options.url)
    try:
        key = AsyncClient(options.workspace, project=options.project)._key
    except ValueError as error:
        options.parser.error(str(error))
    if not launch.has_display():
        raise Refusal("no_window", "There is no display to open a browser on. Use a terminal on your desktop.")
    asyncio.run(launch.ensure_running(home))
    closing = "quit the browser" if sys.platform == "darwin" else "close the browser's window"
    print(f"Sign in, then {closing}.", file=sys.stderr, flush=True)
    asked = {
        "key": key,
        "profile": options.profile,
        "backend": options.backend,
        "url": url,
        "display": launch.desktop(),
    }
    result = unless_refused(asyncio.run(launch.control(home, "horizon.sign_in", asked, _PATIENCE_SECONDS)))
    for blocked in result["blocked"]:
        print(printable(f"The policy blocked {blocked}"), file=sys.stderr)
    workspace = key.partition(":")[2]
    print(
        printable(
            f"Agents in the workspace {workspace} get this sign-in with browser_create profile={options.profile}."
        )
    )
    return 0

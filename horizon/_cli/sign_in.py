"""`horizon sign-in`: signs a profile in, by a copy from the person's own browser or in an ordinary window."""

from __future__ import annotations

import argparse
import asyncio
import sys

from horizon._cli.terminal import printable
from horizon._guard.urls import checked_url
from horizon._json import Json
from horizon._wire import launch
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid, unless_refused
from horizon.backends.contract import BackendError
from horizon.backends.own_browser import data_folders
from horizon.client import AsyncClient

_PATIENCE_SECONDS = 3600


def _ask(method: str, asked: Json, meanwhile: str) -> Json:
    home = Home.find()
    asyncio.run(launch.ensure_running(home))
    print(printable(meanwhile), file=sys.stderr, flush=True)
    return unless_refused(asyncio.run(launch.control(home, method, asked, _PATIENCE_SECONDS)))


def _in_a_window(address: str, where: Json) -> None:
    url = checked_url(address)
    if not launch.has_display():
        raise Refusal("no_window", "There is no display to open a browser on. Use a terminal on your desktop.")
    closing = "quit the browser" if sys.platform == "darwin" else "close the browser's window"
    result = _ask("horizon.sign_in", {**where, "url": url, "display": launch.desktop()}, f"Sign in, then {closing}.")
    for blocked in result["blocked"]:
        print(printable(f"The policy blocked {blocked}"), file=sys.stderr)


def _by_copy(source: str, sites: list[str], where: Json) -> bool:
    """Returns whether there was something for every site."""
    try:
        # Here, since the app may have another environment and another current folder.
        browser = data_folders.find(source)
    except BackendError as error:
        raise invalid(str(error)) from None
    asked = {**where, "from": [browser.title, str(browser.folder), browser.asks], "sites": sites}
    result = _ask("horizon.copy_sign_in", asked, browser.meanwhile)
    lines = [f"  {site}: {what or 'nothing was found'}" for site, what in result["sites"]]
    for line in (f"Copied from {browser.title} ({browser.folder}):", *lines, *result["remarks"]):
        print(printable(line))
    return all(what for _, what in result["sites"])


def run(options: argparse.Namespace) -> int:
    sites = [*filter(None, [options.url]), *options.sites]
    if options.source is None and (options.sites or options.url is None):
        options.parser.error("give --from BROWSER and --site HOST, or a URL to sign in at")
    if not sites:
        options.parser.error("name each site to copy, with --site HOST")
    try:
        key = AsyncClient(options.workspace, project=options.project)._key
    except ValueError as error:
        options.parser.error(str(error))
    where = {"key": key, "profile": options.profile, "backend": options.backend, "keyring": options.keyring}
    whole = True
    if options.source is None:
        _in_a_window(options.url, where)
    else:
        whole = _by_copy(options.source, sites, where)
    arguments = f"profile={options.profile}" + (f" backend={options.backend}" if options.backend else "")
    print(
        printable(f"Agents in the workspace {key.partition(':')[2]} use this profile with browser_create {arguments}.")
    )
    return 0 if whole else 1

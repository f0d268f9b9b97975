"""Copies the sign-in of the sites that the person names, from their own browser into a profile or a panel."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple

from horizon._browsing.contexts import SharedContext, with_the_person
from horizon._conditions import storage
from horizon._conditions.state_file import Item, SavedCookie, SiteStorage, StorageState
from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._core.signing_in import WantedProfile, as_refusal
from horizon._core.workspace import Workspace
from horizon._guard.urls import UrlRefused, check_url, checked_url
from horizon._history.record import StepRecord
from horizon._page.connection import Interrupted
from horizon._wire.results import Refusal, invalid
from horizon.backends.origins import normal_host, parsed
from horizon.backends.own_browser.data_folders import OwnBrowser
from horizon.backends.own_browser.sites import Site, host_of, public_suffixes

_MOST_SITES = 50
_MOST_LEFT_OUT = 10
_WRITE_SECONDS = 120
# A comma in a pasted address's path or query must not begin another site.
_PATH = re.compile(r"(?<![:/])[/?#]\S*")
_SEPARATOR = re.compile(r"[\s,]+")
_CAUTION = (
    "Horizon cannot tell whether this signs you in, so open the site to check. "
    "A session that is bound to your device, or kept in IndexedDB, may not come along."
)


class CopyReport(NamedTuple):
    sites: list[tuple[str, str]]
    """Each named site, and what was copied of it, which is empty for nothing."""
    remarks: list[str]


def sites_named(given: Sequence[str], workspace: Workspace) -> list[Site]:
    """Each is a host or a pasted address. Raises Refusal."""
    sites = []
    for text in filter(None, _SEPARATOR.split(_PATH.sub("", " ".join(given)))):
        try:
            url = parsed(checked_url(text.removeprefix("*").removeprefix(".")))
        except UrlRefused:
            url = None
        if url is None or not (host := normal_host(url.hostname)):
            shown = "A name with an @" if "@" in text else text[:100]  # It may hold a password.
            raise invalid(f"{shown} is no site. Name a host, such as example.com.")
        try:
            check_url(url.origin, workspace.policy)
        except UrlRefused as refusal:
            if url.port or refusal.code != "port_not_allowed":  # With no port, it stands for the allowed ones too.
                raise Refusal(refusal.code, f"This workspace's policy keeps {url.host} out. {refusal}") from None
        sites.append(Site(host, int(url.port) if url.port else None, url.protocol.removesuffix(":")))
    if not 0 < len(sites) <= _MOST_SITES:
        raise invalid(f"Name at least one site, and at most {_MOST_SITES}.")
    return [*dict.fromkeys(sites)]


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def _copied_of(site: Site, state: StorageState) -> str:
    cookies = [cookie for one in state.cookies if site.has_cookie(cookie := one.cookie())]
    items = sum(len(one.localStorage) for one in state.origins if site.has_origin(one.origin))
    if not (cookies or items):
        return ""
    # These may sign in to the site's siblings too, which the person did not name.
    wider = [host for one in cookies if not site.has_host(host := host_of(one))]
    shared = f" ({len(wider)} shared by all of {min(wider, key=len)})" if wider else ""
    return f"{_counted(len(cookies), 'cookie')}{shared}, {_counted(items, 'item')} of local storage"


def _report(sites: list[Site], state: StorageState, left_out: list[str]) -> CopyReport:
    copied = [(str(site), _copied_of(site, state)) for site in sites]
    remarks = [f"Left out: {one}." for one in left_out[:_MOST_LEFT_OUT]]
    if beyond := left_out[_MOST_LEFT_OUT:]:
        remarks.append(f"Left out: {len(beyond)} more.")
    return CopyReport(copied, [*remarks, _CAUTION])


def _nothing_in(browser: OwnBrowser, sites: list[Site], left_out: list[str]) -> Refusal:
    cure = "Open the site there, signed in" + (", in the profile that you used last." if browser.asks else ".")
    others = "".join(f" Left out: {one}." for one in left_out[:_MOST_LEFT_OUT])
    named = " or ".join(map(str, sites))
    return invalid(f"Nothing of {named} was found in {browser.title} ({browser.folder}). {cure}{others}")


async def _read(workspace: Workspace, browser: OwnBrowser, sites: list[Site]) -> storage.StorageTransfer:
    from horizon.backends.own_browser import firefox_files, running_chromium  # Most runs have no use for them.

    await asyncio.to_thread(public_suffixes)
    data = await (running_chromium.read(browser, sites) if browser.asks else firefox_files.read(browser.folder, sites))
    taken = storage.StorageTransfer(left_out=data.left_out)
    taken.state.cookies = [*map(SavedCookie.of, data.cookies)]
    for origin, items in data.local_storage.items():
        if items and workspace.boundary.is_open(origin):
            stored = [Item(name=name, value=value) for name, value in items]
            taken.state.origins.append(SiteStorage(origin=origin, localStorage=stored))
        elif items:
            taken.left_out.append(f"the local storage of {origin}: the policy keeps it out")
    if not (taken.state.cookies or taken.state.origins):
        raise _nothing_in(browser, sites, taken.left_out)
    return taken


def _without_its_place(refused: str) -> str:
    """It begins with its place in a state file, such as `cookies.3`, and here there is no file."""
    kind = "the cookie" if refused.startswith("cookies.") else "the local storage of"
    return re.sub(r"^\S+ \( ?(.*?)\):", rf"{kind} \1:", refused)


async def _write(shared: SharedContext, sites: list[Site], taken: storage.StorageTransfer) -> CopyReport:
    """The report counts what the browser really holds afterwards."""
    if shared.is_lent:
        raise with_the_person()
    try:
        async with asyncio.timeout(_WRITE_SECONDS):
            kept = await storage.restore(shared.context, [], taken.state)
    except (TimeoutError, Interrupted):
        raise Refusal("browser_unavailable", "The browser did not take all of the sign-in. Try again.") from None
    for site in kept.state.origins:
        shared.visited[site.origin] = None
    return _report(sites, kept.state, [*taken.left_out, *map(_without_its_place, kept.left_out)])


def _details(browser: OwnBrowser, report: CopyReport) -> dict[str, object]:
    return {"browser": browser.title, "sites": [name for name, what in report.sites if what]}


async def into_profile(
    app: App, workspace: Workspace, browser: OwnBrowser, named: Sequence[str], wanted: WantedProfile
) -> CopyReport:
    """The profile may be new, or in use. Raises Refusal."""
    await app.reload_config()
    profile, backend = wanted.name, wanted.backend or app.config.browser.backend
    sites = sites_named(named, workspace)
    app.profile_folder(workspace, backend, profile)  # A bad name is refused before the person's browser asks them.
    with as_refusal():
        taken = await _read(workspace, browser, sites)
        folder = await app.ready_profile(workspace, backend, profile, wanted.keyring)
        program = app.config.browser.path_of(backend)
        shared = await app.contexts.acquire(app.engines[backend], program, folder, workspace.boundary)
        try:
            report = await _write(shared, sites, taken)
        finally:
            await asyncio.shield(app.tasks.spawn(app.contexts.release(shared), "close a profile"))
    details = {"profile": profile, **_details(browser, report)}
    app.history.finish(StepRecord(workspace.key, None, "person", "person", "copy_sign_in", details))
    return report


async def into_panel(app: App, panel: Panel, browser: OwnBrowser, named: Sequence[str]) -> CopyReport:
    """It lasts as long as the panel's own cookies do. Raises Refusal."""
    if not panel.capabilities.profiles:
        raise Refusal("unsupported_backend", "A sign-in is copied only into Chromium or Firefox on this computer.")
    await app.reload_config()
    workspace = app.workspaces[panel.workspace_key]
    sites = sites_named(named, workspace)
    with as_refusal():
        taken = await _read(workspace, browser, sites)
        if panel.closed:
            raise Refusal("panel_not_found", "The panel was closed. Nothing was copied.")
        report = await _write(panel.opened.shared, sites, taken)
    app.history.finish(panel.begin("person", "copy_sign_in", **_details(browser, report)))
    return report

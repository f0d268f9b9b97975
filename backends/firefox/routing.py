"""Hands each BiDi event to the tab that it is about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from horizon.backends.firefox.connection import Connection
from horizon.backends.firefox.console import event_of
from horizon.backends.firefox.navigation import Navigation
from horizon.backends.firefox.requests import RequestTracker
from horizon.backends.firefox.tab import FirefoxTab

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

E = TypeVar("E", bound="bidi.ContextEvent | bidi.RequestEvent")
N = TypeVar("N", "bidi.NavigationStarted", "bidi.NavigationInfo", "bidi.HistoryUpdated")


def route_events(connection: Connection, tabs: Mapping[str, FirefoxTab]) -> None:
    """`tabs` has each tab under its own id, and under those of its frames."""

    def to_tab(handler: Callable[[FirefoxTab, E], None]) -> Callable[[E], None]:
        def route(event: E) -> None:
            if tab := tabs.get(event["context"] or ""):
                handler(tab, event)

        return route

    def to_requests(handler: Callable[[RequestTracker, E], None]) -> Callable[[E], None]:
        return to_tab(lambda tab, event: handler(tab.requests, event))

    def to_top_frame(handler: Callable[[Navigation, N], None]) -> Callable[[N], None]:
        def route(event: N) -> None:
            tab = tabs.get(event["context"])
            if tab and tab.id == event["context"] and not tab.close_if_privileged(event.get("url") or ""):
                handler(tab.navigation, event)

        return route

    def on_log(entry: bidi.LogEntry) -> None:
        if tab := tabs.get(entry["source"].get("context") or ""):
            tab.report(event_of(entry))

    on = connection.on
    on("browsingContext.navigationStarted", to_top_frame(Navigation.on_started))
    on("browsingContext.navigationFailed", to_top_frame(Navigation.on_failed))
    on("browsingContext.navigationCommitted", to_top_frame(Navigation.on_committed))
    on("browsingContext.fragmentNavigated", to_top_frame(Navigation.on_moved))
    on("browsingContext.historyUpdated", to_top_frame(Navigation.on_moved))
    on("browsingContext.domContentLoaded", to_top_frame(Navigation.on_parsed))
    on("browsingContext.load", to_top_frame(Navigation.on_loaded))
    on("browsingContext.userPromptOpened", to_tab(FirefoxTab.on_dialog))
    on("browsingContext.userPromptClosed", to_tab(lambda tab, _: tab.dialog_closed()))
    on("browsingContext.downloadWillBegin", to_tab(FirefoxTab.on_download))
    on("log.entryAdded", on_log)
    on("network.beforeRequestSent", to_tab(FirefoxTab.on_request))
    on("network.responseStarted", to_requests(RequestTracker.on_response))
    on("network.responseCompleted", to_requests(RequestTracker.on_end))
    on("network.fetchError", to_tab(FirefoxTab.on_request_failed))
    on("network.authRequired", to_requests(RequestTracker.on_challenge))

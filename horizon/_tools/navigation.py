"""Tools that move a panel between pages and tabs."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Arguments, Counted, Needs, Short, Shown
from horizon._guard.urls import check_url
from horizon._history.captions import place_of, quoted
from horizon._history.record import FlowCall, StepRecord
from horizon._json import Json
from horizon._page.first_look import FIRST_LOOK_BYTES
from horizon._steps.action_reply import report_downloads, report_first_look
from horizon._steps.actions.navigation import load
from horizon._steps.call import Call
from horizon._steps.replay import Replaying
from horizon._tools import status
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, Tool, own_arguments
from horizon._wire.results import Refusal, invalid


class Source(OnPanel):
    url: Address[str | None] = Field(None, max_length=100_000)
    # Markup can hold any script.
    html: Annotated[Counted[str | None], Needs("allow_evaluate")] = Field(None, max_length=8_000_000)
    file_path: Shown[Short | None] = None

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        """An empty page, if nothing else is named."""
        return {"html"} if all(given.get(key) is None for key in ("url", "file_path", "ref")) else set()

    def address(self, call: Call) -> str | None:
        if self.given("html", "file_path") and not call.panel.capabilities.local_pages:
            raise Refusal("unsupported_backend", "This browser cannot reach pages that Horizon serves. Give a url.")
        if self.html is not None:
            return call.app.local_site.url_for_html(self.html)
        if self.file_path:
            file = call.files.file(self.file_path)
            return call.app.local_site.url_for_file(file, call.files.root_of(file))
        return None if self.url is None else check_url(self.url, call.policy)


async def go(call: Call, url: str, wait: str, timeout_millis: int) -> Json:
    downloads = call.panel.downloads.count
    went = await report_downloads(call, await load(call, url, wait, timeout_millis), downloads)
    if went["state"] != "download":
        return went
    call.panel.downloads.note_opened(call.page.top)
    return {**went, "hint": "That is a file, so the tab keeps its page. browser_read reads it by its download_id."}


class Navigate(Source):
    wait: Shown[Literal["dispatched", "commit", "dom_content_loaded", "load"]] = "commit"
    timeout_millis: Shown[Timeout] = 30_000
    max_bytes: Shown[MaxBytes] = FIRST_LOOK_BYTES

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.require_one("url", "html", "file_path")
        return self


def as_navigation(call: Call, given: Arguments) -> list[FlowCall]:
    """For any tool that may load a page."""
    source = given.model_dump(include={"url", "html", "file_path"}, exclude_none=True)
    return [FlowCall("navigate", source)] if source else []


_TAB_CAPTIONS = {"close": ("close_tab", ""), "new": ("navigate", "a new tab")}


def _place_opened(record: StepRecord) -> tuple[str, str]:
    return "navigate", quoted(record.title) or place_of(getattr(record.given, "url", None) or record.url)


@Tool(
    changes=True,
    revives=True,
    open_world=True,
    effect="navigates",
    caption=_place_opened,
    recorded=as_navigation,
    flow_action="navigate",
    replayed=lambda flow, arguments: {**arguments, "wait": "load", "timeout_millis": flow.timeout_millis},
    returns="`completed`; `state`: the wait reached, `timed_out`, `superseded`, `download`, `no_content` or `dialog`; "
    "`status`, `loading`, `redirected`; `page.committed_url`, `page.title`; "
    "a [first look](snapshots.md#the-first-look) in `page.snapshot`. Refusals: `navigation_failed`, "
    "`http_auth_required`, and [the policy's](security.md).",
)
async def browser_navigate(call: Call, given: Navigate) -> Json:
    """Load a url, html, or a project's file. Gives a first look."""
    went = await go(call, given.address(call) or "", given.wait, given.timeout_millis)
    if given.wait == "dispatched" or went["state"] not in (given.wait, "superseded"):
        return went
    return await report_first_look(call, went, given.max_bytes, given.timeout_millis)


class Tabs(OnPanel):
    operation: Shown[Literal["list", "new", "select", "close"]] = "list"
    tab_id: Shown[Short | None] = None
    url: Address[str | None] = Field(None, max_length=100_000)

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        if self.operation == "select" and not self.tab_id:
            raise ValueError("select needs tab_id")
        if self.url is not None and self.operation != "new":
            raise ValueError("only the operation new takes url")
        return self


def _by_position(call: Call, given: Tabs) -> list[FlowCall]:
    """A tab's id is another in each panel, so a flow counts the tabs from 1."""
    ids = [page.id for page in call.panel.tabs.all]
    position = {"tab": ids.index(given.tab_id) + 1} if given.tab_id in ids else {}
    return [] if given.operation == "list" else [FlowCall("tabs", own_arguments(given) | position)]


def _by_id(flow: Replaying, arguments: Json) -> Json:
    if "tab" not in arguments:
        return arguments
    rest = dict(arguments)
    position = rest.pop("tab")
    if not isinstance(position, int) or position < 1:
        raise ValueError("tab: give its place, from 1")
    if flow.tab_ids and position > len(flow.tab_ids):
        raise Refusal("target_not_found", f"The panel has no tab number {position}.")
    return {**rest, "tab_id": flow.tab_ids[position - 1] if flow.tab_ids else "t1"}


@Tool(
    changes=lambda given: given.operation != "list",
    needs="panel",
    destructive=True,
    open_world=True,
    effect="navigates",
    caption=lambda record: _TAB_CAPTIONS.get(record.details.get("operation", ""), ("tabs", "another tab")),
    recorded=_by_position,
    flow_action="tabs",
    replayed=_by_id,
    returns="The current `tab_id`, and `page.tabs`. Closing the last tab leaves a blank one.",
)
async def browser_tabs(call: Call, given: Tabs) -> Json:
    """A panel's tabs. A popup becomes the current tab until it closes."""
    panel = call.panel
    result: Json = {}
    named = next((page for page in panel.tabs.all if page.id == (given.tab_id or panel.page.id)), None)
    if given.operation == "new":
        url = None if given.url is None else check_url(given.url, call.policy)
        await panel.tabs.open()
        result = await go(call, url, "dom_content_loaded", 30_000) if url else {}
    elif given.operation != "list":
        if named is None:
            raise invalid("This panel has no such tab. See the operation `list`.")
        if given.operation == "select":
            panel.tabs.select(named)
        else:
            await panel.tabs.close_one(named)
    return {"tab_id": panel.page.id, **result, "page": {**result.get("page", {}), "tabs": status.tabs(panel)}}

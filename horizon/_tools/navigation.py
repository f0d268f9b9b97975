"""Tools that move a panel between pages and tabs."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Counted, Needs, Short, Shown
from horizon._guard.urls import UrlRefused, check_url
from horizon._json import Json
from horizon._page.navigation import navigate
from horizon._steps.action_reply import report_downloads
from horizon._steps.call import Call
from horizon._tools import status
from horizon._tools.declaration import OnPanel, Timeout, tool
from horizon._wire.results import Refusal, invalid


class Source(OnPanel):
    url: Address[str | None] = Field(None, max_length=100_000)
    # Markup can hold any script.
    html: Annotated[Counted[str | None], Needs("allow_evaluate")] = Field(None, max_length=8_000_000)
    file_path: Shown[Short | None] = None

    def address(self, call: Call) -> str | None:
        if self.given("html", "file_path") and not call.panel.capabilities.local_pages:
            raise Refusal("unsupported_backend", "This browser cannot reach pages that Horizon serves. Give a url.")
        if self.html is not None:
            return call.app.local_site.url_for_html(self.html)
        if self.file_path:
            file = call.files.file(self.file_path)
            return call.app.local_site.url_for_file(file, call.files.root_of(file))
        return None if self.url is None else check_url(self.url, call.policy)


def _explained(call: Call, failure: Refusal) -> Refusal:
    """The browser knows only that the egress proxy made no connection."""
    stopped, request = call.panel.obstacles.unreached, call.page.requests.document
    if failure.code != "navigation_failed" or failure.fields.get("reason") == "certificate":
        return failure
    if request and request.redirected:
        try:
            check_url(request.url, call.policy)
        except UrlRefused as refused:
            return refused
    if stopped and stopped.code:
        return UrlRefused(stopped.code)
    if stopped:
        failure.page["reason"] = stopped.reason
    return failure


async def go(call: Call, url: str, wait: str, timeout_millis: int) -> Json:
    downloads = call.panel.downloads.count
    call.panel.obstacles.before_loading()
    try:
        result = await navigate(call.page, url, wait, call.deadline.for_wait(timeout_millis))
    except Refusal as failure:
        raise _explained(call, failure) from None
    return await report_downloads(call, result, downloads)


class Navigate(Source):
    wait: Shown[Literal["dispatched", "commit", "dom_content_loaded", "load"]] = "commit"
    timeout_millis: Shown[Timeout] = 30_000

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.require_one("url", "html", "file_path")
        return self


@tool(
    changes=True,
    revives=True,
    open_world=True,
    returns="`completed`; `state`: the wait reached, `timed_out`, `superseded`, `download`, `no_content` or `dialog`; "
    "`status`, `loading`, `redirected`; `page.committed_url`, `page.title`. Refusals: `navigation_failed`, "
    "`http_auth_required`, and [the policy's](security.md).",
)
async def browser_navigate(call: Call, given: Navigate) -> Json:
    """Load a url, html, or a project's file with its assets."""
    return await go(call, given.address(call) or "", given.wait, given.timeout_millis)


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


@tool(
    changes=lambda given: given.operation != "list",
    needs="panel",
    destructive=True,
    open_world=True,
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

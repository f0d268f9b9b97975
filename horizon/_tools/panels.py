"""Tools that make, list, size and close panels."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Arguments, Counted, Short, Shown
from horizon._browsing.profiles import PROFILE_NAME
from horizon._guard.urls import check_url
from horizon._history.record import FlowCall
from horizon._json import Json, if_set, only
from horizon._page.first_look import FIRST_LOOK_BYTES
from horizon._remote.limits import still_allocating
from horizon._steps.action_reply import report_first_look
from horizon._steps.call import Call
from horizon._tools import status
from horizon._tools.declaration import MaxBytes, OnPanel, Side, Timeout, Tool
from horizon._tools.navigation import as_navigation, go
from horizon._wire.protocol import LONGEST_TIMEOUT_MILLIS
from horizon._wire.results import Refusal, with_page
from horizon.backends.contract import Size
from horizon.backends.tasks import in_time

_NAVIGATIONS = {"commit": "committed", "timed_out": "pending", "dialog": "pending", "no_content": "failed"}


class Create(Arguments):
    url: Address[str | None] = Field(None, max_length=100_000)
    backend: Shown[Literal["chromium", "firefox", "safari"] | None] = None
    target: Counted[Short | None] = Field(None, description="a configured remote browser")
    visible: Shown[bool] = True
    profile: Shown[str | None] = Field(None, pattern=PROFILE_NAME, description="keeps sign-ins")
    label: Shown[str] = Field("", max_length=100)
    allow_additional: Shown[bool] = Field(False, description="only for independent work")
    timeout_millis: Shown[Timeout] = 15_000
    max_bytes: Shown[MaxBytes] = FIRST_LOOK_BYTES

    @model_validator(mode="after")
    def _one_browser(self) -> Self:
        self.require_one("backend", "target", or_none=True)
        return self


async def _first_navigation(call: Call, url: str | None, timeout_millis: int) -> Json:
    result: Json = {"panel_id": call.panel.id, "navigation": "not_requested", **status.remote_facts(call.panel)}
    if url is None:
        return result
    try:
        went = await go(call, url, "commit", timeout_millis)
    except Refusal as refusal:
        error = {"code": refusal.code, "message": str(refusal), **refusal.fields}
        return {**result, "navigation": "failed", "navigation_error": error, "page": refusal.page}
    kept = only(went, "status", "downloads", "page")
    return {**result, "navigation": _NAVIGATIONS.get(went["state"], went["state"]), **kept}


@Tool(
    open_world=True,
    effect="navigates",
    recorded=as_navigation,
    returns="`panel_id`; `navigation`: `not_requested`, `committed`, `pending`, `failed` (with `navigation_error`), "
    "`superseded` or `download`; a [first look](snapshots.md#the-first-look) in `page.snapshot`. "
    "`panel_exists` names your usable panel unless `allow_additional`. "
    "With a `target`: `remote_target`, `remote_device`, and [refusals of its own](remote.md).",
)
async def browser_create(call: Call, given: Create) -> Json:
    """Open a browser panel, with a first look. Keep using it."""
    url = None if given.url is None else check_url(given.url, call.policy)
    async with call.workspace.creating(call.agent):
        for panel in call.workspace.panels.values():
            if panel.control.last_owner == call.agent and not panel.page.crashed and not given.allow_additional:
                message = (
                    f"You have panel {panel.id}: use browser_navigate. For independent work, pass allow_additional."
                )
                raise Refusal("panel_exists", message, panel_id=panel.id)
        opening = call.app.open_panel(
            call.workspace,
            backend=given.backend,
            target=given.target,
            owner=call.agent,
            label=given.label,
            visible=given.visible,
            profile=given.profile,
        )
        try:
            # A provider may keep a request in its queue for longer than a call can last.
            patience = call.deadline.for_wait(LONGEST_TIMEOUT_MILLIS) if given.target else None
            call.found_panel = await in_time(opening, patience)
        except TimeoutError:
            if given.target:
                raise still_allocating() from None
            raise
    result = await _first_navigation(call, url, given.timeout_millis)
    if result["navigation"] not in ("committed", "superseded"):
        return result
    return await report_first_look(call, result, given.max_bytes, given.timeout_millis)


class Duplicate(OnPanel):
    visible: Shown[bool] = True


@Tool(
    changes=True,
    needs="panel",
    capability="duplicate",
    open_world=True,
    effect="navigates",
    recorded=lambda call, _: [FlowCall("navigate", {"url": call.page.url})],
    returns="The new `panel_id`, and `navigation`.",
)
async def browser_duplicate(call: Call, given: Duplicate) -> Json:
    """A new panel at the same address, sharing its cookies and storage."""
    source = call.panel
    if source.page.crashed:
        raise source.page.refusal()
    call.found_panel = await call.app.open_panel(call.workspace, owner=call.agent, visible=given.visible, beside=source)
    source.record("system", "duplicated", to=call.panel.id)
    url = source.page.url
    return await _first_navigation(call, url if url.startswith("http") else None, 15_000)


@Tool(
    read_only=True,
    caption=False,
    returns="`panels`, each as `browser_panel` gives it; their addresses and tabs in `page.panels`.",
)
async def browser_list(call: Call, given: Arguments) -> Json:
    """List this workspace's panels."""
    panels = call.workspace.panels.values()
    listed = [{**status.status(panel), **status.notes_waiting(panel, call.agent)} for panel in panels]
    pages = [{"panel_id": panel.id, **status.page_facts(panel)} for panel in panels]
    return with_page({"workspace": call.workspace.name, "panels": listed}, if_set(panels=pages))


class Status(OnPanel):
    release: Shown[bool] = Field(False, description="give up your claim")


@Tool(
    queued=False,
    needs="panel",
    caption=False,
    returns="`panel_id`, `label`, `backend`, `visible`, `owner`, `user_active`, `handoff_pending`, `capabilities`, "
    "`network_capture`, `video_capture`, `viewport`; `page.url`, `page.title`, `page.tabs`, `page.dialog`.",
)
async def browser_panel(call: Call, given: Status) -> Json:
    """One panel's state."""
    panel = call.panel
    if given.release:
        panel.control.require_ownable(call.agent)
        panel.control.release(call.agent)
    return {**status.status(panel), "viewport": panel.tabs.viewport._asdict(), "page": status.page_facts(panel)}


class Visibility(OnPanel):
    visible: Shown[bool]


@Tool(changes=True, needs="panel", returns="`visible`.")
async def browser_visibility(call: Call, given: Visibility) -> Json:
    """Show or hide a panel. It keeps working."""
    call.panel.show(given.visible)
    return {"visible": given.visible}


class Resize(OnPanel):
    width: Shown[Side]
    height: Shown[Side]


@Tool(changes=True, effect="redraws", flow_action="resize", returns="The `width` and `height` applied.")
async def browser_resize(call: Call, given: Resize) -> Json:
    """Set the viewport, in CSS pixels."""
    await call.panel.resize(Size(given.width, given.height))
    return call.panel.tabs.viewport._asdict()


@Tool(changes=True, queued=False, needs="panel", despite_doubt=True, destructive=True, returns="`closed`.")
async def browser_close(call: Call, given: OnPanel) -> Json:
    """Close a panel. Its files stay."""
    await call.app.close_panel(call.panel)
    return {"closed": True}

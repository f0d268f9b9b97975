"""Tools that put a panel under an emulation, and mock its requests."""

from __future__ import annotations

import asyncio
import mimetypes
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from horizon._arguments import Counted, Items, Short, Shown, reject_stray
from horizon._conditions.emulation import Settings
from horizon._conditions.har_replay import HarReplay
from horizon._conditions.mocks import Mock
from horizon._history.captions import emulation_caption
from horizon._history.record import FlowCall
from horizon._json import Json, if_set, only
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, Tool, own_arguments
from horizon._wire.results import invalid
from horizon.backends.conditions import MockResponse
from horizon.backends.network import LARGEST_BODY, header

_NAMING = {"mock_id", "url_pattern", "har"}
_ANSWERING = ("status", "headers", "body", "file_path")


class Emulate(Settings, OnPanel):
    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        return {"device", "locale", "timezone", "user_agent"}


@Tool(
    changes=True,
    capability="test_conditions",
    caption=emulation_caption,
    flow_action="emulate",
    returns="All that is now in force, under the arguments' names, and the `viewport`. "
    "See [Test conditions](test-conditions.md).",
)
async def browser_emulate(call: Call, given: Emulate) -> Json:
    """Emulate a device or conditions."""
    await call.panel.emulating.change(given)
    return {**call.panel.emulating.in_force, "viewport": call.panel.tabs.viewport._asdict()}


def _header_line(given: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+:[\t -~]*", given, re.ASCII):
        raise ValueError("write a header as Name: value, on one line")
    return given


def _pattern(given: str) -> str:
    if re.search(r"\s|^\^|\\|\{.*,.*\}|\$$", given := given.strip()):
        raise ValueError("write a part of the address, with * for any text; it is no regular expression")
    return given


class MockArguments(OnPanel):
    operation: Shown[Literal["add", "list", "remove", "clear"]] = "add"
    url_pattern: Counted[Annotated[Short, AfterValidator(_pattern)] | None] = Field(None, description="* is a wildcard")
    method: Shown[Annotated[str, Field(pattern=r"^[A-Za-z]{1,20}$"), AfterValidator(str.upper)] | None] = None
    status: Shown[int | None] = Field(None, ge=200, le=599)
    headers: Counted[Items[Annotated[Short, AfterValidator(_header_line)]] | None] = Field(
        None, description="Name: value"
    )
    body: Counted[str | None] = Field(None, max_length=8_000_000)
    file_path: Shown[Short | None] = None
    delay_millis: Shown[Timeout | None] = None
    fail: Shown[bool] = False
    times: Shown[int | None] = Field(None, ge=1)
    mock_id: Shown[Short | None] = None
    har: Shown[Short | None] = Field(None, description="file to answer from")

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        answers_otherwise = given.get("file_path") or given.get("har") or given.get("fail") in (True, "true")
        return {"body"} if given.get("operation") in (None, "", "add") and not answers_otherwise else set()

    def settings(self) -> Json:
        return self.model_dump(exclude_defaults=True, exclude={"panel_id", "operation"})

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        takes = {"add": {*self.settings()} - {"mock_id"}, "remove": _NAMING}.get(self.operation, set())
        reject_stray(self.operation, self.settings().keys() - takes)
        if self.operation in ("add", "remove") and not self.given(*_NAMING):
            raise ValueError("add needs url_pattern or har" if self.operation == "add" else "remove needs mock_id")
        self.require_one("body", "file_path", or_none=True)
        ways = [self.given(*_ANSWERING), self.fail, self.har]
        if sum(map(bool, ways)) > 1:
            raise ValueError("a mock answers, fails or replays a har; give only one of these")
        return self


def _answer_of(given: MockArguments, file: Path | None) -> MockResponse:
    """Blocks."""
    seconds = (given.delay_millis or 0) / 1000
    if given.fail or (seconds and not given.given(*_ANSWERING)):
        return MockResponse(seconds=seconds, fails=given.fail)
    if file and file.stat().st_size > LARGEST_BODY:
        raise invalid(f"{file.name} is over 32 MiB.")
    body = file.read_bytes() if file else (given.body or "").encode(errors="replace")
    headers = [(name, value.strip()) for name, _, value in (line.partition(":") for line in given.headers or ())]
    if not header(headers, "content-type"):
        start = body.lstrip()[:1]
        guess = "application/json" if start in (b"{", b"[") else "text/html" if start == b"<" else "text/plain"
        kind = (file and mimetypes.guess_type(file)[0]) or guess
        headers.append(("Content-Type", f"{kind}; charset=utf-8" if kind.startswith("text/") else kind))
    return MockResponse(given.status or 200, headers, body, seconds)


async def _add(call: Call, given: MockArguments) -> Json:
    file = call.files.file(given.file_path) if given.file_path else None
    har = await asyncio.to_thread(HarReplay, call.saved_file(given.har), call.saved_file) if given.har else None
    await call.panel.change_mocks(mock := Mock(given.settings(), await asyncio.to_thread(_answer_of, given, file), har))
    counts = if_set(entries=har.usable, entries_left_out=har.unusable) if har else {}
    return {"mock_id": mock.id, **counts}


def _named(call: Call, given: MockArguments) -> list[Mock]:
    wanted = given.settings().items()
    return [one for one in call.panel.mocks.all if wanted <= {**one.given, "mock_id": one.id}.items()]


def _without_ids(call: Call, given: MockArguments) -> list[FlowCall]:
    """A mock's id differs from panel to panel, so a flow removes it by its pattern or file."""
    if given.operation != "remove":
        return [] if given.operation == "list" else [FlowCall("mock", own_arguments(given))]
    return [
        FlowCall("mock", {"operation": "remove", **{key: value for key, value in mock.given.items() if key in _NAMING}})
        for mock in _named(call, given)
    ]


@Tool(
    changes=lambda given: given.operation != "list",
    needs="panel",
    capability="test_conditions",
    policy_key="allow_mocks",
    caption=lambda _: ("use", "a mock"),
    recorded=_without_ids,
    flow_action="mock",
    returns="`add`: `mock_id`. Otherwise `mocks`, each with its `hits`. Any reply has `mocked`, the ids of the mocks "
    "that were hit since the last one. See [Test conditions](test-conditions.md#mocks).",
)
async def browser_mock(call: Call, given: MockArguments) -> Json:
    """Answer, delay or fail matching requests."""
    mocks = call.panel.mocks
    if given.operation == "add":
        return await _add(call, given)
    named = _named(call, given)
    if given.operation == "remove" and not named:
        raise invalid("This panel has no such mock. See the operation list.")
    if given.operation != "list":
        await call.panel.change_mocks(removed=named)
    shown = ("url_pattern", "har", "method", "status", "fail", "delay_millis", "times")
    return {"mocks": [{"mock_id": one.id, **only(one.given, *shown), "hits": one.hits} for one in mocks.all]}

"""The functions that a script calls. Each is a call of a tool through the gate, and raises Refusal if that fails."""

from __future__ import annotations

import asyncio
import csv
import io
import re
from collections.abc import Callable, Mapping
from typing import Any

from horizon._core.runs import Run
from horizon._guard.urls import check_url
from horizon._json import Json, if_set, only, without
from horizon._page.outcome import UNANSWERED
from horizon._page.reader import Reader, is_within_a_line
from horizon._steps.action_reply import report_page
from horizon._steps.call import Call
from horizon._steps.inner_calls import PERSON_SECONDS, call_until_answered
from horizon._steps.observing import look
from horizon._wire.compact_text import short_snapshot
from horizon._wire.results import Refusal, compact, invalid, short_bodies
from horizon.capture.truncation import shortened

_REF = re.compile(r"e\d+")
_PART_BYTES = 1_000_000
_STEP_BYTES = 4_000
_LOOK_SECONDS = 2
_LONGEST_NOT_FOUND = 60
# What a reply has of the page as a whole. A run's own reply has that once, at its end.
_OF_THE_PAGE = ("origin", "diff", "snapshot", "repeated", "url", "title")
_REJECTED = "The page refused it."
_NO_EFFECT = "The step had no effect."
_IN_DOUBT = (
    "Nothing shows that the flow's last submission succeeded. Look before you repeat it. Give it an expect.text."
)

NAMES = (
    "goto", "back", "wait", "dialog", "click", "fill", "select", "check", "hover", "press", "act", "snapshot", "find",
    "changes", "read", "table", "flow", "call", "load", "save", "sleep",
)  # fmt: skip


def _refusal(code: str, message: str, reply: Json) -> Refusal:
    fields = only(reply, "panel_id", "step", "status", "note", "settled")
    return Refusal(code, message, without(reply.get("page", {}), *_OF_THE_PAGE), **fields)


def _target(target: object) -> Json:
    return {} if target is None else {"ref" if _REF.fullmatch(str(target)) else "name": target}


def _scope(part: str | None) -> Json:
    return {} if part is None else {"ref" if _REF.fullmatch(str(part)) else "within": part}


class Functions:
    def __init__(
        self, call: Call, run: Run, tools: Mapping[str, bool], opening: Json, on_panel: Callable[[], None]
    ) -> None:
        """`tools` says of each whether it takes a panel. `opening` has the arguments for a panel that `goto` opens."""
        self._call, self._run, self._tools, self._opening, self._on_panel = call, run, tools, opening, on_panel
        self._acting: Reader
        self._reading: Reader

    async def begin(self) -> None:
        """Once it has a panel. The agent's own reader keeps its baseline for `changes`."""
        call = self._call
        self._on_panel()
        self._acting, self._reading = call.reader.aside(tells_owner=False), call.reader.aside(tells_owner=True)
        if now := await look(call, _LOOK_SECONDS):
            call.reader.assume_seen(call.page, now)
            self._acting.assume_seen(call.page, now)

    def _require_panel(self) -> None:
        if self._call.found_panel is None:
            raise invalid("The script has no panel. Give panel_id, or begin with goto(url).")

    def _note_unanswerable(self, reply: Json) -> None:
        self._run.waits_for = _refusal(**reply["error"], reply=reply)
        self._run.news.set()

    async def _ask(self, tool: str, arguments: Json, *, acts: bool = False) -> tuple[Json, Call]:
        self._require_panel()
        call, reader = self._call, self._acting if acts else self._reading
        if "panel_id" in arguments:
            raise invalid("A script works on its own panel, and takes no panel_id.")
        reader.tab_id = call.reader.tab_id
        try:
            reply, inner = await call_until_answered(call, tool, arguments, reader, self._note_unanswerable)
        finally:
            self._run.waits_for = None
        call.reader.tab_id = reader.tab_id
        if "error" in reply:
            raise _refusal(**reply["error"], reply=reply)
        return reply, inner

    def _judge(self, reply: Json, inner: Call) -> None:
        """By the rules by which `steps` go on or stop."""
        for record in inner.record.steps:
            step, outcome = record.given, record.judged
            assert outcome
            if outcome.rejected and not getattr(step, "allow_errors", False):
                raise _refusal("rejected", outcome.fields.get("hint", _REJECTED), reply)
            # The next step is refused unless it answers the dialog.
            is_asked = inner.page.dialog and not getattr(step, "expect", None)
            is_allowed_error = outcome.rejected and not outcome.is_unexpected
            if not (outcome.verified or outcome.harmless or is_allowed_error or is_asked):
                raise _refusal("not_verified", outcome.fields.get("hint", _NO_EFFECT), reply)
            if outcome.is_unanswered and not getattr(step, "allow_errors", False):
                raise _refusal("not_verified", UNANSWERED, reply)
            self._run.steps_verified += outcome.verified and not (outcome.rejected or outcome.is_unanswered)

    async def act(self, **step: Any) -> Json:
        try:
            reply, inner = await self._ask(
                "browser_act",
                {"max_bytes": min(_STEP_BYTES, self._call.policy.max_observation_bytes), **step},
                acts=True,
            )
            rows = self._run.matched_rows
            rows.extend(one for one in reply.get("page", {}).get("matched_rows", ()) if one not in rows)
            self._judge(reply, inner)
        except Refusal:
            self._run.steps_failed += 1
            raise
        finally:
            self._call.app.changed()
        return only(reply, "verified", "rejected", "evidence", "settled", "downloads", "at_end") | without(
            reply.get("page", {}), *_OF_THE_PAGE
        )

    async def goto(self, url: str, **arguments: Any) -> Json:
        call = self._call
        if call.found_panel is None:
            check_url(str(url), call.policy)
            reply, inner = await call.within("browser_create", {**self._opening, **if_set(label=self._run.title)}, None)
            if "error" in reply:
                raise _refusal(**reply["error"], reply=reply)
            call.found_panel = inner.panel
            await self.begin()
        try:
            reply, _ = await self._ask(
                "browser_navigate",
                {"url": url, "wait": "dom_content_loaded", **without(arguments, "allow_errors")},
                acts=True,
            )
            if not (reply["completed"] or call.page.dialog):
                raise _refusal(
                    "not_verified", f"The navigation did not end in that page: its state is {reply['state']}.", reply
                )
            if (is_error := reply.get("status", 0) >= 400) and not arguments.get("allow_errors"):
                raise _refusal("rejected", f"The server answered with status {reply['status']}.", reply)
        except Refusal:
            self._run.steps_failed += 1
            raise
        self._run.steps_verified += reply["completed"] and not is_error
        return only(reply, "status", "downloads")

    async def back(self, **keys: Any) -> Json:
        return await self.act(action="back", **keys)

    async def wait(self, text: str, gone: bool = False, **keys: Any) -> None:
        if gone:
            await self._ask("browser_wait", {"text": text, "state": "hidden", **keys})
        else:
            await self._ask("browser_act", {"action": "wait", "text": text, **keys}, acts=True)

    async def dialog(self, accept: bool, text: str | None = None, **keys: Any) -> Json:
        return await self.act(action="dialog", accept=accept, text=text, **keys)

    async def click(self, target: object = None, **keys: Any) -> Json:
        return await self.act(action="click", **_target(target), **keys)

    async def fill(self, target: object = None, value: object = None, **keys: Any) -> Json:
        return await self.act(action="fill", value=value, **_target(target), **keys)

    async def select(self, target: object = None, option: object = None, **keys: Any) -> Json:
        choice = {} if option is None else {"values" if isinstance(option, list) else "value": option}
        return await self.act(action="select", **choice, **_target(target), **keys)

    async def check(self, target: object = None, checked: bool = True, **keys: Any) -> Json:
        if target is None and not keys.keys() & {"ref", "name", "role", "selector", "x"}:
            keys["role"] = "checkbox"
        return await self.act(action="check", checked=checked, **_target(target), **keys)

    async def hover(self, target: object = None, **keys: Any) -> Json:
        return await self.act(action="hover", **_target(target), **keys)

    async def press(self, key: str, target: object = None, **keys: Any) -> Json:
        return await self.act(action="press", key=key, **_target(target), **keys)

    @property
    def _part_size(self) -> Json:
        return {"max_bytes": min(_PART_BYTES, self._call.policy.max_observation_bytes)}

    async def _with_the_rest(self, tool: str, key: str, reply: Json) -> str:
        parts = [reply["page"][key]]
        while cursor := reply.get("cursor"):
            reply, _ = await self._ask(tool, {**self._part_size, "cursor": cursor})
            parts += ["" if is_within_a_line(cursor) else "\n", reply["page"][key]]
        return "".join(parts)

    async def _whole(self, tool: str, key: str, arguments: Json) -> str:
        """All the parts of a reply, unless the script bounds it."""
        reply, _ = await self._ask(tool, self._part_size | arguments)
        if "max_bytes" in arguments:
            return str(reply["page"][key] + "\n…" * ("cursor" in reply))
        return await self._with_the_rest(tool, key, reply)

    async def table(self, target: object = None, **arguments: Any) -> list[dict[str, str]]:
        """With `to` the rows go to that file, and none come back."""
        where = {} if target is None else {"ref" if _REF.fullmatch(str(target)) else "selector": target}
        reply, _ = await self._ask("browser_table", self._part_size | where | arguments)
        if not (reply["complete"] or (reply["reason"] in ("max_rows", "incomplete") and "max_rows" in arguments)):
            facts = without(reply["page"], "text", *_OF_THE_PAGE)
            raise Refusal(reply["reason"], f"Only {reply['rows']} rows were read. {reply['hint']}", facts)
        if reply["complete"] and "hint" in reply:
            self._run.table_hint = reply["hint"]
        if "path" in reply:
            return []
        text = await self._with_the_rest("browser_table", "text", reply)
        return await asyncio.to_thread(lambda: [*csv.DictReader(io.StringIO(text, newline=""))])

    async def snapshot(self, within: str | None = None, **arguments: Any) -> str:
        return short_snapshot(
            await self._whole("browser_snapshot", "snapshot", {**_scope(within), **arguments, "full": True}), ()
        )

    async def find(self, text: str, **arguments: Any) -> str:
        if not (found := await self.snapshot(find=text, **arguments)):
            self._run.not_found.append(shortened(text, _LONGEST_NOT_FOUND))
        return found

    async def read(self, within: str | None = None, **arguments: Any) -> str:
        return await self._whole(
            "browser_read", "links" if arguments.get("format") == "links" else "text", {**_scope(within), **arguments}
        )

    async def changes(self) -> str:
        self._require_panel()
        call = self._call
        # The panel's own checks and its audit hold for a look too.
        await self._ask("browser_snapshot", {"max_bytes": 500})
        seen = await report_page(call, {}, call.page, _PART_BYTES)
        call.reader.assume_seen(call.page)
        page = seen.get("page", {})
        facts = [f"{key}: {compact(page[key])}" for key in ("announced", "dialog") if key in page]
        body = short_bodies(only(page, "diff", "snapshot")).values()
        return call.redact("\n".join([*facts, *body]))

    async def flow(self, path: str, /, **parameters: Any) -> Json:
        pairs = [f"{name}={value if isinstance(value, str) else compact(value)}" for name, value in parameters.items()]
        return dict((await self.call("flow", operation="run", path=path, parameters=pairs))["page"].get("outputs", {}))

    async def call(self, tool: str, /, **arguments: Any) -> Json:
        name = f"browser_{str(tool).removeprefix('browser_')}"
        if name == "browser_act":
            return await self.act(**arguments)
        if name not in self._tools:
            raise invalid(f"call takes one of {', '.join(one.removeprefix('browser_') for one in self._tools)}.")
        if self._tools[name]:
            reply, _ = await self._ask(name, arguments)
        else:
            reply, _ = await self._call.within(name, arguments, None)
        if "error" in reply:
            raise _refusal(**reply["error"], reply=reply)
        if reply.get("rejected") or reply.get("state") == "diverged":
            self._run.steps_failed += 1
            raise _refusal(reply.get("reason", "rejected"), reply.get("hint", _REJECTED), reply)
        if reply.get("state") == "passed" and reply.get("in_doubt"):
            self._run.steps_failed += 1
            raise _refusal("unproven", _IN_DOUBT, {**reply, "step": reply["unproven"][-1]})
        if reply.get("state") == "declined":
            raise _refusal("handoff_declined", "The person did not do it.", reply)
        self._run.steps_verified += reply.get("steps_run", 0) - len(reply.get("unproven", ()))
        return {"page": {}, **without(reply, "image")}

    def _audit_file(self, action: str, path: object) -> None:
        if panel := self._call.found_panel:
            panel.record("system", action, path=str(path))

    async def load(self, path: str) -> object:
        data = await asyncio.to_thread(self._call.project_files.load, str(path))
        self._audit_file("script_load", path)
        return data

    async def save(self, path: str, data: object, overwrite: bool = False) -> str:
        saved = await asyncio.to_thread(self._call.project_files.save, str(path), data, overwrite is True)
        self._audit_file("script_save", path)
        return saved

    async def sleep(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds <= PERSON_SECONDS):
            raise invalid(f"sleep takes 0 to {PERSON_SECONDS} seconds. wait(text) is quicker and surer.")
        await asyncio.sleep(seconds)

"""Replays a flow. Each step is a call of its own through the gate, and passes once its effect has recurred."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from urllib.parse import urljoin, urlsplit

from horizon._flows import patterns
from horizon._flows.model import Flow, FlowStep, Target, call_of
from horizon._flows.targets import choose, stems_of
from horizon._guard.commitments import Control, commitment_of
from horizon._guard.urls import checked_url
from horizon._json import Json
from horizon._page import places, search
from horizon._page.frames import Element
from horizon._page.lines import make_line
from horizon._page.reader import Reader
from horizon._steps.call import Call
from horizon._steps.looking import PACE_SECONDS, look, until
from horizon._steps.proving import Diverged, Proving, Sent
from horizon._wire.results import Refusal
from horizon.backends.contract import Box

# A page that is still being drawn may have a look-alike, or not yet the control itself.
_DOUBT_SECONDS = 0.6
_PERSON_SECONDS = 600
_LISTED = 5
_PASSING = ("element_", "stale_reference", "no_such_element", "user_active", "page_unresponsive")


def base_for(flow: Flow, given: str | None) -> str:
    """An origin alone replaces only the origin."""
    if not given:
        return flow.base_url
    url = checked_url(given)
    if (path := urlsplit(url).path) in ("", "/"):
        return urljoin(url, urlsplit(flow.base_url).path or "/")
    return urljoin(url, "./") if path.endswith("/") or "." in path.rpartition("/")[2] else f"{url}/"


class Replay:
    def __init__(self, call: Call, flow: Flow, values: Mapping[str, str], base_url: str) -> None:
        self.healed: list[Json] = []
        """Of the steps that passed."""
        self.unproven: list[int] = []
        """The steps that passed, though what they expect cannot tell their success from a refusal."""
        self._known_tabs = {call.page.id}
        """Those that the flow has led to. Any other has opened by itself."""
        self._call, self._flow, self._values, self._base_url = call, flow, values, base_url
        # The agent's own baseline stays, for the one diff at the end.
        self._reader = Reader(call.panel.tabs.refs, iter(range(1, 2**62)))
        self._give_up = 0.0
        self._healing: list[Json] = []

    def _line_of(self, element: Element, found: Json, reader: Reader) -> tuple[str, str]:
        ref = reader.refs.issue(element.frame, element.document, element.id, found["role"], found["name"])
        reader.saw([line := make_line(0, found["role"], found["name"], ref)])
        return ref, " ".join([line.text, *(f"in {', '.join(found['row'][:3])}" for _ in found["row"][:1])])

    def _commits(self, *names: str) -> bool:
        return commitment_of(Control(names), self._call.policy) is not None

    async def _find(self, target: Target, side: str = "") -> tuple[Element, str]:
        found: list[tuple[Element, Json]] = []
        doubted_at, is_ambiguous = 0.0, False

        async def find() -> tuple[Element, str] | bool | None:
            nonlocal found, doubted_at, is_ambiguous
            page = self._call.page
            if page.dialog:
                raise Diverged("dialog_open", "A dialog is open that the flow does not answer.", page.dialog_facts())
            if page.load.navigating:
                return None
            text = "" if target.role in ("button", "link", "textbox") else patterns.literal(target.name) or ""
            found = await places.candidates(page, stems_of(target), text, target.test_id, target.css)
            index, healed, is_ambiguous = choose(target, [facts for _, facts in found])
            if index is not None and healed and self._commits(target.name, found[index][1]["name"]):
                index = None
            if (index is not None and healed) or is_ambiguous:
                doubted_at = doubted_at if doubted_at and page.load.is_parsed else time.monotonic()
                if time.monotonic() < min(doubted_at + _DOUBT_SECONDS, self._give_up):
                    return None
                if is_ambiguous:
                    return False
            if index is None:
                doubted_at = 0
                return None
            element, facts = found[index]
            if healed:
                self._healing.append({"side": side, "was": target.name, "now": facts["name"]})
            return element, self._line_of(element, facts, self._reader)[0]

        if isinstance(result := await until(self._call, find, self._give_up), tuple):
            return result
        # The likeliest first; with none of that name, any of its role.
        found.sort(key=lambda one: not patterns.matches(target.name, one[1]["name"]))
        listed = [self._line_of(*one, self._call.reader)[1] for one in found[:_LISTED]]
        if not listed and (seen := await look(self._call)):
            self._call.reader.saw(
                lines := [line for line in seen.lines if line.ref and line.role == target.role][:_LISTED]
            )
            listed = [line.text.strip() for line in lines]
        facts = {
            "expected": Target.model_validate(
                target.model_dump(include={*Target.model_fields} - {"near", "css"})
            ).model_dump(exclude_defaults=True),
            "candidates": listed,
        }
        if is_ambiguous:
            raise Diverged("target_ambiguous", "Several elements fit the step's target. No input was sent.", facts)
        raise Diverged("target_not_found", "Nothing fits the step's target. No input was sent.", facts)

    async def _targets(self, step: FlowStep) -> Json:
        found: Json = {}
        if step.is_given:
            element, found["ref"] = await self._find(step)
            if step.at:
                box = await search.in_viewport(element.frame, Box(*await element.script.present()))
                found = {"x": box.x + step.at[0], "y": box.y + step.at[1]}
        if isinstance(step.to, Target):
            found["to_ref"] = (await self._find(step.to, "to"))[1]
        if place := step.arguments.get("tab"):
            if place > len(self._call.panel.tabs.all):
                raise Diverged("target_not_found", f"The panel has no tab number {place}.")
            found["tab_id"] = self._call.panel.tabs.all[place - 1].id
        return found

    async def _send(self, tool: str, arguments: Json) -> tuple[Json, Call]:
        """The reply, and the call that gave it. It waits for the person where they are asked."""
        give_up = time.monotonic() + _PERSON_SECONDS
        while True:
            reply, inner = await self._call.within(tool, {"panel_id": self._call.panel.id, **arguments}, self._reader)
            is_asking = reply.get("state") == "pending" or reply.get("error", {}).get("code") == "approval_required"
            can_answer = self._call.app.has_window or self._call.app.approver
            if not (is_asking and can_answer and time.monotonic() < give_up):
                return reply, inner
            arguments = arguments if tool == "browser_dialog" else {"resume_request_id": reply["request_id"]}

    async def _act(self, step: FlowStep, seconds: float) -> Sent:
        """It tries again only while no input has been sent."""
        downloads = self._call.panel.downloads.count
        while True:
            self._healing = []
            tool, arguments = call_of(step, **await self._targets(step))
            if "url" in arguments:
                url = arguments["url"]
                arguments = {**arguments, "url": urljoin(self._base_url, url) if url.startswith((".", "/")) else url}
            if tool in ("browser_act", "browser_navigate"):
                extra = {"max_bytes": 4_000} if tool == "browser_act" else {"wait": "load"}
                arguments = {**arguments, **extra, "timeout_millis": round(max(seconds, 2) * 1000)}
            before = self._call.page.seen if self._call.page.dialog else await look(self._call)
            if self._call.page.id in self._known_tabs:
                self._reader.tab_id = self._call.page.id
            reply, inner = await self._send(tool, arguments)
            if reply.get("state") in ("pending", "declined"):
                raise Diverged(
                    "handoff_pending" if reply["state"] == "pending" else "handoff_declined",
                    "The person did not do it.",
                )
            if not (error := reply.get("error")):
                record = inner.record.parts[-1] if tool == "browser_act" and inner.record.parts else inner.record
                seen = self._call.page.seen if "observation_id" in reply else None
                return Sent(before, downloads, record.judged, record.requests, reply.get("status", 0), seen)
            if inner.input_sent or not error["code"].startswith(_PASSING) or time.monotonic() > self._give_up:
                facts = {key: value for key, value in reply.get("page", {}).items() if key not in ("diff", "snapshot")}
                raise Diverged(error["code"], error["message"], facts)
            await asyncio.sleep(PACE_SECONDS)

    async def take(self, number: int) -> None:
        """Counted from 1. Raises Diverged."""
        written, following = self._flow.step[number - 1], self._flow.step[number : number + 1]
        seconds, defaults = (written.timeout_millis or self._flow.timeout_millis) / 1000, self._flow.parameters
        changed = [self._values[name] for name, default in defaults.items() if self._values[name] != default]
        self._give_up = time.monotonic() + seconds
        try:
            step = written.filled(self._values, defaults)
            sent = Sent() if step.action == "expect" else await self._act(step, seconds)
            is_checked_next = any(one.action == "expect" for one in following)
            proving = Proving(self._call, step, sent, self._base_url, changed, self._flow.version == 1, is_checked_next)
            await proving.run(time.monotonic() + seconds)
        except Refusal as refusal:
            code = "panel_not_found" if self._call.panel.closed else refusal.code
            raise Diverged(code, str(refusal), refusal.page) from None
        self._known_tabs |= {self._reader.tab_id, *[self._call.page.id] * step.expect.popup}
        self.unproven += [number] * (not proving.is_proven)
        self.healed += [{"step": number, **one} for one in self._healing]
        self._healing = []

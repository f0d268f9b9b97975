"""Replays a flow. Each step is a call of its own through the gate, and passes once its effect has recurred."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from horizon._flows import patterns
from horizon._flows.effects import Change, Fact, facts_of, unmet
from horizon._flows.making import path_of
from horizon._flows.model import Expectation, Flow, FlowStep, Target, call_of
from horizon._flows.targets import choose, stems_of
from horizon._guard.commitments import Control, commitment_of
from horizon._guard.urls import checked_url
from horizon._page import places, search
from horizon._page.frames import Element
from horizon._page.lines import make_line
from horizon._page.loading import is_parsed
from horizon._page.page import Interrupted
from horizon._page.reader import Reader
from horizon._page.snapshot import Observation, observe
from horizon._steps.call import Call
from horizon._wire.results import Json, Refusal
from horizon.backends.contract import BackendError, Box

T = TypeVar("T")
_LOOK_MILLIS = 100
# A page that is still being drawn may have a look-alike, or not yet the control itself.
_DOUBT_SECONDS = 0.6
_PERSON_SECONDS = 600
_LISTED = 5
_PASSING = ("element_", "stale_reference", "no_such_element", "user_active", "page_unresponsive")
_UNANSWERED = (BackendError, Interrupted, TimeoutError)


class Diverged(Exception):
    def __init__(self, reason: str, message: str, page: Json | None = None) -> None:
        super().__init__(message)
        self.reason, self.page = reason, page or {}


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
        self._call, self._flow, self._values, self._base_url = call, flow, values, base_url
        # The agent's own baseline stays, for the one diff at the end.
        self._reader = Reader(call.panel.tabs.refs, iter(range(1, 2**62)))
        self._give_up = 0.0
        self._healing: list[Json] = []

    async def _until(self, look: Callable[[], Awaitable[T | None]]) -> T | None:
        """Looks at least once, and again whenever the page has changed."""
        while True:
            page = self._call.page
            if page.crashed or self._call.panel.closed:
                raise Diverged("panel_crashed" if page.crashed else "panel_not_found", "The page is gone.")
            with contextlib.suppress(*_UNANSWERED):
                if (found := await look()) is not None:
                    return found
            if time.monotonic() > self._give_up:
                return None
            try:
                await page.top.script.changed(millis=_LOOK_MILLIS)
            except _UNANSWERED:
                await asyncio.sleep(_LOOK_MILLIS / 1000)

    def _line_of(self, element: Element, found: Json, reader: Reader) -> tuple[str, str]:
        ref = reader.refs.issue(element.frame, element.document, element.id, found["role"], found["name"])
        reader.saw([line := make_line(0, found["role"], found["name"], ref)])
        return ref, " ".join([line.text, *(f"in {', '.join(found['row'][:3])}" for _ in found["row"][:1])])

    def _commits(self, *names: str) -> bool:
        return commitment_of(Control(names), self._call.policy) is not None

    async def _find(self, target: Target, side: str = "") -> tuple[Element, str]:
        found: list[tuple[Element, Json]] = []
        doubted_at, is_ambiguous = 0.0, False

        async def look() -> tuple[Element, str] | bool | None:
            nonlocal found, doubted_at, is_ambiguous
            page = self._call.page
            if page.dialog:
                raise Diverged("dialog_open", "A dialog is open that the flow does not answer.", page.dialog_facts())
            if page.navigating:
                return None
            text = "" if target.role in ("button", "link", "textbox") else patterns.literal(target.name) or ""
            found = await places.candidates(page, stems_of(target), text, target.test_id, target.css)
            index, healed, is_ambiguous = choose(target, [facts for _, facts in found])
            if index is not None and healed and self._commits(target.name, found[index][1]["name"]):
                index = None
            if (index is not None and healed) or is_ambiguous:
                doubted_at = doubted_at if doubted_at and is_parsed(page) else time.monotonic()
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

        if isinstance(result := await self._until(look), tuple):
            return result
        # The likeliest first; with none of that name, any of its role.
        found.sort(key=lambda one: not patterns.matches(target.name, one[1]["name"]))
        listed = [self._line_of(*one, self._call.reader)[1] for one in found[:_LISTED]]
        if not listed and (seen := await self._look()):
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

    async def _look(self) -> Observation | None:
        with contextlib.suppress(*_UNANSWERED):
            if not (self._call.page.navigating or self._call.page.blocked):
                return await observe(self._call.page, self._reader.refs, self._call.redact)
        return None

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

    async def _send(self, tool: str, arguments: Json) -> tuple[Json, bool]:
        """The reply, and whether any input was sent. It waits for the person where they are asked."""
        give_up = time.monotonic() + _PERSON_SECONDS
        while True:
            reply, inner = await self._call.within(tool, {"panel_id": self._call.panel.id, **arguments}, self._reader)
            is_asking = reply.get("state") == "pending" or reply.get("error", {}).get("code") == "approval_required"
            can_answer = self._call.app.has_window or self._call.app.approver
            if not (is_asking and can_answer and time.monotonic() < give_up):
                return reply, inner.input_sent
            arguments = arguments if tool == "browser_dialog" else {"resume_request_id": reply["request_id"]}

    async def _act(self, step: FlowStep, seconds: float) -> tuple[Json, Observation | None]:
        """With the page as it was just before. It tries again only while no input has been sent."""
        while True:
            self._healing = []
            tool, arguments = call_of(step, **await self._targets(step))
            if "url" in arguments:
                url = arguments["url"]
                arguments = {**arguments, "url": urljoin(self._base_url, url) if url.startswith((".", "/")) else url}
            if tool in ("browser_act", "browser_navigate"):
                extra = {"max_bytes": 4_000} if tool == "browser_act" else {"wait": "load"}
                arguments = {**arguments, **extra, "timeout_millis": round(max(seconds, 2) * 1000)}
            before = self._call.page.seen if self._call.page.dialog else await self._look()
            reply, was_sent = await self._send(tool, arguments)
            if reply.get("state") in ("pending", "declined"):
                raise Diverged(
                    "handoff_pending" if reply["state"] == "pending" else "handoff_declined",
                    "The person did not do it.",
                )
            if not (error := reply.get("error")):
                return reply, before
            if was_sent or not error["code"].startswith(_PASSING) or time.monotonic() > self._give_up:
                facts = {key: value for key, value in reply.get("page", {}).items() if key not in ("diff", "snapshot")}
                raise Diverged(error["code"], error["message"], facts)
            await asyncio.sleep(_LOOK_MILLIS / 1000)

    def _is_moved(self, step: FlowStep) -> bool:
        """Whether it enters another value than was recorded, to which the page may answer with other words."""
        entered = {name for value in step.arguments.values() for name in patterns.names_in(str(value))}
        return any(self._values[name] != self._flow.parameters.get(name, self._values[name]) for name in entered)

    def _loosened(self, written: FlowStep, missing: Expectation, change: Change) -> Expectation:
        """A line that was to quote the new value must quote it. Any other must only have something in its place."""
        if self._is_moved(written) and change.added:
            values = [self._values[name].casefold() for one in written.expect.shows for name in patterns.names_in(one)]
            if all(any(value in fact.text.casefold() for fact in change.added) for value in values):
                return missing.model_copy(update={"shows": [], "hides": []})
        return missing

    async def _prove(
        self, written: FlowStep, expect: Expectation, reply: Json, before: Observation | None, downloads: int
    ) -> None:
        told, panel = reply.get("page", {}), self._call.panel
        old: list[Fact] = facts_of(before.lines) if before else []
        failed = [
            *told.get("failed_requests", ()),
            *[f"Status {reply.get('status')}"] * (reply.get("status", 0) >= 400),
        ]
        missing, actual, seen = expect, list[str](), panel.page.seen if "observation_id" in reply else None
        # A verdict of "no effect" stands, unless what is expected was not there before and comes late.
        could_be_late = bool(expect.url or expect.download) or unmet(expect, old, old, ()) != Expectation()
        is_dead = reply.get("verified") is False and written.action not in ("hover", "scroll")

        async def look() -> bool | None:
            nonlocal missing, actual, seen
            page = panel.page
            now, seen = seen or await self._look(), None
            if page.dialog and not (expect.dialog is not None and patterns.matches(expect.dialog, page.dialog.message)):
                actual = [f"dialog: {page.dialog.message[:300]}"]
                return False
            if now is None and not page.dialog:
                return None
            same = before and now and before.document == now.document
            change = Change.between(before.lines if before and same else None, now.lines) if now else Change()
            heard = {one.key for one in before.announced} if before else set()
            said = [one.words for one in now.announced if one.key not in heard] if now else []
            missing = (
                self._loosened(written, unmet(expect, old, facts_of(now.lines), said), change) if now else Expectation()
            )
            if expect.url and not patterns.matches(expect.url, path_of(page.url, self._base_url)):
                missing.url = expect.url
            names = [entry.source.suggested_name for entry in panel.downloads.since(downloads)]
            if expect.download is not None and not any(patterns.matches(expect.download, name) for name in names):
                missing.download = expect.download
            missing.dialog, missing.popup = None if page.dialog else expect.dialog, expect.popup and not page.opener
            errors = [
                text
                for text in change.errors()
                if not any(patterns.occurs(one, text) for one in (*expect.shows, *expect.text))
            ]
            actual = [*failed, *errors, *(fact.text[:200] for fact in change.added if fact.text not in errors)][
                :_LISTED
            ]
            if (failed or errors) and not expect.allow_errors:
                return False
            return True if missing.model_dump() == Expectation().model_dump() else None

        if (is_dead and not could_be_late) or not await self._until(look):
            expected = missing.model_dump(exclude_defaults=True) or expect.model_dump(exclude_defaults=True)
            facts = {"expected": expected or "an effect", "actual": actual or reply.get("hint") or "nothing changed"}
            raise Diverged(
                "effect_missing",
                "The step was taken, but did not do what it did before. Look before you repeat it.",
                facts,
            )

    async def take(self, number: int) -> None:
        """Counted from 1. Raises Diverged."""
        written = self._flow.step[number - 1]
        step, seconds = written.filled(self._values), (written.timeout_millis or self._flow.timeout_millis) / 1000
        self._give_up, downloads = time.monotonic() + seconds, self._call.panel.downloads.count
        try:
            reply, before = ({}, None) if step.action == "expect" else await self._act(step, seconds)
            self._give_up = time.monotonic() + seconds
            await self._prove(written, step.expect, reply, before, downloads)
        except Refusal as refusal:
            raise Diverged(refusal.code, str(refusal), refusal.page) from None
        self.healed += [{"step": number, **one} for one in self._healing]
        self._healing = []

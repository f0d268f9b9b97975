"""One replay of a flow for `horizon flow run`: its panel, its result, and how that is printed."""

from __future__ import annotations

import argparse
import asyncio
import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from horizon._cli.export import export_report
from horizon._cli.interruption import Interruption
from horizon._cli.terminal import printable
from horizon._flows import placeholders
from horizon._flows.model import Flow
from horizon._json import Json, if_set, only, without
from horizon._wire.protocol import LONGEST_TIMEOUT_MILLIS
from horizon._wire.results import compact
from horizon.capture.files import reserve
from horizon.client import AsyncClient

_PROGRESS_SECONDS = 0.5
_UNPROVEN = "is unproven: it had an effect, but expects nothing that a refusal would lack. Give it an expect.text."
_LOOK_IT_UP = "The site may or may not have taken it. Look before you run the flow again."
_FOR_AGENTS = re.compile(r"(?:Take a snapshot|Create a panel)[^.]*\.")
_TOLD_APART = ("origin", "diff", "snapshot", "repeated", "healed", "outputs", "downloads")


def say(words: str, *, is_aside: bool = False) -> None:
    print(printable(words), file=sys.stderr if is_aside else sys.stdout, flush=True)


@dataclass
class FlowReplay:
    path: Path
    flow: Flow
    values: dict[str, str]
    row: int | None = None
    """Its number among the rows, from 1."""
    result: Json = field(default_factory=dict)
    seconds: float = 0
    report: Path | None = None

    @property
    def name(self) -> str:
        return f"{self.path.stem} row {self.row}" if self.row else self.path.stem

    @property
    def has_ended(self) -> bool:
        """It took every step."""
        return self.result.get("state") == "passed"

    @property
    def is_in_doubt(self) -> bool:
        """It has ended, with no proof of its last submission. A lone run of version 1 was promised a pass for that."""
        return self.has_ended and "in_doubt" in self.result and bool(self.row or self.flow.version > 1)

    @property
    def passed(self) -> bool:
        return self.has_ended and not self.is_in_doubt

    @property
    def reason(self) -> str:
        return str(self.result.get("error", {}).get("code") or self.result.get("reason", "unproven" * self.is_in_doubt))

    @property
    def outputs(self) -> dict[str, str]:
        return dict(self.result.get("page", {}).get("outputs", {}))

    @property
    def downloads(self) -> list[str]:
        return [one["path"] for one in self.result.get("downloads", ()) if "path" in one]

    @property
    def message(self) -> str:
        """The page's own words for a refusal, or else Horizon's."""
        page = self.result.get("page", {})
        said = self.result.get("error", {}).get("message") or self.result.get("hint", "")
        hint = _FOR_AGENTS.sub("", said).strip()
        if self.has_ended or "error" in self.result:
            return hint
        actual = page.get("actual", "")
        words = " ".join(map(str, actual)) if isinstance(actual, list) else actual
        if self.result.get("rejected") and words and self.reason != "signed_out":
            return words
        step = self.flow.step[(self.result["step"] or 1) - 1]
        shown = {**self.flow.parameters, **self.values, **dict.fromkeys(self.flow.required, "")}
        subject = placeholders.filled(step.column or step.name, shown)
        facts = [f"{key}: {compact(value)}" for key, value in only(page, "expected", "options").items() if not words]
        earlier = "An earlier step has sent something that the site may have kept." * ("submitted" in self.result)
        parts = [
            f"{step.action} {subject}".strip().rstrip(":") + ":",
            hint,
            *facts,
            words and f"Seen: {words}",
            earlier,
        ]
        return " ".join(filter(None, parts))

    @property
    def failure(self) -> str:
        if error := self.result.get("error"):
            return f"{error['code']}: {error['message']}"
        if self.is_in_doubt:
            return f"step {self.result['unproven'][-1]} of {len(self.flow.step)}, unproven: {_LOOK_IT_UP}"
        return f"step {self.result['step']} of {len(self.flow.step)}, {self.reason}: {self.result['hint']}"

    def details(self) -> list[str]:
        page = self.result.get("page", {})
        return [
            *(f"step {one['step']} healed: {one['was']!r} is now {one['now']!r}" for one in page.get("healed", ())),
            *(f"step {number} {_UNPROVEN}" for number in self.result.get("unproven", ())),
            *(f"{key}: {compact(value)}" for key, value in without(page, *_TOLD_APART).items() if not self.passed),
            *(f"{name} = {compact(text)}" for name, text in self.outputs.items()),
            *(f"download: {path}" for path in self.downloads),
            *([f"report: {self.report}"] if self.report else []),
        ]

    def tell(self, as_json: bool, state: str = "") -> None:
        """`state` is a row's, which is also `in_doubt` if it diverged after a submission."""
        state = state or ("in_doubt" if self.is_in_doubt else "passed" if self.passed else "diverged")
        if as_json:
            verdict = {"state": state, **only(self.result, "step", "unproven")}
            verdict |= if_set(reason=self.reason, message=self.message)
            files = if_set(downloads=self.downloads, report=self.report and str(self.report))
            say(compact({"file": str(self.path), **if_set(row=self.row), **verdict, "outputs": self.outputs, **files}))
            return
        word = "DOUBT" if state == "in_doubt" else "PASS" if self.passed else "FAIL"
        summary = f"{self.result['steps_run']} steps in {self.seconds:.1f} s" if self.passed else self.failure
        subject = f"row {self.row}" if self.row else self.path.name
        say("\n".join([f"{word} {subject}: {summary}", *(f"  {one}" for one in self.details())]))


def client_for(options: argparse.Namespace) -> AsyncClient:
    """Each is an agent of its own. Raises ValueError."""
    return AsyncClient(options.workspace, agent="flow", project=options.project)


async def open_panel(client: AsyncClient, options: argparse.Namespace, label: str, *, visible: bool = True) -> Json:
    """The result of `browser_create`. A Grid keeps the request waiting until a node is free."""
    where = {"backend": options.backend, "target": options.target, "profile": options.profile, "visible": visible}
    patience = if_set(timeout_millis=options.target and LONGEST_TIMEOUT_MILLIS)
    return await client.call("browser_create", where, label=label[:100], allow_additional=True, **patience)


async def _show_steps(client: AsyncClient, replay: FlowReplay, panel_id: str) -> None:
    after = 0
    while not replay.row:
        await asyncio.sleep(_PROGRESS_SECONDS)
        told = await client.call("browser_audit", panel_id=panel_id, after_event_id=after, limit=1000)
        after = told.get("next_event_id", after)
        if done := [event["details"] for event in told.get("events", ()) if event["action"] == "flow_step"]:
            say(f"  {replay.path.name}: step {done[-1]['step']} of {done[-1]['of']}", is_aside=True)


async def run_in(
    client: AsyncClient, panel_id: str, replay: FlowReplay, options: argparse.Namespace, interruption: Interruption
) -> None:
    began, progress = time.monotonic(), asyncio.create_task(_show_steps(client, replay, panel_id))
    parameters = [f"{name}={value}" for name, value in replay.values.items()]
    given = {"path": replay.path, "parameters": parameters, "base_url": options.base_url, "update": options.update}
    try:
        replay.result = await interruption.unless_cut_off(
            client.call("browser_flow", given, panel_id=panel_id, operation="run")
        )
    finally:
        progress.cancel()
        replay.seconds = time.monotonic() - began


async def add_report(client: AsyncClient, panel_id: str, replay: FlowReplay, options: argparse.Namespace) -> None:
    """Of a replay that failed, once its panel is closed. One that a signal cut off must end at once."""
    if replay.passed or replay.result.get("error", {}).get("code") == "cancelled":
        return
    if options.report:
        replay.report = await export_report(panel_id, reserve(options.report, replay.name, is_folder=True))
    elif report := (await client.call("browser_export", panel_id=panel_id)).get("path"):
        replay.report = Path(report)

"""`horizon flow`."""

from __future__ import annotations

import argparse
import asyncio
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from horizon._cli.export import export_report
from horizon._cli.terminal import printable
from horizon._flows import file
from horizon._flows.export import exported
from horizon._flows.languages import LANGUAGES
from horizon._flows.model import Flow
from horizon._json import Json, only
from horizon._steps.replay import base_for
from horizon._tools.flows import load_flow
from horizon._wire.protocol import project_of_files
from horizon._wire.results import Refusal, compact, invalid, refusing_os_errors
from horizon.capture.files import reserve
from horizon.client import AsyncClient

_PROGRESS_SECONDS = 0.5
_UNPROVEN = "is unproven: it had an effect, but expects nothing that a refusal would lack. Give it an expect.text."


@dataclass
class _Run:
    path: Path
    flow: Flow
    values: dict[str, str]
    result: Json = field(default_factory=dict)
    seconds: float = 0
    report: Path | None = None

    @property
    def passed(self) -> bool:
        return self.result.get("state") == "passed"

    @property
    def failure(self) -> str:
        if error := self.result.get("error"):
            return f"{error['code']}: {error['message']}"
        return f"step {self.result['step']} of {len(self.flow.step)}, {self.result['reason']}: {self.result['hint']}"

    def details(self) -> list[str]:
        page = self.result.get("page", {})
        facts = [
            f"{key}: {compact(page[key])}"
            for key in page
            if key not in ("origin", "diff", "snapshot", "repeated", "healed")
        ]
        healed = [f"step {one['step']} healed: {one['was']!r} is now {one['now']!r}" for one in page.get("healed", ())]
        unproven = [f"step {number} {_UNPROVEN}" for number in self.result.get("unproven", ())]
        return [
            *healed,
            *unproven,
            *([] if self.passed else facts),
            *([f"report: {self.report}"] if self.report else []),
        ]


def _say(words: str, *, is_progress: bool = False) -> None:
    print(printable(words), file=sys.stderr if is_progress else sys.stdout, flush=True)


def _wrong_usage(fault: Exception) -> int:
    _say(f"horizon: {fault}", is_progress=True)
    return 2


async def _show_progress(client: AsyncClient, run: _Run, panel_id: str) -> None:
    after = 0
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        told = await client.call("browser_audit", panel_id=panel_id, after_event_id=after, limit=1000)
        after = told.get("next_event_id", after)
        if done := [event["details"] for event in told.get("events", ()) if event["action"] == "flow_step"]:
            _say(f"  {run.path.name}: step {done[-1]['step']} of {done[-1]['of']}", is_progress=True)


async def _replay(run: _Run, options: argparse.Namespace, room: asyncio.Semaphore) -> None:
    async with room, AsyncClient(options.workspace, agent="flow", project=options.project) as client:
        where = {"backend": options.backend, "target": options.target, "label": run.path.stem[:100]}
        run.result = await client.call("browser_create", where)
        if (panel_id := run.result.get("panel_id")) and "error" not in run.result:
            began, progress = time.monotonic(), asyncio.create_task(_show_progress(client, run, panel_id))
            parameters = [f"{name}={value}" for name, value in run.values.items()]
            given = {"path": run.path, "parameters": parameters, "base_url": options.base_url, "update": options.update}
            try:
                run.result = await client.call("browser_flow", given, panel_id=panel_id, operation="run")
            finally:
                progress.cancel()
                run.seconds = time.monotonic() - began
                await client.call("browser_close", panel_id=panel_id)
            if not run.passed and options.report:
                run.report = await export_report(panel_id, reserve(options.report, run.path.stem, is_folder=True))
            elif not run.passed and (report := (await client.call("browser_export", panel_id=panel_id)).get("path")):
                run.report = Path(report)
    verdict = f"{run.result['steps_run']} steps in {run.seconds:.1f} s" if run.passed else run.failure
    _say(
        "\n".join(
            [f"{'PASS' if run.passed else 'FAIL'} {run.path.name}: {verdict}", *(f"  {one}" for one in run.details())]
        )
    )


def _write_junit(runs: list[_Run], path: Path) -> None:
    totals = {
        "name": "horizon flows",
        "tests": str(len(runs)),
        "failures": str(sum(not run.passed for run in runs)),
        "time": f"{sum(run.seconds for run in runs):.3f}",
    }
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for run in runs:
        named = {
            "classname": "flows",
            "name": printable(run.path.stem),
            "file": printable(str(run.path)),
            "time": f"{run.seconds:.3f}",
        }
        case = ElementTree.SubElement(suite, "testcase", named)
        facts = {} if run.passed else {"message": printable(run.failure), "type": run.result.get("reason", "refused")}
        ElementTree.SubElement(case, "system-out" if run.passed else "failure", facts).text = printable(
            "\n".join(run.details())
        )
    with refusing_os_errors(f"{path} cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _planned(options: argparse.Namespace) -> list[_Run]:
    """Every file is checked before any runs."""
    given, runs = file.parsed(options.set), []
    for path in options.files:
        flow = load_flow(path)
        own = only(given, *flow.parameters, *flow.required)
        base_for(flow, options.base_url)
        try:
            file.values_for(flow, own)
        except Refusal as refusal:
            raise invalid(f"{path}: {refusal} Give it with --set NAME=VALUE.") from None
        runs.append(_Run(path, flow, own))
    if unknown := sorted(given.keys() - {name for run in runs for name in run.values}):
        raise invalid(f"No flow here has a parameter {unknown[0]}.")
    return runs


def run(options: argparse.Namespace) -> int:
    async def replaying() -> None:
        room = asyncio.Semaphore(max(1, options.jobs))
        await asyncio.gather(*(_replay(one, options, room) for one in runs))

    try:
        runs = _planned(options)
        options.project = options.project or project_of_files(options.files)
        AsyncClient(options.workspace, project=options.project)
    except (Refusal, ValueError) as fault:
        return _wrong_usage(fault)
    asyncio.run(replaying())
    if options.junit:
        _write_junit(runs, options.junit)
    return int(not all(one.passed for one in runs))


def export(options: argparse.Namespace) -> int:
    try:
        print(printable(exported(load_flow(options.file), options.file.stem, LANGUAGES[options.to])), end="")
    except Refusal as refusal:
        return _wrong_usage(refusal)
    return 0

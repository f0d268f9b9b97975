"""`horizon flow`."""

from __future__ import annotations

import argparse
import asyncio
from pathlib import Path
from xml.etree import ElementTree

from horizon._cli.flow_replay import FlowReplay, add_report, client_for, open_panel, run_in, say
from horizon._cli.flow_rows import RowRun
from horizon._cli.terminal import printable
from horizon._flows import file
from horizon._flows.export import exported
from horizon._flows.languages import LANGUAGES
from horizon._json import only
from horizon._steps.replay import base_for
from horizon._tools.flows import load_flow
from horizon._wire.protocol import project_of_files
from horizon._wire.results import Refusal, invalid, refusing_os_errors

_FILES_AT_ONCE = 4


def _wrong_usage(fault: Exception) -> int:
    say(f"horizon: {fault}", is_aside=True)
    return 2


async def _replay(replay: FlowReplay, options: argparse.Namespace, room: asyncio.Semaphore) -> None:
    async with room, client_for(options) as client:
        replay.result = await open_panel(client, options, replay.name)
        if (panel_id := replay.result.get("panel_id")) and "error" not in replay.result:
            try:
                await run_in(client, panel_id, replay, options)
            finally:
                await client.call("browser_close", panel_id=panel_id)
            await add_report(client, panel_id, replay, options)
    replay.tell(options.json)


def _write_junit(runs: list[FlowReplay], path: Path) -> None:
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
            "name": printable(run.name),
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


def _planned(options: argparse.Namespace) -> list[FlowReplay]:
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
        runs.append(FlowReplay(path, flow, own))
    if unknown := sorted(given.keys() - {name for run in runs for name in run.values}):
        raise invalid(f"No flow here has a parameter {unknown[0]}.")
    return runs


def _row_run(options: argparse.Namespace) -> RowRun:
    if len(options.files) > 1:
        raise invalid("--rows goes with one flow.")
    if options.resume and not options.out:
        raise invalid("--resume needs --out, the results of the run that it goes on with.")
    flow = load_flow(options.files[0])
    base_for(flow, options.base_url)
    return RowRun(options, flow, file.parsed(options.set))


def run(options: argparse.Namespace) -> int:
    async def replaying() -> None:
        room = asyncio.Semaphore(options.jobs or _FILES_AT_ONCE)
        await asyncio.gather(*(_replay(one, options, room) for one in replays))

    try:
        if (options.out or options.resume) and not options.rows:
            raise invalid("--out and --resume go with --rows.")
        options.project = options.project or project_of_files(options.files)
        client_for(options)
        rows = _row_run(options) if options.rows else None
        replays = rows.replays if rows else _planned(options)
    except (Refusal, ValueError) as fault:
        return _wrong_usage(fault)
    asyncio.run(rows.run() if rows else replaying())
    has_passed = rows.summarise() if rows else all(one.passed for one in replays)
    if options.junit:
        _write_junit(sorted(replays, key=lambda one: one.row or 0), options.junit)
    return int(not has_passed)


def export(options: argparse.Namespace) -> int:
    try:
        print(printable(exported(load_flow(options.file), options.file.stem, LANGUAGES[options.to])), end="")
    except Refusal as refusal:
        return _wrong_usage(refusal)
    return 0

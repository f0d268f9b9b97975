"""`horizon flow`."""

from __future__ import annotations

import argparse
import asyncio

from horizon._cli.flow_junit import write_junit
from horizon._cli.flow_replay import FlowReplay, add_report, client_for, open_panel, run_in, say
from horizon._cli.flow_rows import RowRun
from horizon._cli.interruption import Interruption
from horizon._cli.terminal import printable
from horizon._flows import file
from horizon._flows.export import exported
from horizon._flows.languages import LANGUAGES
from horizon._json import only
from horizon._steps.replay import base_for
from horizon._tools.flows import load_flow
from horizon._wire.project import project_of_files
from horizon._wire.results import Refusal, invalid

_FILES_AT_ONCE = 4


def _wrong_usage(fault: Exception) -> int:
    say(f"horizon: {fault}", is_aside=True)
    return 2


async def _replay(replay: FlowReplay, options: argparse.Namespace, interruption: Interruption) -> None:
    async with client_for(options) as client:
        opened = await open_panel(client, options, replay.name)
        if "error" in opened:
            replay.result = opened
            return
        try:
            await run_in(client, opened["panel_id"], replay, options, interruption)
        finally:
            await client.call("browser_close", panel_id=opened["panel_id"])
        await add_report(client, opened["panel_id"], replay, options)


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


def _row_run(options: argparse.Namespace, interruption: Interruption) -> RowRun:
    if len(options.files) > 1:
        raise invalid("--rows goes with one flow.")
    if options.resume and not options.out:
        raise invalid("--resume needs --out, the results of the run that it goes on with.")
    flow = load_flow(options.files[0])
    base_for(flow, options.base_url)
    return RowRun(options, flow, file.parsed(options.set), interruption)


def run(options: argparse.Namespace) -> int:
    interruption = Interruption(lets_work_end=bool(options.rows))
    # Panels of one profile share a session, so one flow could pass on another's "Saved".
    room = asyncio.Semaphore(options.jobs or (1 if options.profile else _FILES_AT_ONCE))

    async def in_its_turn(replay: FlowReplay) -> None:
        async with room:
            if interruption.signal:
                replay.result = Refusal(
                    "cancelled", f"It did not begin, because of {interruption.signal.name}."
                ).result()
            else:
                await _replay(replay, options, interruption)
        replay.tell(options.json)

    async def replaying() -> None:
        await asyncio.gather(*map(in_its_turn, replays))

    def conclude() -> int:
        for replay in replays:
            replay.result = replay.result or interruption.result
        has_passed = rows.summarise() if rows else all(one.passed for one in replays)
        if options.junit:
            write_junit(sorted(replays, key=lambda one: one.row or 0), options.junit)
        return int(not has_passed)

    try:
        if (options.out or options.resume) and not options.rows:
            raise invalid("--out and --resume go with --rows.")
        options.project = options.project or project_of_files(options.files)
        client_for(options)
        rows = _row_run(options, interruption) if options.rows else None
        replays = rows.replays if rows else _planned(options)
    except (Refusal, ValueError) as fault:
        return _wrong_usage(fault)
    return interruption.run(rows.run() if rows else replaying(), conclude)


def export(options: argparse.Namespace) -> int:
    try:
        print(printable(exported(load_flow(options.file), options.file.stem, LANGUAGES[options.to])), end="")
    except Refusal as refusal:
        return _wrong_usage(refusal)
    return 0

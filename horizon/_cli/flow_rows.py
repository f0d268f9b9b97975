"""`horizon flow run --rows`: replays a flow once for each row of a CSV file, and enters no row twice."""

from __future__ import annotations

import argparse
import asyncio
import hashlib
import os
from collections import Counter, deque
from pathlib import Path

from filelock import FileLock, Timeout

from horizon._cli.flow_replay import FlowReplay, add_report, client_for, open_panel, run_in, say
from horizon._cli.interruption import Interruption
from horizon._cli.progress_bar import ProgressBar
from horizon._flows.input_rows import input_rows, telling_values
from horizon._flows.model import Flow
from horizon._flows.row_results import STATES, RowResults
from horizon._json import if_set
from horizon._wire import protocol
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid, refusing_os_errors
from horizon.capture.files import private_folder, reserve
from horizon.client import AsyncClient

_UNDER_WAY = {
    "state": "in_doubt",
    "reason": "interrupted",
    "message": "The run has begun this row, and has not seen it end. Look it up before you enter it again.",
}
# The run was cut off in a step, or the site did not answer one. It may have kept the row.
_IN_DOUBT = (
    "action_in_doubt", "app_restarted", "cancelled", "internal_error", "panel_not_found", "person_quit",
    "stopped_by_person", "unproven",
)  # fmt: skip
# The next row would meet the same, or the person does not want it to run.
_HALTING = (
    "app_restarted", "approval_required", "browser_unavailable", "cancelled", "handoff_declined", "handoff_pending",
    "host_not_allowed", "http_auth_required", "navigation_failed", "panel_not_found", "signed_out",
    "stopped_by_person", "user_active",
)  # fmt: skip
_LISTED_ROWS = 50


def state_of(replay: FlowReplay) -> str | None:
    """None if the row is still to be run: it stopped for a cause that is not its own, and before it sent anything."""
    result = replay.result
    if replay.has_ended:
        return "in_doubt" if result.get("in_doubt") else "passed"
    if "error" in result and replay.reason == "stopped_by_person":  # Stop came before the replay began.
        return None
    if replay.reason in _IN_DOUBT or (result.get("submitted") and not result.get("rejected")):
        return "in_doubt"
    return None if "error" in result or (replay.reason in _HALTING and not result.get("submitted")) else "diverged"


class RowRun:
    def __init__(
        self, options: argparse.Namespace, flow: Flow, fixed: dict[str, str], interruption: Interruption
    ) -> None:
        """Checks all that can be checked before a row runs. Raises Refusal."""
        self.replays: list[FlowReplay] = []
        self._options, self._flow, self._path = options, flow, options.files[0]
        self._interruption = interruption
        self._rows = input_rows(options.rows, flow, fixed)
        self._results = RowResults(self._results_file(), flow, self._rows)
        self._lock = self._locked()
        if self._results.path.exists() and self._results.path.stat().st_size:
            if not options.resume:
                cure = "Add --resume to run the rows that it lacks, or give --out another name."
                raise invalid(f"{self._results.path} exists, so its rows may have been entered. {cure}")
            self._results.load()
        self._due = deque(index for index in range(len(self._rows)) if index not in self._results.by_row)
        self._bar = ProgressBar(len(self._due))
        self._writing = asyncio.Lock()
        self._halt = ""
        """Why no further row is begun."""
        self._no_panel = ""
        self._keeper = client_for(options)
        """Connected for the whole run. The app takes the end of its connection for the end of the run."""

    @property
    def _has_more(self) -> bool:
        """A signal lets the rows under way end, so that none is left in doubt."""
        return bool(self._due) and not (self._halt or self._interruption.signal)

    def _results_file(self) -> Path:
        rows, out = self._options.rows, self._options.out
        if out is None:
            with refusing_os_errors(f"No file for the results can be made beside {rows}. Give --out"):
                return reserve(rows.parent, f"{rows.stem}-results.csv")
        if os.path.isdir(out) or out.resolve() in (rows.resolve(), self._path.resolve()):  # noqa: PTH112
            raise invalid("Give --out a file of its own.")
        return Path(out.resolve())

    def _locked(self) -> FileLock:
        """Last night's job may still be at work when tonight's begins."""
        folder = Home.find().state / "locks"
        private_folder(folder)
        lock = FileLock(folder / hashlib.sha256(os.fsencode(self._results.path)).hexdigest()[:32])
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise invalid(f"Another run is writing {self._results.path}. Let it end first.") from None
        return lock

    def _show_progress(self) -> None:
        failed = sum(state_of(replay) != "passed" for replay in self.replays)
        self._bar.show(len(self.replays), f"{failed} failed" * bool(failed))

    async def _write(self, index: int, verdict: dict[str, str] | None, outputs: dict[str, str] | None = None) -> bool:
        try:
            async with self._writing:
                await asyncio.to_thread(self._results.write, index, verdict, outputs)
        except Refusal as refusal:
            self._halt = str(refusal)
            return False
        return True

    async def _tell_app(self, news: str, **facts: object) -> bool:
        """Returns whether the run may go on. It does not where the person could not stop it."""
        answer = await self._keeper.call(protocol.ROWS, facts, news=news)
        if error := answer.get("error"):
            self._halt = self._halt or "Horizon did not take the run, {code}: {message}".format(**error)
        self._halt = answer.get("halt", self._halt)
        return not answer

    async def _end_row(self, panel_id: str, index: int, message: str) -> None:
        """The app is told what the results hold, also if they could not be written."""
        result = self._results.by_row.get(index, {"state": "not_run", "message": message})
        await self._tell_app("end_row", panel_id=panel_id, outcome=result["state"], message=result["message"])

    async def _run_row(self, client: AsyncClient, panel_id: str, index: int) -> FlowReplay | None:
        if not await self._write(index, _UNDER_WAY):
            return None
        name = ", ".join(telling_values(self._rows[index], self._flow)[:2])
        if not await self._tell_app("begin_row", panel_id=panel_id, row=index + 1, name=name):
            await self._write(index, None)
            return None
        replay = FlowReplay(self._path, self._flow, self._rows[index].values, index + 1)
        await run_in(client, panel_id, replay, self._options, self._interruption)
        self.replays.append(replay)
        state = state_of(replay)
        reason = replay.reason or "unproven" * ("unproven" in replay.result)
        verdict = {
            "state": state or "",
            "reason": reason,
            "message": replay.message,
            "downloads": "\n".join(replay.downloads),
        }
        verdict |= if_set(step=str(replay.result.get("step") or ""))
        await self._write(index, verdict if state else None, replay.outputs)
        if state is None or replay.reason in _HALTING or "error" in replay.result:
            self._halt = f"Row {replay.row} stopped the run, {replay.reason}: {replay.message}"
        await self._end_row(panel_id, index, replay.message)
        return replay

    async def _work(self) -> None:
        """Each row has a clean panel, so none finds what the one before left."""
        async with client_for(self._options) as client:
            while self._has_more:
                opened = await open_panel(client, self._options, self._path.stem)
                if "error" in opened:
                    # The other jobs may have their panels, and go on.
                    self._no_panel = "No panel could be opened, {code}: {message}".format(**opened["error"])
                    return
                try:
                    is_due = self._has_more
                    replay = await self._run_row(client, opened["panel_id"], self._due.popleft()) if is_due else None
                finally:
                    await client.call("browser_close", panel_id=opened["panel_id"])
                if replay:
                    await add_report(client, opened["panel_id"], replay, self._options)
                    self._bar.clear()
                    replay.tell(self._options.json, state_of(replay) or "")
                    self._show_progress()

    async def run(self) -> None:
        options = self._options
        if not self._due:
            return
        self._show_progress()
        async with self._keeper as keeper:
            if not await self._tell_app("begin", flow=self._path.stem, of=len(self._rows), due=len(self._due)):
                self._bar.clear()
                return
            # While one panel stays on a profile, its browser is not started anew for each row.
            kept = await open_panel(keeper, options, "profile", visible=False) if options.profile else {}
            try:
                await asyncio.gather(*(self._work() for _ in range(min(options.jobs or 1, len(self._due)))))
            finally:
                self._bar.clear()
                if "panel_id" in kept:
                    await keeper.call("browser_close", panel_id=kept["panel_id"])
            await keeper.call(protocol.ROWS, news="end", halt=self._why_stopped)

    @property
    def _why_stopped(self) -> str:
        """Empty if the run went to its end."""
        is_short = len(self._results.by_row) < len(self._rows)
        return self._halt or self._interruption.words or self._no_panel * is_short

    def summarise(self) -> bool:
        """Returns whether every row has passed, in this run or an earlier one."""
        results, path = self._results.by_row, self._results.path
        counts = Counter(result["state"] for result in results.values())
        left = len(self._rows) - len(results)
        told = [f"{counts[state]} {state.replace('_', ' ')}" for state in STATES if counts[state]]
        lines = [f"Of {len(self._rows)} rows: {', '.join([*told, *[f'{left} not run'] * bool(left)])}. Results: {path}"]
        for index in [index for index in sorted(results) if results[index]["state"] == "in_doubt"][:_LISTED_ROWS]:
            shown = telling_values(self._rows[index], self._flow)
            lines.append(f"In doubt, so look it up: row {index + 1} ({', '.join(shown[:3])})")
        lines += filter(None, [self._why_stopped, f"Go on with: --resume --out {path}" * bool(left)])
        say("\n".join(lines), is_aside=self._options.json)
        return counts["passed"] == len(self._rows)

"""`horizon run`: runs a saved script in a panel of its own."""

from __future__ import annotations

import argparse
import sys

from horizon._cli.interruption import Interruption
from horizon._cli.terminal import printable
from horizon._flows.file import parsed
from horizon._guard.project_files import text_of
from horizon._json import Json, without
from horizon._wire.project import project_of_files
from horizon._wire.results import Refusal, compact
from horizon.client import AsyncClient

# What it prints comes this often.
_PACE_MILLIS = 1_000


def _say(words: str) -> None:
    print(printable(f"horizon: {words}"), file=sys.stderr, flush=True)


async def _run(client: AsyncClient, arguments: Json, interruption: Interruption) -> Json:
    async with client:
        panel_id = None
        try:
            while True:
                # A signal does not cut this call off: only its answer names the panel, and has the last output.
                result = await client.call("browser_script", arguments, timeout_millis=_PACE_MILLIS)
                panel_id = result.get("panel_id", panel_id)
                print(printable(result.get("page", {}).get("output", "")), end="", flush=True)
                is_running = result.get("state") == "running"
                if not is_running and not (result.get("truncated") and "request_id" in result):
                    return result
                arguments = {"resume_request_id": result["request_id"]}
                if result.get("no_window"):  # A job that nobody attends must not wait for a person.
                    await client.call("browser_script", arguments, cancel=True)
                    return result | {"hint": "The person must approve this, but Horizon has no window."}
                if is_running and interruption.signal:
                    # The panel goes first: the answer to a cancel would wait to read a page that may hang.
                    if panel_id:
                        await client.call("browser_close", panel_id=panel_id)
                    arguments["cancel"] = True
        finally:
            if panel_id:
                await client.call("browser_close", panel_id=panel_id)


def run(options: argparse.Namespace) -> int:
    try:
        parsed(options.set)
        code = text_of(options.script)
        client = AsyncClient(
            options.workspace, agent="script", project=options.project or project_of_files([options.script])
        )
    except (Refusal, ValueError) as fault:
        _say(str(fault))
        return 2
    arguments = {"code": code, "parameters": options.set, "backend": options.backend, "profile": options.profile}
    interruption, result = Interruption(), Json()

    async def running() -> None:
        result.update(await _run(client, arguments, interruption))
        if interruption.signal and result.get("reason") in ("cancelled", "panel_not_found"):
            result.update(reason="cancelled", hint=f"{interruption.words} The step there may have been sent.")

    return interruption.run(running(), lambda: _conclude(options.script.name, result or interruption.result))


def _conclude(name: str, result: Json) -> int:
    if error := result.get("error"):
        _say(f"{error['code']}: {error['message']}")
        return 2 if error["code"] == "invalid_input" else 1
    if result["state"] == "done":
        if result.get("page", {}).get("dialog", {}).get("type", "alert") == "alert":
            return 0
        result |= {"reason": "dialog_open", "hint": "It left a question unanswered. End it with dialog(True)."}
    place = f" at line {result['line']}" if "line" in result else ""
    facts = without(result.get("page", {}), "origin", "output", "diff", "snapshot", "title", "namesakes")
    details = "".join(f"\n  {key}: {compact(value)}" for key, value in facts.items())
    _say(f"{name} stopped{place}, {result['reason']}: {result['hint']}{details}")
    return 1

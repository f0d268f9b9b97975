"""Runs a task through a launcher, which may take each step only once the receipt for the last has been admitted."""

from __future__ import annotations

import asyncio
import contextlib
import os
import secrets
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from horizon._config.file import load_config
from horizon._guard.urls import checked_url
from horizon._json import Json
from horizon._task import evidence
from horizon._task.admission import Admission, Ledger, read_as
from horizon._task.pipes import LONGEST_LINE, Child
from horizon._task.policy import SignedPolicy
from horizon._task.receipts import ContextFacts, LaunchRequest, SandboxFacts, Task, TeardownFacts
from horizon._task.signing import digest
from horizon._wire.home import Home
from horizon._wire.results import Refusal, refusing_os_errors
from horizon.backends.inspection import InspectedEngine
from horizon.backends.tasks import in_time

OWN_LAUNCHER = (sys.executable, "-P", "-m", "horizon._task.launcher")
# A launcher keeps the time limit itself. This is for its own start, and the teardown.
GRACE_SECONDS = 30
_LEAVING_SECONDS = 15


def _browser_build(policy: SignedPolicy, home: Home) -> str:
    if policy.rules.browser_build:
        return policy.rules.browser_build
    found = InspectedEngine.find(load_config(home.config).browser.chromium_path)
    if found.path is None:
        raise Refusal("browser_unavailable", found.problem)
    return found.version


@contextlib.asynccontextmanager
async def _started(command: Sequence[str], home: Home) -> AsyncIterator[Child]:
    pipe = asyncio.subprocess.PIPE
    with refusing_os_errors(f"The launcher {command[0]} did not start", "sandbox_unavailable"):
        # In a session of its own, Ctrl+C reaches it only as a hang-up, on which it tears down.
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, env=home.environment(), limit=LONGEST_LINE, start_new_session=True
        )
    launcher = Child(process, "launcher", "launcher_failed")
    try:
        yield launcher
    finally:
        launcher.hang_up()
        try:
            await in_time(process.wait(), _LEAVING_SECONDS)
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                if sys.platform != "win32":
                    os.killpg(process.pid, signal.SIGKILL)


async def _conduct(admission: Admission, launcher: Child) -> None:
    limits = admission.policy.rules.model_dump(exclude={"id", "browser_build"})
    launcher.tell("request", LaunchRequest(task=admission.task, **limits).model_dump())
    admission.admit(SandboxFacts, await launcher.hear("sandbox", "sandbox receipt"))
    launcher.tell("admitted", "sandbox")
    admission.admit(ContextFacts, await launcher.hear("context", "context receipt"))
    launcher.tell("admitted", "context")
    admission.observe(await launcher.hear("observation", "observation"))
    admission.admit(TeardownFacts, await launcher.hear("teardown", "teardown receipt"))


async def run(url: str, policy: SignedPolicy, folder: Path, home: Home, command: Sequence[str] = OWN_LAUNCHER) -> Json:
    if sys.platform == "win32":
        raise Refusal("sandbox_unavailable", "There is no sandbox on Windows. Use Linux, or WSL 2.")
    bound = {
        "id": secrets.token_hex(16),
        "url": checked_url(url),
        "policy_sha256": digest(policy.content),
        "signature_sha256": digest(policy.signature),
        "browser_build": _browser_build(policy, home),
    }
    task = read_as(Task, bound, "task", "invalid_input")
    admission = Admission(policy, task, Ledger(home.state / "tasks" / "used"))
    with evidence.claimed(folder) as handle:
        async with _started(command, home) as launcher:
            try:
                await in_time(_conduct(admission, launcher), policy.rules.max_runtime_seconds + GRACE_SECONDS)
            except TimeoutError:
                raise Refusal("task_timeout", "The launcher did not finish within max_runtime_seconds.") from None
        evidence.write(admission, folder, handle)
    return evidence.outcome_of(admission, folder)

"""Horizon's own launcher, with bubblewrap. It keeps the time limit, runs the egress proxy, and signs the receipts."""

from __future__ import annotations

import asyncio
import secrets
import tempfile
import time
from pathlib import Path

from pydantic import Field

from horizon._config.file import load_config
from horizon._guard.egress import EgressProxy
from horizon._guard.origin_list import MOST_BLOCKED, ListedOrigins
from horizon._json import Json
from horizon._task import bubblewrap, receipts
from horizon._task.admission import read_as
from horizon._task.pipes import Parent
from horizon._task.plain_text import cut_to_bytes, plain
from horizon._task.receipts import BlockedRequest, ContextFacts, Count, Facts, LaunchRequest, PageText, SandboxFacts
from horizon._task.signing import StrictModel, digest, launcher_key, stored
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.backends.inspection import InspectedEngine
from horizon.backends.tasks import in_time

_LIFE_SECONDS = 60


class _Reading(StrictModel):
    """What the worker reports after it has loaded the page."""

    page: PageText
    status: int | None = Field(ge=0, le=999)
    settled: bool
    more: bool
    blocked_requests: list[BlockedRequest] = Field(max_length=MOST_BLOCKED)
    blocked_requests_total: Count


class _Launch:
    def __init__(self, gate: Parent, request: LaunchRequest, home: Home) -> None:
        bubblewrap.program()
        config = load_config(home.config)
        self._gate, self._request, self._home = gate, request, home
        self._key, self._task = launcher_key(home), request.task
        self._rules = ListedOrigins(request.allowed_origins, config.egress.proxy_for)
        self._sandbox, self._sandbox_id = bubblewrap.Sandbox(), secrets.token_hex(16)
        found = InspectedEngine.find(config.browser.chromium_path)
        if found.path is None:
            raise Refusal("browser_unavailable", found.problem)
        self._browser = found.path

    def _issue(self, facts: Facts) -> None:
        now = int(time.time())
        receipt = receipts.Receipt(
            version=1,
            kind=facts.kind,
            id=secrets.token_hex(16),
            task=self._task,
            sandbox_id=self._sandbox_id,
            issued_at=now,
            expires_at=now + _LIFE_SECONDS,
            facts=facts.model_dump(),
        )
        self._gate.tell(facts.kind, receipts.envelope(receipt.model_dump(), self._key))

    async def _be_admitted(self, facts: Facts, browser_build: str) -> None:
        """Issues a receipt with the browser build that was found, and waits for the gate to admit it."""
        self._task = self._task.model_copy(update={"browser_build": browser_build})
        self._issue(facts)
        await self._gate.hear("admitted")

    async def _read(self, egress: EgressProxy, proxy_socket: Path) -> _Reading:
        request = self._request
        try:
            await egress.open(self._rules, self._rules.note, proxy_socket)
            worker, pid, build = await self._sandbox.start(self._browser, proxy_socket)
            measured = bubblewrap.measure(pid, self._home)
        except OSError as error:
            raise bubblewrap.unavailable(f"It could not be set up and measured: {error}.") from None
        limits: Json = {"time_limit_seconds": request.max_runtime_seconds, "egress_origins": self._rules.origins}
        await self._be_admitted(SandboxFacts(**measured, **limits), build)
        context = await self._sandbox.open_context(self._rules.origins)
        await self._be_admitted(ContextFacts(**context["facts"]), context["browser_build"])
        patience = request.max_runtime_seconds / 4
        worker.tell("read", {"url": request.task.url, "most": request.max_text_bytes, "patience": patience})
        try:
            return read_as(_Reading, await worker.hear("reading", "text"), "reading", "task_failed")
        except Refusal as refusal:
            raise self._in_own_words(refusal.code) from None

    def _in_own_words(self, code: str) -> Refusal:
        """The page may have taken the worker over, so none of its words are passed on."""
        if code == "origin_not_allowed":
            return Refusal(code, "The page went on to an origin that is not in allowed_origins, and was stopped.")
        if code == "navigation_failed":
            private = any(block["code"] == "private_address_refused" for block in self._rules.blocked)
            why = "Its name resolves to a private address" if private else "It is a download, or gave no page"
            return Refusal(code, f"The address did not load. {self._rules.unreached or why}.")
        return Refusal("task_failed", "The browser failed before the page was read.")

    async def run(self) -> None:
        seconds, egress = self._request.max_runtime_seconds, EgressProxy()
        with tempfile.TemporaryDirectory(prefix="horizon-task-") as scratch:
            proxy_socket, started = Path(scratch, "egress.sock"), time.monotonic()
            try:
                reading = await in_time(self._read(egress, proxy_socket), seconds)
                runtime = time.monotonic() - started
            except TimeoutError:
                raise Refusal("task_timeout", f"The task was ended at max_runtime_seconds ({seconds}).") from None
            finally:
                left = await self._sandbox.end()
                await egress.close()
        whole = plain(reading.page.text)
        text = cut_to_bytes(whole, self._request.max_text_bytes)
        observation = receipts.TaskObservation(
            version=1,
            untrusted=True,
            status=reading.status,
            settled=reading.settled,
            truncated=reading.more or text != whole,
            page=PageText(url=reading.page.url, text=text),
        ).model_dump()
        self._gate.tell("observation", observation)
        teardown = receipts.TeardownFacts(
            processes_left=left,
            # Its only writable folders were in memory, and went with its last process.
            storage_removed=not left and not Path(scratch).exists(),
            egress_closed=not proxy_socket.exists(),
            runtime_millis=int(runtime * 1000),
            observation_sha256=digest(stored(observation)),
            blocked_connections=[receipts.BlockedConnection(**block) for block in self._rules.blocked],
            blocked_connections_total=self._rules.blocked_total,
            blocked_requests=reading.blocked_requests,
            blocked_requests_total=reading.blocked_requests_total,
        )
        self._issue(teardown)


async def _launch(gate: Parent) -> None:
    request = read_as(LaunchRequest, await gate.hear("request"), "request", "launcher_failed")
    await _Launch(gate, request, Home.find()).run()


if __name__ == "__main__":
    asyncio.run(Parent().serve(_launch))

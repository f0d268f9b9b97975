"""Checks a task's receipts against its policy: as each one arrives, and again when the evidence is verified."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from horizon._arguments import explain
from horizon._json import Json
from horizon._task.plain_text import plain
from horizon._task.policy import SignedPolicy
from horizon._task.receipts import (
    LONGEST_LIFE_SECONDS,
    Facts,
    Receipt,
    SandboxFacts,
    SignedReceipt,
    Task,
    TaskObservation,
    TeardownFacts,
    signed_bytes,
)
from horizon._task.signing import StrictModel, digest, holds, stored, write_new
from horizon._wire.results import Refusal
from horizon.backends.origins import origin_of
from horizon.capture.files import private_folder

E = TypeVar("E", bound=StrictModel)
F = TypeVar("F", bound=Facts)
_CLOCK_SKEW_SECONDS = 5
_REMEMBERED_SECONDS = 24 * 3600


def read_as(model: type[E], given: Any, what: str, code: str = "receipt_invalid") -> E:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise Refusal(code, f"The {what} is malformed: {plain(explain(error, model))}") from None


class Ledger:
    """The receipts that this home has taken, a file each, kept until long after they have expired."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def take(self, key: str, receipt: Receipt) -> None:
        now = time.time()
        if now >= receipt.expires_at:
            raise Refusal("receipt_expired", f"The {receipt.kind} receipt has expired.")
        if receipt.issued_at > now + _CLOCK_SKEW_SECONDS:
            raise Refusal("receipt_expired", f"The {receipt.kind} receipt is dated in the future.")
        entry = self._folder / digest(f"{key} {receipt.id}".encode())
        try:
            private_folder(self._folder)
            for old in self._folder.iterdir():
                with contextlib.suppress(FileNotFoundError):  # Another task may be pruning too.
                    if old.stat().st_mtime < now - _REMEMBERED_SECONDS:
                        old.unlink()
            write_new(entry, b"")
        except OSError as error:
            if entry.exists():
                raise Refusal("receipt_reused", f"The {receipt.kind} receipt has been used before.") from None
            words = f"{self._folder} cannot note which receipts are used: {error.strerror}."
            raise Refusal("ledger_unavailable", words) from None


class Admission:
    """With no ledger it checks stored evidence, whose receipts need not be current or unused."""

    def __init__(self, policy: SignedPolicy, task: Task, ledger: Ledger | None) -> None:
        self.policy, self.task = policy, task
        self.envelopes: dict[str, Json] = {}
        self.receipts: dict[str, Receipt] = {}
        self.observation: TaskObservation
        self._ledger = ledger
        self._time_limit = 0
        if origin_of(task.url) not in policy.rules.allowed_origins:
            raise Refusal("origin_not_allowed", f"{origin_of(task.url) or task.url} is not in allowed_origins.")

    def admit(self, model: type[F], given: Any) -> F:
        kind = model.kind
        sealed = read_as(SignedReceipt, given, f"{kind} receipt")
        if sealed.key not in self.policy.launchers:
            words = f"The policy does not trust the launcher that signed the {kind} receipt."
            raise Refusal("receipt_not_authentic", f"{words} Sign the policy with that launcher's public key.")
        if not holds(sealed.key, sealed.signature, signed_bytes(sealed.receipt)):
            raise Refusal("receipt_not_authentic", f"The {kind} receipt's signature does not hold.")
        receipt = read_as(Receipt, sealed.receipt, f"{kind} receipt")
        if receipt.kind != kind:
            raise Refusal("receipt_invalid", f"The {kind} receipt was due, and another kind came.")
        if not 0 < receipt.expires_at - receipt.issued_at <= LONGEST_LIFE_SECONDS:
            raise Refusal("receipt_expired", f"The {kind} receipt must last 1 to {LONGEST_LIFE_SECONDS} seconds.")
        if self._ledger:
            self._ledger.take(sealed.key, receipt)
        self._check_bound(sealed, receipt)
        facts = read_as(model, receipt.facts, f"{kind} receipt")
        if faults := self._outside_policy(facts):
            code = "teardown_unconfirmed" if model is TeardownFacts else "receipt_outside_policy"
            raise Refusal(code, f"The {kind} receipt is outside the policy: {', '.join(faults)}.")
        self.envelopes[kind], self.receipts[kind] = sealed.model_dump(), receipt
        return facts

    def _check_bound(self, sealed: SignedReceipt, receipt: Receipt) -> None:
        differing = [f"task.{name}" for name, value in self.task if getattr(receipt.task, name) != value]
        if first := self.receipts.get(SandboxFacts.kind):
            if receipt.sandbox_id != first.sandbox_id:
                differing.append("sandbox_id")
            if sealed.key != self.envelopes[first.kind]["key"]:
                differing.append("key")
        if differing:
            words = f"The {receipt.kind} receipt is not for this task. It differs in {', '.join(differing)}."
            raise Refusal("receipt_not_bound", words)

    def _outside_policy(self, facts: Facts) -> list[str]:
        rules = self.policy.rules
        within = {name: getattr(facts, name) == value for name, value in facts.required.items()}
        if isinstance(facts, SandboxFacts):
            self._time_limit = facts.time_limit_seconds
            within["runtime_class"] = facts.runtime_class in rules.runtime_classes
            within["time_limit_seconds"] = facts.time_limit_seconds <= rules.max_runtime_seconds
            within["egress_origins"] = set(facts.egress_origins) <= set(rules.allowed_origins)
        elif isinstance(facts, TeardownFacts):
            within["runtime_millis"] = facts.runtime_millis <= self._time_limit * 1000
            within["observation_sha256"] = facts.observation_sha256 == digest(stored(self.observation.model_dump()))
        return [name for name, good in within.items() if not good]

    def observe(self, given: Any) -> None:
        """Checks the observation. It is trusted only once the teardown receipt confirms its digest."""
        self.observation = read_as(TaskObservation, given, "observation", "observation_refused")
        page, rules = self.observation.page, self.policy.rules
        if plain(page.text) != page.text or len(page.text.encode()) > rules.max_text_bytes:
            raise Refusal("observation_refused", "The observation is not plain text within max_text_bytes.")
        if origin_of(page.url) not in rules.allowed_origins:
            raise Refusal("origin_not_allowed", "The page ended at an origin that is not in allowed_origins.")

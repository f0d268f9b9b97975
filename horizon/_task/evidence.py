"""The folder that a task leaves, and its verification."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horizon._json import Json
from horizon._task.admission import Admission, read_as
from horizon._task.pipes import LONGEST_LINE
from horizon._task.policy import authentic
from horizon._task.receipts import ContextFacts, Receipt, SandboxFacts, SignedReceipt, TeardownFacts
from horizon._task.signing import digest, read_file, stored, write_new
from horizon._wire.results import Refusal, refusing_os_errors
from horizon.capture.files import private_folder

POLICY, SIGNATURE, OBSERVATION, SUMMARY = "policy.toml", "policy.toml.sig", "observation.json", "evidence.json"
_RECEIPTS = {facts.kind: f"receipt-{facts.kind}.json" for facts in (SandboxFacts, ContextFacts, TeardownFacts)}
_NAMES = {POLICY, SIGNATURE, OBSERVATION, SUMMARY, *_RECEIPTS.values()}


def files_of(admitted: Admission) -> dict[str, bytes]:
    """The summary comes last, so a folder that has one is whole."""
    files = {
        POLICY: admitted.policy.content,
        SIGNATURE: admitted.policy.signature,
        **{name: stored(admitted.envelopes[kind]) for kind, name in _RECEIPTS.items()},
        OBSERVATION: stored(admitted.observation.model_dump()),
    }
    sandbox, teardown = admitted.receipts[SandboxFacts.kind], admitted.receipts[TeardownFacts.kind]
    summary = {
        "version": 1,
        "task": admitted.task.model_dump(),
        "policy_id": admitted.policy.rules.id,
        "sha256": {name: digest(content) for name, content in files.items()},
        "sandbox": {"id": sandbox.sandbox_id, "launcher": admitted.envelopes[sandbox.kind]["key"], **sandbox.facts},
        "page": {
            "final_url": admitted.observation.page.url,
            **{name: fact for name, fact in teardown.facts.items() if name.startswith("blocked_")},
        },
    }
    return files | {SUMMARY: stored(summary)}


def outcome_of(admitted: Admission, folder: Path) -> Json:
    """What the command prints. It holds nothing that the page wrote."""
    return {
        "task_id": admitted.task.id,
        "policy_id": admitted.policy.rules.id,
        "runtime_class": admitted.receipts[SandboxFacts.kind].facts["runtime_class"],
        "observation": str(folder / OBSERVATION),
        "evidence": str(folder / SUMMARY),
        "truncated": admitted.observation.truncated,
        "blocked_connections_total": admitted.receipts[TeardownFacts.kind].facts["blocked_connections_total"],
    }


def _unusable(folder: Path, why: str | None) -> Refusal:
    return Refusal("evidence_path_refused", f"{folder} cannot take the evidence: {why}. Give --out a new folder.")


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[int]:
    """A new or empty folder, held open so that nothing can take its place. A new one goes again if it stays empty."""
    if sys.platform == "win32":
        raise _unusable(folder, "contained tasks need Linux")
    is_new = not os.path.lexists(folder)
    try:
        if folder.is_symlink():
            raise _unusable(folder, "it is a link")
        private_folder(folder)
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError as error:
        raise _unusable(folder, error.strerror) from None
    try:
        if os.listdir(handle):  # noqa: PTH208 - It is a descriptor.
            raise _unusable(folder, "it is not empty")
        if os.fstat(handle).st_uid != os.geteuid() or not os.access(folder, os.W_OK):
            raise _unusable(folder, "it is not yours to write to")
        os.fchmod(handle, 0o700)
        yield handle
    finally:
        os.close(handle)
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()


def write(admitted: Admission, folder: Path, handle: int) -> None:
    try:
        for name, content in files_of(admitted).items():
            write_new(name, content, handle)
    except OSError as error:
        raise _unusable(folder, error.strerror) from None


def _changed(words: str) -> Refusal:
    return Refusal("evidence_changed", words)


def _read_all(folder: Path) -> dict[str, bytes]:
    with refusing_os_errors(f"{folder} cannot be read"):
        found = {path.name for path in folder.iterdir()}
    if missing := _NAMES - found:
        raise _changed(f"The evidence lacks {', '.join(sorted(missing))}.")
    if added := found - _NAMES:
        raise _changed(f"{min(added)!r} is no part of the evidence.")
    if link := next((name for name in found if (folder / name).is_symlink()), None):
        raise _changed(f"{link} has become a link.")
    return {name: read_file(folder / name, "evidence_changed", LONGEST_LINE) for name in found}


def verify(folder: Path, trusted_key: str) -> Json:
    found = _read_all(folder)

    def parsed(name: str) -> Any:
        try:
            return json.loads(found[name])
        except (ValueError, RecursionError):
            raise _changed(f"{name} is no longer JSON.") from None

    policy = authentic(found[POLICY], found[SIGNATURE], trusted_key)
    first = parsed(_RECEIPTS[SandboxFacts.kind])
    task = read_as(Receipt, read_as(SignedReceipt, first, "sandbox receipt").receipt, "sandbox receipt").task
    admitted = Admission(policy, task, None)
    admitted.admit(SandboxFacts, first)
    of_policy = digest(policy.content), digest(policy.signature), policy.rules.browser_build or task.browser_build
    if (task.policy_sha256, task.signature_sha256, task.browser_build) != of_policy:
        raise _changed("The task ran under another policy or signature than these.")
    admitted.admit(ContextFacts, parsed(_RECEIPTS[ContextFacts.kind]))
    admitted.observe(parsed(OBSERVATION))
    admitted.admit(TeardownFacts, parsed(_RECEIPTS[TeardownFacts.kind]))
    for name, content in files_of(admitted).items():
        if found[name] != content:
            raise _changed(f"{name} has changed since the task ran.")
    return {"verified": True, **outcome_of(admitted, folder)}

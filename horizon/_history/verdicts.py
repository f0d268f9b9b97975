"""How a step ended, in the few words that the window, the report and the history share."""

from __future__ import annotations

from typing import Literal

Verdict = Literal["running", "waiting", "verified", "no_effect", "refused", "stopped", "failed", "done"]
UNMET_IF_DIVERGED: tuple[Verdict, ...] = ("verified", "done")
"""An action with one of these is `unexpected` after all, if its flow then fails to find what the step expects."""

_WAITING = {"approval_required", "handoff_pending", "user_active", "wait_handoff_pending"}
_STOPPED = {"cancelled", "stopped_by_person", "not_run", "unfinished", "wait_superseded", "wait_ownership_lost"}
_REFUSED = {
    "action_not_allowed", "approval_denied", "denied", "file_not_allowed", "handoff_declined",
    "host_not_allowed", "https_required", "invalid_input", "invalid_url", "limit_reached", "no_window",
    "observation_too_large", "panel_exists", "panel_owned", "port_not_allowed", "private_address_refused",
    "secret_origin_refused", "stale_observation", "unknown_secret", "unsupported_backend", "url_credentials_refused",
    "tab_changed", "idempotency_key_reused", "script_running",
}  # fmt: skip
_DONE = {
    "ok", "done", "commit", "dispatched", "dom_content_loaded", "load", "download", "completed", "recording", "paused",
    "stopped", "idle", "pending", "approved", "declined", "withdrawn", "superseded", "in_progress", "no_content",
    "dialog", "passed", "abandoned",
}  # fmt: skip
_VERDICTS: dict[str, Verdict] = {
    "running": "running",
    "verified": "verified",
    "unverified": "no_effect",
    "unexpected": "no_effect",
    **dict.fromkeys(_WAITING, "waiting"),
    **dict.fromkeys(_STOPPED, "stopped"),
    **dict.fromkeys(_REFUSED, "refused"),
    **dict.fromkeys(_DONE, "done"),
}


def verdict_of(outcome: str) -> Verdict:
    """Only `failed` is a failure: it was allowed, and did not work.

    `refused` is a rule or the person saying no, `waiting` waits for the person, and `stopped` was cut short.
    """
    return _VERDICTS.get(outcome, "failed")

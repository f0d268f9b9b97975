"""How a step ended, in the few words that the window, the report and the history share."""

from __future__ import annotations

from typing import Literal

Verdict = Literal["running", "verified", "no_effect", "refused", "failed", "done"]

_REFUSED = {
    "action_not_allowed", "approval_denied", "approval_required", "denied", "file_not_allowed", "handoff_pending",
    "host_not_allowed", "https_required", "invalid_input", "invalid_url", "limit_reached", "no_window",
    "observation_too_large", "panel_exists", "panel_owned", "port_not_allowed", "private_address_refused",
    "secret_origin_refused", "stale_observation", "unknown_secret", "unsupported_backend", "url_credentials_refused",
    "user_active", "tab_changed", "idempotency_key_reused", "script_running", "stopped_by_person",
}  # fmt: skip
_DONE = {
    "ok", "done", "commit", "dispatched", "dom_content_loaded", "load", "download", "completed", "recording", "paused",
    "stopped", "idle", "pending", "approved", "declined", "withdrawn", "superseded", "in_progress", "no_content",
    "dialog", "passed", "abandoned",
}  # fmt: skip
_JUDGED: dict[str, Verdict] = {"running": "running", "verified": "verified", "unverified": "no_effect"}


def verdict_of(outcome: str) -> Verdict:
    """`refused` is a rule or the person saying no. What was allowed and did not work has `failed`."""
    return _JUDGED.get(outcome) or ("done" if outcome in _DONE else "refused" if outcome in _REFUSED else "failed")

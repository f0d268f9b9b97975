"""Refusals for a browser that gave no answer."""

from __future__ import annotations

import logging

from horizon._wire.results import Refusal
from horizon.backends.contract import ScriptFailed, Unsupported

log = logging.getLogger(__name__)


def in_doubt() -> Refusal:
    message = "Input was sent, but the page did not say what came of it. Take a snapshot before you repeat anything."
    return Refusal("action_in_doubt", message)


def unanswered(error: Exception) -> Refusal:
    """For what went wrong in the browser before any input."""
    if isinstance(error, Unsupported):
        return Refusal("unsupported_backend", str(error))
    if isinstance(error, ScriptFailed):
        log.warning("Horizon's script failed in a page: %r", str(error)[:1000])
        return Refusal("internal_error", "Horizon's script failed in this page. Try again, or see Horizon's log.")
    message = "The page did not answer: it is busy, or between documents. Try again; navigate or reload to replace it."
    return Refusal("page_unresponsive", message)

"""The names and refusals of remote browsers that the app needs without importing Selenium."""

from __future__ import annotations

from horizon._guard.policy import Policy
from horizon._wire.results import Refusal

SAFARI, REMOTE = "safari", "remote"
"""The backends whose browsers are outside the egress proxy."""
LEASES_FILE = "remote-sessions.json"


def require_unrestricted(policy: Policy) -> None:
    if policy.restricts_addresses:
        message = (
            "This workspace's policy limits where a browser may go, which cannot be enforced on a remote target or on "
            "Safari. Use chromium or firefox."
        )
        raise Refusal("action_not_allowed", message)


def still_allocating() -> Refusal:
    message = (
        "The provider has not answered yet. Do not ask again: if it opens a session, its panel appears in browser_list."
    )
    return Refusal("remote_allocation_unknown", message)

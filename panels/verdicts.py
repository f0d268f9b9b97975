"""How each verdict looks, wherever it is shown. Each has an icon and a word, never a colour alone."""

from __future__ import annotations

from typing import NamedTuple

from horizon._person import Verdict


class Look(NamedTuple):
    word: str
    icon: str
    tone: str


VERDICTS: dict[Verdict, Look] = {
    "running": Look("", "more", "accent"),
    "waiting": Look("Waiting", "hand", "attention"),
    "done": Look("", "agent", "accent"),
    "verified": Look("Verified", "check", "good"),
    "no_effect": Look("No effect", "none", "attention"),
    "refused": Look("Refused", "shield", "muted"),
    "stopped": Look("Stopped", "stop", "muted"),
    "failed": Look("Failed", "close", "bad"),
}

"""Who may steer a panel: an agent's ownership, and the person's takeovers, handoffs and pauses."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from horizon._wire.results import Refusal
from horizon.backends.bounded_dict import BoundedDict

IDLE_CLAIM_SECONDS = 300.0
USER_ACTIVE_SECONDS = 5.0
_KEPT_HANDOFFS = 16


class ClientQuestion(NamedTuple):
    """An approval, as an agent's client shows it to the person."""

    request_id: str
    panel_id: str
    message: str


@dataclass(frozen=True)
class Agent:
    """Callers with the same name and no `session` are one agent. An agent with a session ends with its connection."""

    name: str
    session: str = ""
    project: Path | None = field(default=None, compare=False)
    reply_bytes: int | None = field(default=None, compare=False)
    """The size at which its client truncates a reply."""
    reply_seconds: int | None = field(default=None, compare=False)
    """How soon a call must answer, for its client not to give it up."""
    ask_person: Callable[[ClientQuestion], Awaitable[bool | None]] | None = field(default=None, compare=False)
    """Puts an approval to the person in its client. It gives None if no person answered."""


@dataclass
class Handoff:
    agent: Agent
    reason: str
    request_id: str = field(default_factory=lambda: f"h{secrets.token_hex(4)}")
    state: Literal["pending", "done", "declined"] = "pending"
    note: str = ""
    answered: asyncio.Event = field(default_factory=asyncio.Event)


def paused() -> Refusal:
    return Refusal("user_active", "The person has paused all agents. Tell your user, and go on once they resume.")


class PanelControl:
    def __init__(self, changed: Callable[[], None], clock: Callable[[], float] = time.monotonic) -> None:
        self.handoff: Handoff | None = None
        """The handoff that is pending."""
        self.handoffs = BoundedDict[str, Handoff](_KEPT_HANDOFFS)
        self.last_owner: Agent | None = None
        """The owner, also once its claim has idled out."""
        self.calls_running = 0
        self.held = False
        """The person has taken over, until they hand back."""
        self.paused = False
        """The person has paused every agent."""
        self.in_doubt = False
        """An action's outcome is unknown, and the policy wants the person to look before another is taken."""
        self.returning: asyncio.Task[None] | None = None
        """The person has handed back, and their last input is still taking effect."""
        self.parting_note = ""
        """The person's note from a hand-back with no handoff, kept until the owner has been told."""
        self._changed = changed
        self._clock = clock
        self._claim_ends = 0.0
        self._person_leaves = 0.0

    @property
    def owner(self) -> Agent | None:
        lasts = self.handoff or self.calls_running or self._kept or self._clock() < self._claim_ends
        return self.last_owner if lasts else None

    @property
    def _kept(self) -> bool:
        return self.held or self.paused

    @property
    def person_at_work(self) -> bool:
        return self._clock() < self._person_leaves

    @property
    def user_active(self) -> bool:
        return self._kept or self.person_at_work

    def seconds_to_next_change(self) -> float | None:
        """How long until `owner` or `user_active` changes just because time passes."""
        now = self._clock()
        return min((at - now for at in (self._claim_ends, self._person_leaves) if at > now), default=None)

    async def after_return(self) -> None:
        if self.returning:
            await asyncio.wait([self.returning])

    def take_parting_note(self, agent: Agent) -> str:
        if self.last_owner not in (agent, None):
            return ""
        note, self.parting_note = self.parting_note, ""
        return note

    def require_ownable(self, agent: Agent) -> None:
        if (owner := self.owner) and owner != agent:
            message = "Another agent owns this panel. You can read it; to act, create a panel of your own."
            raise Refusal("panel_owned", message, owner=owner.name)

    def require_free(self, agent: Agent) -> None:
        self.require_ownable(agent)
        if self.handoff:
            message = "The person has been asked to take over. Wait with browser_handoff and resume_request_id."
            raise Refusal("handoff_pending", message, request_id=self.handoff.request_id)
        if self.paused:
            raise paused()
        if self.held:
            message = "The person has taken this panel over. Wait for them to hand it back with browser_handoff."
            raise Refusal("user_active", message)
        if self.user_active:
            raise Refusal(
                "user_active", "The person is using this panel. Try again in a few seconds, after a snapshot."
            )

    def claim(self, agent: Agent) -> None:
        is_new = self.owner != agent
        self.last_owner = agent
        self._claim_ends = self._clock() + IDLE_CLAIM_SECONDS
        if is_new:
            self._changed()

    def keep_alive(self, agent: Agent) -> None:
        if self.owner == agent:
            self.claim(agent)

    def release(self, agent: Agent) -> None:
        if self.last_owner in (agent, None):
            self.answer("declined", "Withdrawn: the agent released the panel.")
            self.leave(agent)

    def leave(self, agent: Agent) -> None:
        """End the agent's claim. Its handoff stays pending, so that it can resume that when it is back."""
        if self.last_owner == agent:
            self.last_owner = None
        self._changed()

    def person_acted(self) -> None:
        was_active = self.person_at_work
        self._person_leaves = self._clock() + USER_ACTIVE_SECONDS
        if owner := self.owner:
            self.claim(owner)
        if not was_active:
            self._changed()

    def _settle_claim(self) -> None:
        """Renew a live claim, since waiting for the person is not idling, and drop an expired one for good."""
        self.last_owner = self.owner
        if self.last_owner:
            self.claim(self.last_owner)

    def hold(self) -> None:
        self._settle_claim()
        self.held = True
        self._changed()

    def doubt(self) -> None:
        self.in_doubt = True
        self._changed()

    def pause(self, paused: bool) -> None:
        self._settle_claim()
        self.paused = paused

    def ask_person(self, agent: Agent, reason: str) -> Handoff:
        self.claim(agent)
        self.handoff = handoff = Handoff(agent, reason)
        self.handoffs[handoff.request_id] = handoff
        self._changed()
        return handoff

    def answer(self, state: Literal["done", "declined"], note: str = "") -> None:
        if handoff := self.handoff:
            self._settle_claim()
            self.handoff = None
            handoff.state, handoff.note = state, note
            handoff.answered.set()

    def step_back(self) -> None:
        """Stop counting the person as at work. They may still hold the panel."""
        self._person_leaves = 0.0

    def hand_back(self, state: Literal["done", "declined"] = "done", note: str = "") -> None:
        if note and not self.handoff:
            self.parting_note = note
        self.answer(state, note)
        if self.held:
            self._settle_claim()
        self.held = self.in_doubt = False
        self.step_back()
        self._changed()

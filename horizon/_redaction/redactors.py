"""Removes from a workspace's text what each audience may not read: the person, an agent, or a file."""

from __future__ import annotations

from collections.abc import Callable

from horizon._guard.policy import Policy
from horizon._redaction.store import SecretStore
from horizon.capture.known_secrets import passwords
from horizon.capture.masking import Masker
from horizon.capture.personal_data import redact


class Redactors:
    def __init__(self, store: SecretStore, workspace_key: str) -> None:
        self.store = store
        self.typed_by_person = store.typed_by_person[workspace_key]

    def for_person(self, text: str) -> str:
        """Without configured secrets, and without the passwords that the person typed: others may see the window."""
        return passwords(self.typed_by_person.values.whole).replace(self.store.scrub(text))

    def for_timeline(self, panel_id: str | None, text: str) -> str:
        """The same, and without those that an agent typed in this panel. They would outlast the page there."""
        typed, text = self.store.typed_by_anyone.get(panel_id or ""), self.for_person(text)
        return passwords(typed.values.whole).replace(text) if typed else text

    def for_agent(self, policy: Policy) -> Callable[[str], str]:
        """The same, and without personal data where the policy says so."""
        return (lambda text: redact(self.for_person(text))) if policy.redact_personal else self.for_person

    def for_files(self, panel_id: str) -> Masker:
        """Without configured secrets, what anyone typed into a secret field, credentials and personal numbers."""
        typed = self.store.typed_by_anyone[panel_id]
        return Masker(configured=lambda: self.store.configured, typed=lambda: typed.values)

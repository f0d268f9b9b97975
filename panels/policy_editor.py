"""The dialog that shows and edits a workspace's policy."""

from __future__ import annotations

import os

from PySide6.QtWidgets import QGridLayout, QWidget
from shiboken6 import isValid

from horizon._json import Json
from horizon._person import INPUT_ACTIONS, Person, Policy, Refusal, WorkspaceState, invalid
from horizon.panels.kit.choices import Checkbox, ChoiceRow
from horizon.panels.kit.sheet import Sheet
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, column, field, row
from horizon.panels.sidebar import title_of

_ANY = "*"
_LISTS = {
    "allowed_hosts": ("Allowed hosts", "None. Write shop.example, *.cdn.example, or * for any"),
    "allowed_ports": ("Allowed ports", "None. Write 443, 8443, or * for any"),
    "refused_actions": ("Refused actions", "None. Write set_files, drag"),
    "file_roots": ("File folders", ""),
    "max_observation_bytes": ("Largest reply", "In bytes"),
}
_SWITCHES = {
    "require_https": "HTTPS only",
    "allow_private": "Allow private addresses",
    "allow_evaluate": "Allow scripts",
    "allow_selectors": "Allow CSS selectors",
    "allow_downloads": "Allow downloads",
    "allow_mocks": "Allow mocks",
    "allow_storage": "Allow access to cookies and storage",
    "redact_personal": "Mask cards, ids and IBANs",
    "approve_loopback": "Ask on local pages too",
    "record_steps": "Keep pictures of steps",
}


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


class PolicyEditor(Sheet):
    def __init__(self, window: QWidget, person: Person, workspace: WorkspaceState) -> None:
        preset = ChoiceRow({"open": "Open", "guarded": "Guarded"}, lambda name: self._fill(Policy(preset=name)))
        approve = ChoiceRow({"none": "Nothing", "commitments": "Commitments", "all": "Every action"})
        texts = {key: field(*words, longest=100_000) for key, words in _LISTS.items()}
        checks = {key: Checkbox(words) for key, words in _SWITCHES.items()}
        form, switches, problem = QGridLayout(), QGridLayout(), Label(tone="bad")
        parts = {"Preset": preset, **{_LISTS[key][0]: one for key, one in texts.items()}, "Ask me about": approve}
        for line, (words, part) in enumerate(parts.items()):
            form.addWidget(LineLabel(words, "muted"), line, 0)
            form.addWidget(part, line, 1)
            part.setProperty("compact", True)
        for place, check in enumerate(checks.values()):
            switches.addWidget(check, place // 2, place % 2)
        form.setColumnStretch(1, 1)
        form.setHorizontalSpacing(16)
        switches.setVerticalSpacing(2)
        save = Button("Save", "", lambda: person.app.tasks.spawn(self._save(), "save a policy"), "primary")
        foot = row(
            LineLabel("Kept in config.toml", "muted", 12),
            STRETCH,
            Button("Cancel", "", lambda: self.cancel(), "plain"),
            save,
        )
        title = LineLabel(f"Policy of {title_of(workspace)}", pixels=15, weight=600)
        super().__init__(
            window,
            "Policy",
            column(title, 4, form, 2, switches, problem, foot, spacing=8, margins=(20, 16, 20, 16)),
            580,
        )
        self._person, self._workspace = person, workspace
        self._preset, self._approve, self._texts, self._checks, self._problem = preset, approve, texts, checks, problem
        self.insistent = True
        problem.hide()
        self._fill(workspace.policy)
        self._reset = False
        self.open(save)

    def _fill(self, policy: Policy) -> None:
        self._reset = True
        self._preset.choose(policy.preset)
        self._approve.choose(policy.approve)
        shown = {
            "allowed_hosts": _ANY if policy.allowed_hosts is None else ", ".join(policy.allowed_hosts),
            "allowed_ports": _ANY if policy.allowed_ports is None else ", ".join(map(str, policy.allowed_ports)),
            "refused_actions": ", ".join(one for one in INPUT_ACTIONS if one not in policy.allowed_actions),
            "file_roots": os.pathsep.join(map(str, policy.file_roots or ())),
            "max_observation_bytes": str(policy.max_observation_bytes),
        }
        for key, text in shown.items():
            self._texts[key].setText(text)
        none = "The agent's project" if policy.file_roots is None else "None"
        self._texts["file_roots"].setPlaceholderText(f"{none}. Write full paths, with {os.pathsep} between them")
        for key, check in self._checks.items():
            check.setChecked(getattr(policy, key))
        self._start = self._values()

    def _values(self) -> Json:
        """What the form says, by policy key. None means the preset's value. Raises Refusal."""
        text = {key: one.text().strip() for key, one in self._texts.items()}
        guarded, refused = self._preset.chosen == "guarded", _items(text["refused_actions"])
        if unknown := set(refused) - set(INPUT_ACTIONS):
            raise invalid(f"There is no action {unknown.pop()}. The actions are {', '.join(INPUT_ACTIONS)}.")
        if guarded and text["allowed_ports"] == _ANY:
            raise invalid("A guarded policy lists its ports.")

        def number(word: str) -> int | str:
            return int(word) if word.isdecimal() and len(word) < 19 else word

        return {
            "allowed_hosts": None if text["allowed_hosts"] == _ANY and not guarded else _items(text["allowed_hosts"]),
            "allowed_ports": None if text["allowed_ports"] == _ANY else [*map(number, _items(text["allowed_ports"]))],
            "allowed_actions": [one for one in INPUT_ACTIONS if one not in refused],
            "file_roots": [one.strip() for one in text["file_roots"].split(os.pathsep) if one.strip()] or None,
            "max_observation_bytes": number(text["max_observation_bytes"].replace(",", "")) or None,
            "approve": self._approve.chosen,
            **{key: check.isChecked() for key, check in self._checks.items()},
        }

    async def _save(self) -> None:
        try:
            values = self._values()
            changes = {key: value for key, value in values.items() if value != self._start[key]}
            if "approve" in changes:  # Setting `approve` alone would turn `approve_loopback` on.
                changes["approve_loopback"] = values["approve_loopback"]
            if self._reset:
                changes = {"preset": self._preset.chosen, **dict.fromkeys(values), **changes}
            if changes:
                await self._person.edit_policy(self._workspace.key, changes)
        except Refusal as refusal:
            if isValid(self):
                self._problem.setText(str(refusal))
                self._problem.show()
        else:
            if isValid(self):
                self.dismiss()

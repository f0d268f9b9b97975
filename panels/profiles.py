"""The Profiles dialog: it opens a panel on one of the workspace's profiles, makes one, signs one in, or deletes one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QSizePolicy
from shiboken6 import isValid

from horizon._person import CopyReport, OwnBrowser, Profile, WantedProfile
from horizon.panels.kit.choices import Checkbox, ChoiceRow
from horizon.panels.kit.sheet import PADDING, Sheet, question
from horizon.panels.kit.toast import toasting_refusals
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, LineLabel, column, field, row, scroll_area, styled
from horizon.panels.sidebar import title_of
from horizon.panels.sign_in_copy import SignInCopySheet

if TYPE_CHECKING:
    from horizon.panels.window import Window

_LIST_HEIGHT = 190


class ProfilesSheet(Sheet):
    def __init__(self, window: Window) -> None:
        def make(then: Callable[[Profile, bool | None], None] = self._make) -> None:
            if name.text().strip():
                then(Profile(name.text().strip(), engine.chosen), False if unattended.isChecked() else None)
            else:
                name.setFocus()

        workspace = window.workspace or window.person.workspace(window.current_key)
        name = field("Name of a new profile", "A new profile, such as work", 64)
        scroller = scroll_area(_LIST_HEIGHT)
        engine = ChoiceRow({one: one.title() for one in window.app.engines})
        title = LineLabel(f"Profiles of {title_of(workspace)}", pixels=15, weight=600)
        heading = row(title, STRETCH, Button("Close", "close", lambda: self.dismiss()))
        words = Label("A profile keeps its sign-ins. Every agent in this workspace can use it.", "muted")
        engine.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        unattended = Checkbox("For unattended jobs")
        unattended.setToolTip("Its cookies are not encrypted with the system keyring, so it opens while that is locked")
        copying = Button("Create with my sign-in…", "", lambda: make(self._copy_sign_in), "plain")
        adding = (
            row(name, engine, spacing=8),
            row(unattended, STRETCH, copying, Button("Create", "", make, "primary"), spacing=8),
        )
        super().__init__(
            window, "Profiles", column(heading, words, scroller, *adding, spacing=10, margins=PADDING), 560
        )
        self._window, self._workspace, self._scroller = window, workspace, scroller
        name.returnPressed.connect(make)
        window.app.tasks.spawn(self._load(), "list the profiles")
        self.open(name)

    async def _load(self) -> None:
        rows = await self._window.person.profiles(self._workspace)
        if isValid(self):
            none = row(STRETCH, LineLabel("There are none yet.", "muted"), STRETCH, margins=(0, 70, 0, 0))
            self._scroller.setWidget(
                styled("rows", column(*(map(self._row, rows) if rows else [none]), STRETCH, spacing=0))
            )

    def _row(self, profile: Profile) -> QFrame:
        words = (
            Glyph("person"),
            LineLabel(profile.name, weight=600),
            LineLabel(profile.backend.title(), "muted"),
        )
        opening = Button("Open", "", lambda: self._open(profile), "plain")
        copying = Button("Use my sign-in…", "", lambda: self._copy_sign_in(profile), "plain")
        deleting = Button(f"Delete {profile.name}", "trash", lambda: self._ask_to_delete(profile))
        return styled("session", row(*words, STRETCH, copying, opening, deleting, spacing=8, margins=(8, 5, 4, 5)))

    def _make(self, profile: Profile, keyring: bool | None) -> None:
        async def making() -> None:
            with toasting_refusals(self._window):
                await self._window.person.make_profile(self._workspace, profile, keyring)
                if isValid(self) and self.isVisible():
                    self._open(profile)

        self._window.app.tasks.spawn(making(), "make a profile")

    def _copy_sign_in(self, profile: Profile, keyring: bool | None = None) -> None:
        async def copy(browser: OwnBrowser, sites: str) -> CopyReport:
            wanted = WantedProfile(profile.name, profile.backend, keyring)
            return await person.copy_sign_in_to_profile(workspace, wanted, browser, sites)

        person, workspace = self._window.person, self._workspace
        self.dismiss()
        SignInCopySheet(self._window, person, f"the profile {profile.name}", copy)

    def _open(self, profile: Profile) -> None:
        self.dismiss()
        self._window.opener.new_panel(None, self._workspace.key, backend=profile.backend, profile=profile.name)

    def _ask_to_delete(self, profile: Profile) -> None:
        async def deleting() -> None:
            with toasting_refusals(window):
                await window.person.delete_profile(self._workspace, profile)
            await self._load()

        def delete() -> None:
            window.app.tasks.spawn(deleting(), "delete a profile")

        window, words = self._window, "Its cookies and site storage are deleted, so its sites sign you out."
        question(window, f"Delete the profile {profile.name}?", words, "Delete", delete, kind="danger")

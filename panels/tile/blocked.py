"""The strip that shows which hosts the policy has kept a panel from, and lets the person allow them."""

from __future__ import annotations

import functools

from PySide6.QtWidgets import QFrame

from horizon._person import ALLOWABLE, Block, PanelState, Person, Refusal, allowing
from horizon.panels.kit.menus import Command, show_menu
from horizon.panels.kit.toast import toast
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Line, row

WHY = {
    "invalid_url": "It is not a web address. Try one like example.org.",
    "url_credentials_refused": "Leave the name and password out; the site will ask.",
    "https_required": "This workspace's policy allows only HTTPS.",
    "private_address_refused": "It is a private address, which this workspace's policy keeps out.",
    "host_not_allowed": "This workspace's policy does not list that host.",
    "port_not_allowed": "This workspace's policy does not list that port.",
}
_MOST_LISTED = 20


class BlockedStrip(QFrame):
    def __init__(self, person: Person, panel: PanelState) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._person, self._panel = person, panel
        self._dismissed: set[str] = set()
        self._latest, self._others = Line(weight=500), Line(tone="muted")
        self._review = Button("Review", "", self._show_all)
        ending = self._review, Button("Dismiss", "close", self._dismiss)
        self.setLayout(
            row(Glyph("shield", tone="attention"), self._latest, self._others, STRETCH, *ending, margins=(12, 4, 6, 4))
        )
        self.setMinimumWidth(1)

    def refresh(self) -> None:
        blocks = self._panel.standing_blocks()
        self.setVisible(any(str(block) not in self._dismissed for block in blocks))
        if blocks:
            self._latest.setText(f"Blocked {blocks[0].host}:{blocks[0].port}")
            self._others.setText(f"and {len(blocks) - 1} more" * (len(blocks) > 1))

    def _dismiss(self) -> None:
        self._dismissed = set(map(str, self._panel.standing_blocks()))
        self.refresh()

    def _show_all(self) -> None:
        """In a menu, which stands still: a page cannot slip another host under the pointer."""

        def command(block: Block) -> Command:
            what = ALLOWABLE.get(block.code)
            run = functools.partial(self._allow, block)
            if what is None:
                return Command(
                    f"{block.host}:{block.port}: {block.reason or block.code.replace('_', ' ')}",
                    "shield",
                    run,
                    enabled=False,
                )
            return Command(
                f"Allow {block.host}"
                if what == "host"
                else f"Allow port {block.port}, for {block.host} and all others",
                "check",
                run,
            )

        show_menu(self._review, map(command, self._panel.standing_blocks()[:_MOST_LISTED]))

    def _allow(self, block: Block) -> None:
        async def allow() -> None:
            try:
                await self._person.edit_policy(panel.workspace_key, allowing(panel.policy, block))
            except Refusal as refusal:
                return toast(window, str(refusal), failed=True)
            return toast(window, "The policy allows it now. Reload the page to fetch what was blocked.")

        panel, window = self._panel, self.window()
        self._person.app.tasks.spawn(allow(), "allow a blocked host")

"""The strip that shows which hosts the policy has kept a panel from, and lets the person allow them."""

from __future__ import annotations

import functools

from horizon._person import ALLOWABLE, Block, PanelState, Person, allowing
from horizon.panels.kit.menus import Command, show_menu
from horizon.panels.kit.toast import toast, toasting_refusals
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip

WHY = {
    "invalid_url": "It is not a web address. Try one like example.org.",
    "url_credentials_refused": "Leave the name and password out; the site will ask.",
    "https_required": "This workspace's policy allows only HTTPS.",
    "private_address_refused": "It is a private address, which this workspace's policy keeps out.",
    "host_not_allowed": "This workspace's policy does not list that host.",
    "port_not_allowed": "This workspace's policy does not list that port.",
}
_MOST_LISTED = 20


class BlockedStrip(Strip):
    def __init__(self, person: Person, panel: PanelState) -> None:
        super().__init__()
        self._person, self._panel = person, panel
        self._dismissed: set[str] = set()
        self._latest, self._others = LineLabel(weight=500), LineLabel(tone="muted")
        self._review = Button("Review", "", self._show_all)
        ending = self._review, Button("Dismiss", "close", self._dismiss)
        self.lay_out(Glyph("shield", tone="attention"), self._latest, self._others, STRETCH, *ending)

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
        """A menu does not change while it is open, so a page cannot slip another host under the pointer."""

        def command(block: Block) -> Command:
            what = ALLOWABLE.get(block.code)
            run = functools.partial(self._allow, block)
            if what is None:
                reason = block.reason or block.code.replace("_", " ")
                return Command(f"{block.host}:{block.port}: {reason}", "shield", run, enabled=False)
            allowed = block.host if what == "host" else f"port {block.port}, for {block.host} and all others"
            return Command(f"Allow {allowed}", "check", run)

        show_menu(self._review, map(command, self._panel.standing_blocks()[:_MOST_LISTED]))

    def _allow(self, block: Block) -> None:
        async def allow() -> None:
            with toasting_refusals(window):
                await self._person.edit_policy(panel.workspace_key, allowing(panel.policy, block))
                toast(window, "The policy allows it now. Reload the page to fetch what was blocked.")

        panel, window = self._panel, self.window()
        self._person.app.tasks.spawn(allow(), "allow a blocked host")

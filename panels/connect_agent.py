"""How to connect an agent: in the empty window, and as a dialog."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QWidget

from horizon._person import WorkspaceState, set_up
from horizon.panels.kit import icons
from horizon.panels.kit.choices import ChoiceRow
from horizon.panels.kit.sheet import PADDING, Sheet
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, LineLabel, code_box, column, row, styled
from horizon.panels.kit.wording import counted

_CLIENTS = {"claude": "Claude Code", "codex": "Codex", "cursor": "Cursor", "gemini": "Gemini", "vscode": "VS Code"}
_WIDTH = 560


class SetUp(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._advice, self.text = LineLabel(tone="muted"), code_box("Set-up")
        self.text.setFixedHeight(104)
        self.copy = Button("Copy", "copy", self._copy, "primary", worded=True)
        self._workspace: str | None = None
        self._choices = choices = ChoiceRow(_CLIENTS, self._show)
        self._show(choices.chosen)
        self.setLayout(column(choices, self.text, row(self._advice, STRETCH, self.copy), spacing=10))

    def lead_to(self, workspace: WorkspaceState | None) -> None:
        """An agent reaches a project's workspace by its folder, and the default one with no name."""
        name = None
        if workspace and workspace.key.startswith("name:") and workspace.name != "default":
            name = workspace.name
        if name != self._workspace:
            self._workspace = name
            self._show(self._choices.chosen)

    def _show(self, client: str) -> None:
        advice, text = set_up(client, self._workspace)
        self._advice.setText(advice.replace("Run this:", "Run this in a terminal:").removesuffix(":"))
        self.text.setPlainText(text)
        self.copy.restyle("Copy", "copy")

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self.copy.restyle("Copied", "check")


def show_connect_dialog(window: QWidget, workspace: WorkspaceState | None) -> None:
    title, set_up_box = "Connect an agent", SetUp()
    set_up_box.lead_to(workspace)
    heading = row(LineLabel(title, pixels=15, weight=600), STRETCH, Button("Close", "close", lambda: sheet.dismiss()))
    words = Label("Agents reach Horizon over MCP. Each project folder gets a workspace of its own.", "muted")
    sheet = Sheet(window, title, column(heading, words, 6, set_up_box, margins=PADDING), _WIDTH)
    sheet.open(set_up_box.copy)


class Welcome(QWidget):
    """Takes the board's place while a workspace shows no panel."""

    def __init__(
        self, new_panel: Callable[[], object], demo: Callable[[], object], reveal: Callable[[], object]
    ) -> None:
        super().__init__()
        title = Label("Watch your agents browse", pixels=24, weight=600).centred()
        words = Label("Connect an agent, and its browsers appear here. Take over whenever you like.", "muted", 14)
        self.set_up = SetUp()
        card = styled(
            "card", column(LineLabel("Connect an agent", weight=600), self.set_up, spacing=10, margins=(16, 14, 16, 14))
        )
        self._reveal = Button("Show hidden panels", "hide", reveal, "plain", worded=True)
        others = (
            Button("Open a panel", "add", new_panel, "plain", worded=True),
            Button("Run the demo", "play", demo, "plain", worded=True),
        )
        middle = QWidget()
        offers = row(STRETCH, self._reveal, *others, STRETCH, spacing=8)
        middle.setLayout(column(row(Glyph(icons.LOGO, 64)), 8, title, words.centred(), 16, card, 10, offers))
        middle.setMaximumWidth(_WIDTH)
        across = row(STRETCH, middle, STRETCH)
        across.setStretchFactor(middle, 100)
        self.setLayout(column(STRETCH, across, STRETCH, 30))
        self.setMinimumSize(1, 160)
        self.setFocusProxy(others[0])

    def show_hidden(self, count: int) -> None:
        self._reveal.restyle(f"Show {counted(count, 'hidden panel')}")
        self._reveal.setVisible(count > 0)

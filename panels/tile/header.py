"""A tile's header: navigation, the address and the owner. When narrow it hides buttons, which the menu also has."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from horizon._person import PanelCommands, PanelState
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.widgets import Button, Glyph, row, tip
from horizon.panels.kit.wording import dotted
from horizon.panels.shortcuts import Keys
from horizon.panels.tile.address_bar import AddressBar

_WIDE, ROOMY, MEDIUM, SNUG = 900, 780, 540, 370


class OwnerChip(QWidget):
    """Says who is at the controls."""

    def __init__(self) -> None:
        super().__init__()
        self._look = ("", "agent", "muted", 0)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    @property
    def words(self) -> str:
        return self._look[0]

    def say(self, words: str, icon: str, tone: str, widest: int, meaning: str) -> None:
        self.setToolTip(tip(meaning))
        self.setAccessibleName(meaning)
        if paint.width_of(words, theme.font(12, 600)) > widest:  # "Claude Code 2" becomes "Claude 2".
            words = re.sub(r" \D.*?( \d+)?$", r"\1", words)
        if (words, icon, tone, widest) != self._look:
            self._look = words, icon, tone, widest
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(min(math.ceil(paint.width_of(self.words, theme.font(12, 600))), self._look[3]) + 32, 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        place, (words, icon, tone, _) = QRectF(self.rect()), self._look
        with paint.painter_on(self) as painter:
            paint.fill(painter, place, 12, theme.colour(tone, 0.13))
            icons.draw(painter, icon, tone, paint.square(7, 12, 13))
            room, font = place.adjusted(23, 0, -8, 0), theme.font(12, 600)
            paint.line(painter, room, words, font, tone, cut=Qt.TextElideMode.ElideMiddle)


class Header(QWidget):
    dragged = Signal(QPoint)
    dropped = Signal()
    maximise_asked = Signal()
    close_asked = Signal()
    menu_asked = Signal()

    def __init__(self, panel: PanelState, person: PanelCommands, toggle_control: Callable[[], None]) -> None:
        super().__init__()
        self._panel = panel
        self.maximised = self.alone = False
        self.address, self.chip = AddressBar(person.redacted), OwnerChip()
        self._grip = Glyph("grip", 14, "faint")
        self._grip.setCursor(Qt.CursorShape.OpenHandCursor)
        self._grip.setToolTip("Drag to move")
        self._back = Button("Back", "back", person.back, keys=Keys.BACK)
        self._forward = Button("Forward", "forward", person.forward, keys=Keys.FORWARD)
        self._reload = Button("Reload", "reload", person.reload, keys=Keys.RELOAD)
        self._control = Button("Take over", "hand", toggle_control, keys=Keys.TAKE_OVER)
        self._maximise = Button("Maximise", "maximise", self.maximise_asked.emit, keys=Keys.MAXIMISE)
        self.more = Button("Panel menu", "more", self.menu_asked.emit)
        self._close = Button("Close panel", "close", self.close_asked.emit)
        self.extras = row(spacing=2)
        going = self._grip, self._back, self._forward, self._reload
        ending = self._control, self.extras, self._maximise, self.more, self._close
        self.setLayout(row(*going, 4, self.address, 6, self.chip, 3, *ending, spacing=0, margins=(5, 6, 6, 6)))
        self.setFixedHeight(40)
        self.setMinimumWidth(1)
        self.setFocusProxy(self.address)

    def refresh(self) -> None:
        panel, control, width = self._panel, self._panel.control, self.width()
        remote = panel.opened.remote
        place = " ".join(filter(None, (f"on {remote.target}", remote.device.name))) if remote else ""
        title = dotted(panel.label, panel.page.title, place, panel.opened.profile)
        # A person who may be about to sign in must see the host.
        label = "" if control.handoff or control.user_active else title
        self.address.show_page(panel.page.url, title, label, panel.is_secure)
        owner = control.owner
        engine = remote.target if remote else panel.opened.backend.title()
        widest = 130 if width >= MEDIUM else 60
        if control.held or (owner and control.person_at_work):
            waits = f" {owner.name} waits." if owner else ""
            self.chip.say("You", "person", "attention", widest, f"You are using this {engine} panel.{waits}")
        elif owner:
            icon, tone = ("pause", "muted") if control.paused else ("agent", theme.agent_tone(owner.name))
            self.chip.say(owner.name, icon, tone, widest, f"{owner.name} owns this {engine} panel, {panel.id}.")
        else:
            self.chip.say(engine, "globe", "muted", 130, f"No agent owns this {engine} panel, {panel.id}.")
        self.chip.setVisible(bool(owner and not (control.held or control.handoff)) or width >= SNUG)
        self._control.restyle(worded=width >= _WIDE)
        steerable = owner is not None and panel.capabilities.manual_steering
        self._control.setVisible(steerable and width >= SNUG and not (control.handoff or control.held))
        self._maximise.restyle(*(("Show all panels", "restore") if self.maximised else ("Maximise", "maximise")))
        self._maximise.setVisible(not self.alone and width >= MEDIUM)
        self._grip.setVisible(not (self.alone or self.maximised))
        for button, is_open in zip((self._back, self._forward), panel.page.ways, strict=True):
            if button.hasFocus() and not is_open:
                self.address.setFocus()  # Qt would pass it to the next button, for the next Enter to press.
            button.setEnabled(is_open)
        self._forward.setVisible(width >= MEDIUM)
        for button in (self._back, self._reload, self._close):
            button.setVisible(width >= SNUG)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()  # So that the moves come here.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dropped.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.maximise_asked.emit()

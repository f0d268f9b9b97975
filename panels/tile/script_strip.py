"""The strip that shows the progress of a running script or flow, and lets the person stop it."""

from __future__ import annotations

from horizon._person import PanelCommands, PanelState
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip
from horizon.panels.kit.wording import counted

# Most scripts are over in a moment, and the page would only jump for them.
_DELAY_MILLIS = 600


class ScriptStrip(Strip):
    def __init__(self, panel: PanelState, commands: PanelCommands) -> None:
        super().__init__()
        self._panel = panel
        self._title, self._progress = LineLabel(weight=500), LineLabel(tone="muted")
        self.stop = Button("Stop", "stop", commands.stop_script, "plain", worded=True)
        self.lay_out(Glyph("play", tone="accent"), self._title, self._progress, STRETCH, self.stop)
        self.hide()
        self._due = timer(self, _DELAY_MILLIS, lambda: self.setVisible(panel.run is not None))

    def refresh(self) -> None:
        if (run := self._panel.run) is None:
            self._due.stop()
            self.hide()
            return
        self._title.setText(f"Running “{run.title}”" if run.title else "Running a script")
        failed = f", {run.steps_failed} failed" if run.steps_failed else ""
        self._progress.setText(f"{counted(run.steps_verified, 'step')} verified{failed}")
        if self.isHidden() and not self._due.isActive():
            self._due.start()

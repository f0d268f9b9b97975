"""The app in the test's own process, on the scripted backend. Calls go straight to the gate."""

import logging

import pytest

from horizon._config.file import Config
from horizon._core.app import App
from horizon._core.control import Agent
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS
from horizon._wire.home import Home
from tests.support.scripted import ScriptedEngine


class Stage:
    def __init__(self, app):
        self.app = app
        self.workspace = app.workspace("name:tests")
        self.records = []
        app.history.on_finished.append(self.records.append)

    def configure(self, toml):
        self.app.home.config.write_text(toml)

    async def call(self, tool, agent="Ada", **arguments):
        """`tool` is a declared tool, or the name of one without its `browser_`."""
        tool = TOOLS[f"browser_{tool}"] if isinstance(tool, str) else tool
        if "panel_id" in tool.arguments.model_fields and "panel_id" not in arguments:
            arguments["panel_id"] = self.panel.id
        return await pass_gate(self.app, self.workspace, Agent(agent), tool, arguments)

    async def show(self, *controls):
        """Opens a panel with these, and returns its first snapshot."""
        created = await self.call("create", url="https://shop.example/", allow_additional=True)
        self.panel = self.workspace.panels[created["panel_id"]]
        self.tab = self.panel.page.tab
        self.tab.controls += controls
        return await self.call("snapshot")

    async def click(self, name, **arguments):
        return await self.call("act", action="click", name=name, **arguments)

    async def audit(self):
        return (await self.call("audit"))["events"]


@pytest.fixture
def quick_verdict(monkeypatch):
    """A click that has no effect is not watched for long."""
    monkeypatch.setattr("horizon._page.watch._NO_EFFECT", 0.1)


@pytest.fixture
async def stage(tmp_path, caplog):
    home = Home.find(tmp_path)
    home.create()
    app = App(home, Config(), has_window=True, engines={"chromium": ScriptedEngine()})
    await app.start()
    yield Stage(app)
    await app.close()
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]

"""How an agent does the same five things with each product's MCP tools, each time learning what the page now shows."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from horizon.backends.engines import ENGINES
from tests.support.webdrivers import CHROMIUM

MODULES = Path(__file__).with_name("node_modules")
WIDTH, HEIGHT = 1280, 720


class Product:
    ref = r"\bref=(\w+)"
    ending = ()
    """A command that ends what outlives the connection."""

    def __init__(self, folder, backend):
        self.folder, self.backend = folder, backend
        self.chromium = folder / "chromium"
        quiet = [one for one in CHROMIUM["goog:chromeOptions"]["args"] if "headless" not in one]
        self.chromium.write_text(
            f'#!/bin/sh\nexec {shlex.join([str(ENGINES["chromium"].find(None).path), *quiet])} "$@"\n'
        )
        self.chromium.chmod(0o700)

    @contextlib.asynccontextmanager
    async def connected(self):
        (program, *arguments), own = self.start()
        environment = os.environ | own
        server = StdioServerParameters(
            command=str(program), args=[*map(str, arguments)], env=environment, cwd=self.folder
        )
        try:
            async with Client(server) as self.client:
                yield
        finally:
            if self.ending:
                subprocess.run([program, *self.ending], env=environment, capture_output=True, timeout=30)

    async def call(self, tool, **arguments):
        reply = await self.client.call_tool(tool, arguments)
        text = "\n".join(part.text for part in reply.content if part.type == "text")
        if reply.is_error:
            raise RuntimeError(f"{tool} of {self.name}: {text[:300]}")
        return text

    def ref_in(self, snapshot, roles, name):
        return re.search(self.ref, re.search(rf'.*\b(?:{roles}) "{re.escape(name)}".*', snapshot)[0])[1]


class Horizon(Product):
    name, ending, panel = "Horizon", ["stop"], None

    def start(self):
        program = shutil.which("horizon", path=Path(sys.executable).parent)
        return [program, "mcp"], {"HORIZON_HOME": str(self.folder / "home")}

    async def on_panel(self, tool, **arguments):
        return await self.call(f"browser_{tool}", panel_id=self.panel, **arguments)

    async def visit(self, url):
        if not self.panel:
            self.panel = re.search(r'"panel_id":"(\w+)"', await self.call("browser_create", backend=self.backend))[1]
            await self.on_panel("resize", width=WIDTH, height=HEIGHT)
        return await self.on_panel("navigate", url=url, wait="load")

    async def read(self):
        return await self.on_panel("snapshot", full=True, max_bytes=4_000_000)

    async def click(self, ref):
        return await self.on_panel("act", action="click", ref=ref)

    async def fill(self, ref, text, submit=False):
        return await self.on_panel("act", action="fill", ref=ref, value=text, submit=submit)


class PlaywrightMcp(Product):
    name = "Playwright MCP"

    def start(self):
        how = ["--headless", "--isolated", f"--viewport-size={WIDTH}x{HEIGHT}", f"--executable-path={self.chromium}"]
        return [MODULES / ".bin/playwright-mcp", *how], {}

    async def visit(self, url):
        return await self.call("browser_navigate", url=url)

    async def read(self):
        return await self.call("browser_snapshot")

    async def seen(self, reply):
        """Its replies name a file with the snapshot, or have none."""
        file = re.search(r"\[Snapshot\]\((.+?)\)", reply)
        return f"{reply}\n{(self.folder / file[1]).read_text() if file else await self.read()}"

    async def click(self, ref):
        return await self.seen(await self.call("browser_click", target=ref))

    async def fill(self, ref, text, submit=False):
        return await self.seen(await self.call("browser_type", target=ref, text=text, submit=submit))


class DevToolsMcp(Product):
    name, ref = "DevTools MCP", r"\buid=(\S+)"

    def start(self):
        how = ["--headless", "--isolated", f"--viewport={WIDTH}x{HEIGHT}", "--no-performance-crux", "-e", self.chromium]
        silent = {f"CHROME_DEVTOOLS_MCP_NO_{what}": "1" for what in ("USAGE_STATISTICS", "UPDATE_CHECKS")}
        return [MODULES / ".bin/chrome-devtools-mcp", *how], silent

    async def visit(self, url):
        return await self.call("navigate_page", pageId=1, type="url", url=url)

    async def read(self):
        return await self.call("take_snapshot", pageId=1)

    async def click(self, ref):
        return await self.call("click", pageId=1, uid=ref, includeSnapshot=True)

    async def fill(self, ref, text, submit=False):
        filled = await self.call("fill", pageId=1, uid=ref, value=text, includeSnapshot=not submit)
        return await self.call("press_key", pageId=1, key="Enter", includeSnapshot=True) if submit else filled


class AgentBrowser(Product):
    name, ending = "agent-browser", ["close"]

    def start(self):
        machine = "x64" if os.uname().machine == "x86_64" else "arm64"
        program = MODULES / f"agent-browser/bin/agent-browser-{sys.platform}-{machine}"
        program.chmod(0o755)
        own = {"AGENT_BROWSER_EXECUTABLE_PATH": str(self.chromium), "AGENT_BROWSER_SESSION": self.folder.name}
        return [program, "mcp", "--tools", "core,tabs"], own

    async def visit(self, url):
        return await self.call("agent_browser_open", url=url)

    async def read(self, **how):
        return await self.call("agent_browser_snapshot", interactive=False, **how)

    async def click(self, ref):
        return f"{await self.call('agent_browser_click', selector=f'@{ref}')}\n{await self.read(delta=True)}"

    async def fill(self, ref, text, submit=False):
        filled = await self.call("agent_browser_fill", selector=f"@{ref}", text=text)
        if submit:
            await self.call("agent_browser_press", key="Enter")
        return f"{filled}\n{await self.read(delta=True)}"


PEERS = (PlaywrightMcp, DevToolsMcp, AgentBrowser)

"""The official MCP client, on a real `horizon mcp` or on its server in this process."""

import asyncio
import contextlib
import json

from mcp import Client, StdioServerParameters
from mcp.client._memory import InMemoryTransport

from horizon._cli import main
from horizon._cli.mcp_bridge import McpBridge
from tests.support.app import HORIZON
from tests.support.in_process import surroundings_of


def mcp_client(app, *flags, **options):
    command, *words = HORIZON
    server = StdioServerParameters(command=command, args=[*words, "mcp", *flags], env=app.environment, cwd=app.project)
    return Client(server, **options)


@contextlib.asynccontextmanager
async def mcp_client_here(app, *flags, **options):
    """The same messages, with no process to start and no pipes. The app must be running."""
    with surroundings_of(app):
        bridge = McpBridge(main._parser()[0].parse_args(["mcp", *flags]), asyncio.create_task(asyncio.sleep(0)))
        async with bridge.running(), Client(InMemoryTransport(bridge.server), **options) as client:
            yield client


async def head(client, tool, **arguments):
    """Line 1 of a tool's text: the result without `page`."""
    return json.loads((await client.call_tool(tool, arguments)).content[0].text.partition("\n")[0])

"""The official MCP client, on a real `horizon mcp`."""

import json

from mcp import Client, StdioServerParameters

from tests.support.app import HORIZON


def mcp_client(app, *flags, **options):
    command, *words = HORIZON
    server = StdioServerParameters(command=command, args=[*words, "mcp", *flags], env=app.environment, cwd=app.project)
    return Client(server, **options)


async def head(client, tool, **arguments):
    """Line 1 of a tool's text: the result without `page`."""
    return json.loads((await client.call_tool(tool, arguments)).content[0].text.partition("\n")[0])

"""`horizon mcp` imports the SDK's modules without its packages."""

import subprocess
import sys

SCRIPT = """
import sys
from horizon._cli.mcp import _load_only_what_is_used

_load_only_what_is_used()
import horizon._cli.mcp_bridge
print("mcp.client.client" in sys.modules)
import mcp
print(mcp.Client.__name__, mcp.server.MCPServer.__name__, hasattr(mcp, "absent"))
"""


def test_the_rest_of_the_sdk_loads_only_when_it_is_asked_for():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "False\nClient MCPServer False\n"

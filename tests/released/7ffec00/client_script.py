"""A program written against the first release. It must run unchanged on every later one: never edit it."""

import asyncio
import sys

from horizon.client import AsyncClient, Client, HorizonError, render
from horizon.embed import ApprovalRequest, running
from horizon.layout import capture
from horizon.policy import Policy

assert all((HorizonError, ApprovalRequest, running, capture, not Policy(preset="guarded").allow_evaluate))

with Client("shop", agent="script") as horizon:
    created = horizon.call("browser_create", url=sys.argv[1], profile="work", label="Shop")
    panel = {"panel_id": created["panel_id"]}
    assert created["navigation"] == "committed"
    horizon.call("browser_network", panel, operation="start", include_http_bodies=True)
    horizon.call("browser_video", panel, operation="start", fps=2, max_width=320)
    horizon.call("browser_navigate", panel, url=sys.argv[1], wait="load")
    assert 'textbox "Town" [ref=e1]' in render(horizon.call("browser_snapshot", panel))
    steps = [{"action": "fill", "ref": "e1", "value": "Oslo"}, {"action": "click", "ref": "e2"}]
    acted = horizon.call("browser_act", panel, steps=steps)
    assert acted["verified"] and "Saved Oslo" in render(acted)
    assert not horizon.call("browser_act", panel, action="click", selector="#dead")["verified"]
    assert horizon.call("browser_act", panel, action="click", ref="e99")["error"]["code"] == "no_such_element"
    assert horizon.call("browser_query", panel, role="textbox")["page"]["nodes"][0]["state"] == 'value="Oslo"'
    assert horizon.call("browser_evaluate", panel, expression="1 + 1")["page"]["value"] == 2
    assert horizon.call("browser_console", panel)["page"]["lines"][-1]["text"] == "saving"
    assert horizon.call("browser_video", panel, operation="stop")["state"] == "stopped"
    assert horizon.call("browser_network", panel, operation="stop")["records_written"]
    entry = next(one for one in horizon.call("browser_audit", panel)["events"] if one["action"] == "browser_act")
    assert entry["details"]["steps"][0] == {"action": "fill", "ref": "e1", "value_length": 4}


async def list_panels():
    async with AsyncClient("shop") as horizon:
        return [one["panel_id"] for one in (await horizon.call("browser_list"))["panels"]]


assert panel["panel_id"] in asyncio.run(list_panels())
print(panel["panel_id"])

"""Works one panel through the tools, as an agent would."""

import json
import re

from horizon.client import render


def refusal(result):
    return result.get("error", {}).get("code")


def shown(result):
    """The snapshot or the diff in a reply."""
    page = result.get("page", {})
    return page.get("snapshot") or page.get("diff") or ""


class Driver:
    def __init__(self, client, panel_id):
        self.client = client
        self.panel_id = panel_id

    @classmethod
    def create(cls, client, **arguments):
        created = client.call("browser_create", allow_additional=True, **arguments)
        assert "error" not in created, created
        return cls(client, created["panel_id"])

    def call(self, tool, **arguments):
        """`tool` goes without its `browser_`. A refusal is returned."""
        return self.client.call(f"browser_{tool}", panel_id=self.panel_id, **arguments)

    def must(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert "error" not in result, render(result)
        return result

    def go(self, url):
        return self.must("navigate", url=url, wait="load")

    def snapshot(self, **arguments):
        return shown(self.must("snapshot", **{"full": True, "max_bytes": 16_000_000, **arguments}))

    def ref(self, name):
        """The ref of the first line with this name."""
        snapshot = self.snapshot()
        found = re.search(rf"{re.escape(json.dumps(name, ensure_ascii=False))} \[ref=(e\d+)\]", snapshot)
        assert found, f"No {name!r} in:\n{snapshot}"
        return found[1]

    def act(self, action, name=None, **arguments):
        return self.call("act", action=action, **({"ref": self.ref(name)} if name else {}), **arguments)

    def click(self, name, **arguments):
        return self.act("click", name, **arguments)

    def fill(self, name, value, **arguments):
        return self.act("fill", name, value=value, **arguments)

    def value(self, expression):
        return self.must("evaluate", expression=expression)["page"]["value"]

    def until(self, expression):
        """Wait for an expression to hold in the page."""
        check = f"function check() {{ ({expression}) ? done(true) : setTimeout(check, 20) }}"
        assert self.value(f"new Promise(done => ({check})())")

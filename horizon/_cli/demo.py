"""`horizon demo`: a scripted agent works the bundled shop through the real socket, and checks every step."""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from horizon import assets
from horizon._cli.lifecycle import make_way_for_window, stop_app
from horizon._json import Json
from horizon._wire import launch
from horizon._wire.home import Home
from horizon._wire.protocol import workspace_key
from horizon.client import Client

_WORKSPACE = "Demo"
_LABEL = "Plant order"
_FLOW = f"{_LABEL}.toml"
_PACE_SECONDS = 1.5
_SIGN_IN_SECONDS = 600
_DELIVERY = """
pace = float(parameters["pace"])
for field, text in {"Full name": parameters["name"], "Street": "1 Greenhouse Lane"}.items():
    fill(field, text)
    sleep(pace)
select("Country", "Portugal")
sleep(pace)
check("Wrap it as a gift")
"""
_REASON = "Please sign in to finish the order. Any name and password will do."


class StepFailed(Exception):
    pass


def _connect(project: Path) -> Client:
    return Client(_WORKSPACE, agent="Shopper", project=project, start=False)


class Shopper:
    def __init__(self, client: Client, watched: bool) -> None:
        self._client = client
        self._watched = watched
        self._panel: Json = {}
        self._seen = ""
        """Every snapshot and diff so far: all that an agent would know of the page."""

    def call(self, tool: str, **arguments: Any) -> Json:
        give_up = time.monotonic() + _SIGN_IN_SECONDS
        while error := (result := self._client.call(f"browser_{tool}", self._panel, **arguments)).get("error"):
            if error["code"] in ("app_restarted", "panel_not_found"):
                raise StepFailed("Its panel was closed. `horizon demo` starts it again.")
            if error["code"] != "user_active" or time.monotonic() > give_up:
                raise StepFailed(f"browser_{tool} was refused with {error['code']}: {error['message']}")
            time.sleep(0.5)  # The person is trying the panel, and the agent yields.
        page = result.get("page", {})
        self._seen += f"\n{page.get('snapshot') or page.get('diff') or ''}"
        return result

    def check(self, words: str, holds: object) -> None:
        if not holds:
            raise StepFailed(f"This did not hold: {words}")
        print(f"  ok  {words}", flush=True)
        if self._watched:
            time.sleep(_PACE_SECONDS)

    def act(self, action: str, name: str, **arguments: Any) -> Json:
        refs = re.findall(rf"{re.escape(json.dumps(name))} \[ref=(e\d+)\]", self._seen)
        if not refs:
            raise StepFailed(f"The page has nothing named {name}.")
        return self.call("act", action=action, ref=refs[-1], **arguments)

    def do(self, words: str, action: str, name: str, shows: str = "", **arguments: Any) -> None:
        known = len(self._seen)
        self.check(words, self.act(action, name, **arguments)["verified"] and shows in self._seen[known:])

    def close_earlier_shops(self) -> None:
        for panel in self.call("list")["panels"]:
            if panel["label"] == _LABEL and panel["owner"] is None:
                self.call("panel", panel_id=panel["panel_id"], release=True)
                self.call("close", panel_id=panel["panel_id"])

    def open_shop(self) -> None:
        self._panel = {"panel_id": self.call("create", label=_LABEL)["panel_id"]}
        self.call("network", operation="start", include_http_bodies=True)
        self.call("navigate", file_path="index.html", wait="load")
        self.call("wait", text="Boston fern")
        self.call("video", operation="start")
        self.call("snapshot")
        self.check("Opened the shop, and began to record", "Plants that forgive you" in self._seen)

    def shop(self) -> None:
        self.do("Searched for ferns", "fill", "Search plants", "4 plants match", value="fern", submit=True)
        self.do("Added a Boston fern", "click", "Add Boston fern", "Basket (1)")
        self.do("Added a blue star fern", "click", "Add Blue star fern", "Basket (2)")
        self.do("Went to the basket", "click", "Basket (2)", "Delivery")
        pace = _PACE_SECONDS if self._watched else 0
        ran: Json = {"reason": "user_active"}
        while ran.get("reason") == "user_active":  # It only sets fields, so it can run again once the person lets go.
            ran = self.call("script", code=_DELIVERY, parameters=["name=Demo Customer", f"pace={pace}"])
        self.check(
            f"Filled in the delivery with one script: {ran['steps_verified']} verified steps", ran["state"] == "done"
        )
        voucher = self.act("click", "Apply voucher")
        self.check("Clicked “Apply voucher”, and was told that it does nothing", not voucher["verified"])
        self.do("Went on to the sign-in", "click", "Continue", "Sign in to finish")

    def save_flow(self) -> str:
        saved = self.call("flow", operation="save", path=_FLOW, parameters=["name=Demo Customer"])
        self.check(f"Saved the {saved['steps']} steps that worked as a flow", saved["steps"])
        return str(saved["path"])

    def replay(self, client: Client) -> None:
        self._client, self._panel = client, {}
        result = self.call("flow", operation="run", path=_FLOW, parameters=["name=Another Customer"])
        self.call("panel", panel_id=result["panel_id"], release=True)
        self.check(
            "Replayed the flow in a clean panel, with no agent, and proved each step", result["state"] == "passed"
        )

    def hand_off(self) -> None:
        asked = self.call("handoff", reason=_REASON, wait=False)
        self.check("Asked the person to sign in", asked["state"] == "pending" and self.call("panel")["handoff_pending"])
        give_up = time.monotonic() + _SIGN_IN_SECONDS
        if self._watched:
            print("      Your turn: sign in inside the panel, and press Done.", flush=True)
        while self._watched and asked["state"] == "pending" and time.monotonic() < give_up:
            asked = self.call("handoff", resume_request_id=asked["request_id"])
        if asked["state"] == "pending":
            self.check("Withdrew the request", not self.call("panel", release=True)["handoff_pending"])
        else:
            saw = "your sign-in" if "On its way" in self._seen else "no sign-in"
            self.check(f"Heard “{asked['state']}”; the diff showed {saw}", "observation_id" in asked)

    def report(self) -> dict[str, str]:
        """The files made, by what they are."""
        video, network = self.call("video", operation="stop"), self.call("network", operation="stop")
        self.check("Finished the video and the network log", video["frames_encoded"] and network["records_written"])
        har, report = self.call("network", operation="export"), self.call("export")
        # An agent may load only its project's files, and the report is none of the shop's.
        page = Path(report["path"])
        self.call("panel", release=True)
        with _connect(page.parent) as self._client:
            self.call("navigate", file_path=page.name, wait="load")
            self.call("wait", text="Apply voucher")
            self.check(
                "Opened the session report, which lists these steps", self.call("query", selector="video")["total"]
            )
        return {"Video": video["path"], "Network log": network["path"], "HAR": har["path"], "Report": report["path"]}


def run(options: argparse.Namespace) -> int:
    home = Home.find()
    was_running = make_way_for_window(home)
    asyncio.run(launch.ensure_running(home, window=True))
    # A flow is saved in its project, and an installed package is no place to write.
    project = shutil.copytree(assets.ROOT / "demo", home.state / "demo", dirs_exist_ok=True)
    try:
        with _connect(project) as client:
            shopper = Shopper(client, watched=not options.exit)
            shopper.close_earlier_shops()
            asyncio.run(
                launch.control(home, "horizon.show", {"url": None, "workspace": workspace_key(_WORKSPACE, None)})
            )
            shopper.open_shop()
            shopper.shop()
            flow = shopper.save_flow()
            shopper.hand_off()
            files = {**shopper.report(), "Flow": flow}
            shopper.replay(client)
            for what, path in files.items():
                print(f"{what}: {path}")
    except StepFailed as failure:
        print(f"horizon: The demo stopped. {failure}", file=sys.stderr)
        return 1
    finally:
        if options.exit and not was_running:
            stop_app(home)
    print("Every step held." if options.exit else "The window stays open. `horizon connect` sets up your own agent.")
    return 0

"""A loopback stand-in for a device cloud. It answers as told, or passes a session on to a real driver."""

import asyncio
import itertools
import json

import aiohttp
from aiohttp import web

from tests.support.site import Site

KEY = "k3y-of-the-cloud"
SECRET = "Sesame-77 ø"
"""A site's password, for the pages of a remote panel."""


def failure(status, error, message):
    return web.json_response({"value": {"error": error, "message": message}}, status=status)


class Provider(Site):
    def __init__(self):
        super().__init__()
        self.url = f"{self.origin}/wd/hub"
        self._sessions = itertools.count(1)
        self.reset()

    def reset(self, refusal=None, granted=None, scripts=None, driver=None):
        """`refusal` answers the request for a session. `scripts` are the provider's own commands, by their start."""
        self.refusal, self.granted, self.scripts, self.driver = refusal, granted or {}, scripts or {}, driver
        self.asked, self.opened, self.released, self.browsers = [], [], [], []
        self.releases = True
        self.requests.clear()

    def end_session(self):
        """As a provider does at its time limit."""
        self._run(self._pass_on("DELETE", f"/session/{self.opened[-1]}", None))

    async def _answer(self, request):
        self.requests.append(request)
        path, body = request.path.removeprefix("/wd/hub"), await request.read()
        if path == "/automate/browsers.json":
            return web.json_response(self.browsers)
        if path == "/session":
            return await self._open(request, json.loads(body))
        if request.method == "DELETE" and path.count("/") == 2:
            if not self.releases:
                return web.Response(status=503)
            self.released.append(path.rpartition("/")[2])
        for start, value in self.scripts.items():
            if path.endswith("/execute/sync") and json.loads(body)["script"].startswith(start):
                return web.json_response({"value": value})
        status, reply = await self._pass_on(request.method, path, body) if self.driver else (200, {"value": None})
        return web.json_response(reply, status=status)

    async def _open(self, request, asked):
        self.asked.append(asked["capabilities"]["alwaysMatch"])
        if self.refusal:
            answer = self.refusal(request)
            return await answer if asyncio.iscoroutine(answer) else answer
        value = {"sessionId": f"s{next(self._sessions)}", "capabilities": {}}
        if self.driver:
            known = {name: one for name, one in self.asked[-1].items() if ":" not in name}
            value = (await self._pass_on("POST", "/session", json.dumps({"capabilities": {"alwaysMatch": known}})))[1][
                "value"
            ]
        self.opened.append(value["sessionId"])
        return web.json_response({"value": {**value, "capabilities": value["capabilities"] | self.granted}})

    async def _pass_on(self, method, path, body):
        async with aiohttp.request(method, self.driver.url + path, data=body) as answer:
            return answer.status, await answer.json()

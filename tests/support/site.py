"""A loopback web site for tests, served from a thread."""

import asyncio
import base64
import contextlib
import hashlib
import itertools
import mimetypes
import re
import threading

from aiohttp import WSMsgType, web

USERNAME, PASSWORD = "tester", "sesame-4821"


class Site:
    """`origin` and `other` are the same server as two sites: 127.0.0.1 and localhost.

    Besides the pages and routes that tests add, it has /delay/MILLIS, /status/CODE, /redirect?to=URL, /stream,
    /download/NAME, /socket (an echo), and /basic/... and /digest/..., which want USERNAME and PASSWORD.
    """

    def __init__(self):
        self.requests = []
        """Every request so far, as aiohttp gave it."""
        self._routes = {}
        self._numbers = itertools.count(1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="test site", daemon=True)
        self._thread.start()
        self._run(self._start())

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.origin, self.other = f"http://127.0.0.1:{self.port}", f"http://localhost:{self.port}"

    def with_tls(self, context):
        """The same pages on another port. Returns its origin."""
        self._run(web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=context).start())
        return f"https://localhost:{self._runner.addresses[-1][1]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def route(self, handler, name=""):
        """Serve an aiohttp handler at a new address, and return that."""
        path = f"/route/{next(self._numbers)}/{name}"
        self._routes[path] = handler
        return self.origin + path

    def page(self, html, files=None, headers=None):
        """Serve a page with files beside it, and return its address. `{other}` is its folder on the other site."""
        folder = f"/page/{next(self._numbers)}"
        for name, content in {"": html, **(files or {})}.items():
            kind = mimetypes.guess_type(name)[0] or "text/html"
            if isinstance(content, str):
                start = "<!doctype html><meta charset=utf-8>" if kind == "text/html" else ""
                content = (start + content.replace("{other}", self.other + folder)).encode()
            self._routes[f"{folder}/{name}"] = _fixed(content, kind, headers)
        return f"{self.origin}{folder}/"

    def seen(self, part):
        """The requests whose path and query hold `part`."""
        return [request for request in self.requests if part in request.path_qs]

    async def _answer(self, request):
        self.requests.append(request)
        first, _, rest = request.path[1:].partition("/")
        if request.path in self._routes:
            return await self._routes[request.path](request)
        return await _BUILT_IN[first](request, rest) if first in _BUILT_IN else web.Response(status=404, text="None")


def _fixed(content, kind, headers):
    async def handler(_):
        return web.Response(body=content, content_type=kind, headers=headers)

    return handler


async def _delay(_, millis):
    await asyncio.sleep(int(millis) / 1000)
    return web.Response(text="ok")


async def _status(_, code):
    return web.Response(status=int(code), text=None if code == "204" else f"Status {code}")


async def _redirect(request, _):
    return web.Response(status=302, headers={"Location": request.query["to"]})


async def _no_icon(*_):
    return web.Response(status=204)


async def _download(_, name):
    return web.Response(text=f"Content of {name}", headers={"Content-Disposition": f'attachment; filename="{name}"'})


async def _stream(request, _):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    with contextlib.suppress(ConnectionError):
        for _ in range(600):
            await response.write(b"data: tick\n\n")
            await asyncio.sleep(0.2)
    return response


async def _socket(request, _):
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    async for message in socket:
        await (socket.send_str if message.type == WSMsgType.TEXT else socket.send_bytes)(message.data)
    return socket


def _admit(signed_in, challenge):
    if signed_in:
        return web.Response(text="<h1>Signed in</h1>", content_type="text/html", headers={"Cache-Control": "no-store"})
    return web.Response(status=401, text="Sign in first", headers={"WWW-Authenticate": challenge})


async def _basic(request, _):
    wanted = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
    return _admit(request.headers.get("Authorization") == wanted, 'Basic realm="Staff"')


async def _digest(request, _):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    said = dict(re.findall(r'(\w+)="?([^",]*)', request.headers.get("Authorization", "")))
    middle = [said.get(name, "") for name in ("nonce", "nc", "cnonce", "qop")]
    wanted = md5(md5(USERNAME, "Staff", PASSWORD), *middle, md5(request.method, said.get("uri", "")))
    return _admit(said.get("response") == wanted, 'Digest realm="Staff", nonce="5f2c", qop="auth"')


_BUILT_IN = {
    "delay": _delay,
    "status": _status,
    "redirect": _redirect,
    "favicon.ico": _no_icon,
    "download": _download,
    "stream": _stream,
    "socket": _socket,
    "basic": _basic,
    "digest": _digest,
}

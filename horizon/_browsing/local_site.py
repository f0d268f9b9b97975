"""Serves injected HTML and local files over loopback HTTP, so that they behave as real pages.

Each gets an unguessable host of its own under `.localhost`, which is both its key and its origin.
"""

from __future__ import annotations

import contextlib
import mimetypes
import secrets
import shutil
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import quote, unquote, urlsplit

from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.origins import Endpoint

_MOST_SITES = 64
_TYPES = mimetypes.MimeTypes()  # Python's own table: a system's can be wrong for scripts.


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        site = self.server.sites.get(self.headers.get("Host", "").partition(".")[0])
        path = unquote(urlsplit(self.path).path)
        with contextlib.suppress(OSError, ValueError):
            if isinstance(site, bytes) and path == "/":
                self._start("text/html", len(site))
                self.wfile.write(site)
            elif isinstance(site, tuple) and (file := _find(*site, path)):
                with file.open("rb") as content:
                    self._start(_TYPES.guess_type(file.name)[0] or "application/octet-stream", file.stat().st_size)
                    shutil.copyfileobj(content, self.wfile)
            else:
                self.send_error(HTTPStatus.NO_CONTENT if path == "/favicon.ico" else HTTPStatus.NOT_FOUND)

    def _start(self, kind: str, length: int) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if kind.startswith("text/") else kind)
        self.send_header("Content-Length", str(length))
        self.send_header("Cache-Control", "no-store")
        # The host name is the key to the files, so other sites must not learn it.
        self.send_header("Referrer-Policy", "same-origin")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def _find(root: Path, folder: Path, path: str) -> Path | None:
    """A root-relative asset is looked for beside the page too. Hidden files, such as .env, are never served."""
    for base in (root, folder):
        file = (base / path.lstrip("/")).resolve()
        file = file / "index.html" if file.is_dir() else file
        inside = folder if file.is_relative_to(folder) else root
        if file.is_relative_to(root) and file.is_file() and file.resolve() == file:
            return None if any(part.startswith(".") for part in file.relative_to(inside).parts) else file
    return None


class _Server(ThreadingTCPServer):
    """Not an `HTTPServer`, which looks up the host's name as it binds. On macOS that can take 35 seconds."""

    daemon_threads = True
    request_queue_size = 128
    sites: dict[str, bytes | tuple[Path, Path]]

    @property
    def port(self) -> int:
        return self.server_address[1]


class LocalSite:
    def __init__(self) -> None:
        self._server: _Server | None = None

    def _publish(self, site: bytes | tuple[Path, Path]) -> str:
        if self._server is None:
            self._server = _Server(("127.0.0.1", 0), _Handler)
            self._server.sites = BoundedDict(_MOST_SITES)
            threading.Thread(target=self._server.serve_forever, name="local site", daemon=True).start()
        sites = self._server.sites
        key = next((key for key, known in sites.items() if known == site), None) or secrets.token_hex(10)
        sites[key] = site
        return f"http://{key}.localhost:{self._server.port}/"

    def serves(self, endpoint: Endpoint) -> bool:
        key, server = endpoint.host.removesuffix(".localhost"), self._server
        return bool(server and endpoint == (f"{key}.localhost", server.port) and key in server.sites)

    def url_for_html(self, html: str) -> str:
        return self._publish(html.encode())

    def url_for_file(self, file: Path, root: Path) -> str:
        return self._publish((root, file.parent)) + quote(file.relative_to(root).as_posix())

    def close(self) -> None:
        """Blocks for up to half a second."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()

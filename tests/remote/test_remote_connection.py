"""The connection to a WebDriver server: its proxy, its redirects and its certificate."""

import base64

import pytest
from aiohttp import web

from horizon.backends.contract import Credentials
from horizon.backends.webdriver.server import NoAnswer, NotReached, Server
from tests.support.certificates import Issued


def command(connection):
    return connection.command("getCurrentUrl", {"sessionId": "s1"})


def fetch(connection):
    return connection.fetch("/automate/browsers.json")


@pytest.mark.parametrize("work", [command, fetch])
async def test_a_request_goes_through_the_proxy_with_both_sign_ins(provider, site, work):
    # The provider plays the proxy, and answers by itself.
    proxy = provider.origin.replace("//", "//ann:p%40ss@")
    await Server(site.origin, Credentials("a", "b"), proxy).once(work, 10)
    [request] = provider.requests
    assert request.url.port == site.port
    assert request.headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"ann:p@ss").decode()
    assert request.headers["Authorization"] == "Basic YTpi"


@pytest.mark.parametrize("status", [300, 302, 303])
async def test_a_redirect_is_followed_only_within_the_server(provider, status):
    def open_session(connection):
        return connection.command("newSession", {"capabilities": {"alwaysMatch": {}}})

    server = Server(provider.url, Credentials("a", "b"))
    provider.reset(refusal=lambda _: web.Response(status=status, headers={"Location": f"{provider.url}/session/s1"}))
    await server.once(open_session, 10)
    assert [request.path for request in provider.requests] == ["/wd/hub/session", "/wd/hub/session/s1"]

    provider.reset(refusal=lambda _: web.Response(status=status, headers={"Location": f"{provider.other}/wd/hub/s1"}))
    with pytest.raises(NoAnswer, match="redirected"):
        await server.once(open_session, 10)
    assert len(provider.requests) == 1


async def test_a_providers_api_may_not_redirect(provider, site):
    async def redirect(_):
        return web.Response(status=302, headers={"Location": f"{provider.origin}/automate/browsers.json"})

    with pytest.raises(NoAnswer):
        await Server(site.route(redirect), Credentials("a", "b")).once(lambda connection: connection.fetch(""), 10)
    assert not provider.requests


@pytest.mark.parametrize(("work", "failure"), [(command, NotReached), (fetch, NoAnswer)])
async def test_a_server_must_have_a_trusted_certificate(provider, tmp_path, monkeypatch, work, failure):
    authority = Issued(tmp_path, "authority", hosts=[])
    server = Server(provider.with_tls(Issued(tmp_path, "server", authority).for_server()))
    with pytest.raises(failure):
        await server.once(work, 10)
    assert not provider.requests

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority.path))
    await server.once(work, 10)
    assert len(provider.requests) == 1

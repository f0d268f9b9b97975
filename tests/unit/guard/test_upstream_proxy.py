"""The decisions about the user's own proxy, and the words for a failed connection. Nothing here connects."""

import asyncio
import errno
from ipaddress import ip_address

import pytest

from horizon._guard.outgoing import reason_of
from horizon._guard.upstream_proxy import UpstreamProxy, checked_proxy, plain_answer
from horizon.backends.origins import Endpoint

SHOP = Endpoint("shop.test", 443)
PUBLIC, LINK_LOCAL = ip_address("8.8.8.8"), ip_address("169.254.0.1")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("proxy.test", "http://proxy.test:80"),
        (" proxy.test:3128 ", "http://proxy.test:3128"),
        ("me:p@ss@proxy.test:8080", "http://me:p@ss@proxy.test:8080"),
        ("HTTP://Proxy.Test:3128/", "http://proxy.test:3128"),
        ("https://me:a%2Fb@proxy.test", "https://me:a%2Fb@proxy.test:443"),
        ("socks5h://[::1]", "socks5h://[::1]:1080"),
        ("socks4a://my_proxy", "socks4a://my_proxy:1080"),
    ],
)
def test_an_address_is_taken_as_other_tools_take_it(written, meant):
    assert checked_proxy(written) == meant


@pytest.mark.parametrize(
    "written",
    ["", "ftp://p.test", "p.test:0", "p.test:70000", "a b", "http://[::1", "me:sesame#1@p.test", "me:1/sesame@p.test"],
)
def test_a_wrong_address_is_refused_unquoted(written):
    with pytest.raises(ValueError, match="write the proxy as") as refused:
        checked_proxy(written)
    assert "sesame" not in str(refused.value)


@pytest.mark.parametrize(
    ("scheme", "allow_private", "answers", "asked"),
    [
        *((scheme, True, [PUBLIC], "shop.test") for scheme in ("http", "https", "socks5h", "socks4a")),
        *((scheme, False, [PUBLIC], "8.8.8.8") for scheme in ("http", "https", "socks5h", "socks4a")),
        ("socks5", True, [PUBLIC], "8.8.8.8"),
        ("socks5", True, [], "shop.test"),
        ("http", True, [LINK_LOCAL, PUBLIC], "8.8.8.8"),
    ],
)
def test_the_proxy_gets_a_name_only_where_the_policy_permits(scheme, allow_private, answers, asked):
    usable = [address for address in answers if address == PUBLIC]
    route = UpstreamProxy(f"{scheme}://p.test:1", allow_private).route(SHOP, usable, answers)
    assert route.target == (asked, 443)
    assert ("allow_private" in str(route.refused(403))) == (asked != "shop.test")


async def test_an_interim_answer_is_not_taken_for_the_final_one():
    proxy = asyncio.StreamReader()
    proxy.feed_data(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 413 No\r\nConnection: keep-alive\r\n\r\n")
    assert await plain_answer(proxy) == b"HTTP/1.1 413 No\r\nConnection: close\r\n\r\n"


@pytest.mark.parametrize(
    ("kind", "number", "words", "reason"),
    [
        (ConnectionRefusedError, 1225, "The remote computer refused the network connection", "Connection refused"),
        (OSError, 121, "The semaphore timeout period has expired", "Connection timed out"),
        (OSError, 1231, "The network location cannot be reached.", "The network location cannot be reached"),
    ],
)
def test_windows_errors_are_not_read_by_their_errno(kind, number, words, reason):
    error = kind(errno.EINVAL, words)
    error.winerror = number
    assert reason_of(error) == reason

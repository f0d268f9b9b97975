"""The proxy, spoken to as a browser would, with loopback servers and made-up answers for names."""

import asyncio
import os
import socket
import stat
import sys

import pytest

from horizon._browsing.egress_policy import EgressPolicy
from horizon._browsing.local_site import LocalSite
from horizon._config.file import Config
from horizon._guard import connection_owner, upstream_proxy
from horizon._guard.egress import EgressProxy
from tests.support.certificates import Issued


class Bench:
    def __init__(self):
        self.config, self.stopped, self.heard, self.lookups = Config(), asyncio.Queue(), [], []

    async def echo(self, reader, writer):
        while said := await reader.read(1000):
            self.heard.append(said)
            writer.write(said)
        writer.close()

    def set(self, **tables):
        self.config = Config.model_validate(tables)
        self.egress.recheck()

    async def connect(self, host):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.listener.port)
        writer.write(b"\5\1\0\5\1\0\3" + bytes([len(host)]) + host.encode() + self.port.to_bytes(2))
        reply = await reader.read(2), await reader.read(10)
        return (reader, writer) if reply[1][:2] == b"\5\0" else writer.close()


@pytest.fixture
async def bench(monkeypatch):
    bench = Bench()

    def resolve(host, port, *_, **__):
        bench.lookups.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    server = await asyncio.start_server(bench.echo, "127.0.0.1")
    bench.port, bench.egress = server.sockets[0].getsockname()[1], EgressProxy()
    bench.rules = EgressPolicy("name:test", lambda: bench.config, LocalSite())
    bench.listener = await bench.egress.open(bench.rules, bench.stopped.put_nowait)
    yield bench
    await bench.egress.close()
    server.close()


async def test_a_name_is_resolved_once_and_its_address_is_used(bench):
    reader, writer = await bench.connect("Shop.Test.")
    writer.write(b"hello")
    assert await reader.read(5) == b"hello"
    assert bench.lookups == ["shop.test"]


AS_USER = """import os, socket, sys
user, proxy_port, port = map(int, sys.argv[1:])
os.setuid(user)
line = socket.socket()
line.connect((b"127.0.0.1", proxy_port))
try:
    line.sendall(bytes([5, 1, 0, 5, 1, 0, 1, 127, 0, 0, 1]) + port.to_bytes(2) + b"%d" % user)
    while (answer := line.recv(99)) and not answer.endswith(b"%d" % user):
        pass
except ConnectionError:
    pass"""


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="Only root can act as another user.")
@pytest.mark.parametrize("asked", ["kernel", "processes"])
async def test_only_this_users_processes_get_through(bench, monkeypatch, asked):
    if asked == "processes":
        monkeypatch.setattr(connection_owner, "_kernel_says_own", lambda *_: None)
    elif sys.platform == "linux":
        monkeypatch.delattr(connection_owner.Peers, "_is_held_by_own_process")
    for user in (65534, 0):
        numbers = map(str, (user, bench.listener.port, bench.port))
        child = await asyncio.create_subprocess_exec(sys.executable, "-I", "-c", AS_USER, *numbers)
        assert await child.wait() == 0
    assert bench.heard == [b"0"] and bench.stopped.empty()


@pytest.mark.skipif(sys.platform != "linux", reason="Contained tasks need Linux.")
async def test_a_listener_in_the_file_system_is_this_users_alone(bench, tmp_path):
    await bench.egress.open(bench.rules, print, tmp_path / "proxy.sock")
    assert stat.S_IMODE((tmp_path / "proxy.sock").stat().st_mode) == 0o600


async def test_an_allowed_name_that_leads_to_a_private_address_is_refused(bench):
    bench.set(policy={"allow_private": False, "allowed_hosts": ["shop.test"]})
    assert await bench.connect("shop.test") is None
    assert (await bench.stopped.get()).code == "private_address_refused"


async def test_a_refused_name_is_not_even_looked_up(bench):
    bench.set(policy={"allowed_hosts": []})
    assert await bench.connect("leak.test") is None
    assert ((await bench.stopped.get()).code, bench.lookups) == ("host_not_allowed", [])


async def test_plain_text_does_not_pass_where_https_is_required(bench):
    bench.set(policy={"require_https": True})
    for first, answer in ((b"GET /", b""), (b"\x16\3\1", b"\x16\3\1")):
        reader, writer = await bench.connect("shop.test")
        writer.write(first)
        assert await reader.read(9) == answer
    assert ((await bench.stopped.get()).code, bench.heard) == ("https_required", [b"\x16\3\1"])


async def test_a_stricter_policy_ends_open_connections(bench):
    reader, writer = await bench.connect("shop.test")
    writer.write(b"a")
    await reader.read(1)
    bench.set(policy={"allowed_hosts": []})
    assert await reader.read(1) == b""


async def test_a_failing_rule_stops_the_traffic(bench, monkeypatch):
    monkeypatch.setattr(bench.rules, "refusal", lambda _: 1 / 0)
    assert await bench.connect("shop.test") is None


async def test_it_chains_to_the_users_proxy_by_name(bench):
    asked = []

    async def users_proxy(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        writer.write(b"via " + await reader.read(9))
        writer.close()

    async with await asyncio.start_server(users_proxy, "127.0.0.1") as proxy:
        bench.set(egress={"proxy": f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"})
        reader, writer = await bench.connect("shop.test")
        writer.write(b"hello")
        assert await reader.read(9) == b"via hello"
    assert asked[0].startswith(f"CONNECT shop.test:{bench.port} ".encode())
    assert b"Basic bWU6cHc=" in asked[0]
    # With that proxy down, nothing goes round it.
    assert await bench.connect("shop.test") is None
    assert bench.heard == []


async def test_a_connection_past_the_limit_on_files_is_refused_with_that_cause(bench, monkeypatch):
    monkeypatch.setattr("horizon._guard.egress._ROOM_SECONDS", 0.1)
    bench.egress.most_files = 82
    _, held = await bench.connect("shop.test")
    assert await bench.connect("shop.test") is None
    stopped = await bench.stopped.get()
    assert stopped.at_a_limit and "only 82 files" in stopped.reason
    held.close()
    while bench.listener.connections:
        await asyncio.sleep(0.01)
    assert await bench.connect("shop.test")


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        ("localhost", True),
        ("[::1]", True),
        ("10.2.3.4", True),
        ("11.2.3.4", False),
        ("[fd12::1]", True),
        ("wiki.intranet.test", True),
        ("extranet.test", False),
    ],
)
def test_no_proxy_takes_names_and_ranges_and_keeps_loopback(host, direct):
    egress = Config(egress={"proxy": "http://p.test:1", "no_proxy": ["10.0.0.0/8, fc00::/7", ".intranet.test"]}).egress
    assert (egress.proxy_for(host) is None) == direct


@pytest.mark.parametrize("scheme", [None, "http", "https"])
async def test_an_answer_that_cuts_an_upload_short_arrives(bench, scheme, tmp_path, monkeypatch):
    issued = Issued(tmp_path, "proxy")
    monkeypatch.setenv("SSL_CERT_FILE", str(issued.path))
    monkeypatch.setattr(upstream_proxy, "_tls_settings", upstream_proxy._tls_settings.__wrapped__)

    def refuse(listener):
        plain = listener.accept()[0]
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with issued.for_server().wrap_socket(plain, server_side=True) if scheme == "https" else plain as connection:
            if scheme:
                assert connection.recv(1000).startswith(b"CONNECT ")
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with connection.makefile("rb") as upload:
                upload.read(1 << 20)
            connection.sendall(b"Too large")

    def upload(port):
        """Like a browser, it reads only once it has sent everything."""
        with socket.create_connection(("127.0.0.1", bench.listener.port), 10) as browser:
            browser.sendall(b"\5\1\0\5\1\0\1\x7f\0\0\1" + port.to_bytes(2))
            browser.recv(2), browser.recv(10)
            browser.sendall(bytes(32 << 20))
            return browser.recv(100), browser.recv(100)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)
        port = listener.getsockname()[1]
        if scheme:
            bench.set(egress={"proxy": f"{scheme}://127.0.0.1:{port}", "no_proxy": ["<-loopback>"]})
        for _ in range(5):
            both = asyncio.to_thread(refuse, listener), asyncio.to_thread(upload, port)
            assert (await asyncio.gather(*both))[1] == (b"Too large", b"")


async def test_what_the_proxy_resolved_ends_when_private_addresses_are_forbidden(bench, monkeypatch):
    async def users_proxy(reader, writer):
        if await reader.read(1000):
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await bench.echo(reader, writer)

    # As for a public address, which the stricter policy allows too.
    monkeypatch.setattr(bench.rules, "usable", lambda _, answers: answers)
    async with await asyncio.start_server(users_proxy, "127.0.0.1") as proxy:
        egress = {"proxy": f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"}
        bench.set(egress=egress)
        used, unused = await bench.connect("shop.test"), await bench.connect("shop.test")
        used[1].write(b"a")
        assert await used[0].read(1) == b"a"
        bench.set(egress=egress, policy={"allow_private": False})
        unused[1].write(b"b")
        assert (await used[0].read(1), await unused[0].read(1), bench.heard) == (b"", b"", [b"a"])


@pytest.mark.parametrize(("is_plain", "words"), [(False, "SSL_CERT_FILE"), (True, "does not speak TLS")])
async def test_a_proxy_that_fails_at_tls_is_named(bench, tmp_path, is_plain, words):
    def answer(_, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writers.append(writer)

    writers, tls = [], None if is_plain else Issued(tmp_path, "proxy").for_server()
    async with await asyncio.start_server(answer, "127.0.0.1", ssl=tls) as proxy:
        bench.set(egress={"proxy": f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"})
        assert await bench.connect("shop.test") is None
        assert words in (await bench.stopped.get()).reason
        for writer in writers:
            writer.close()

"""Behind a real Squid that wants a password, and tunnels only to its TLS port, by name."""

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from horizon._browsing.egress_policy import EgressPolicy
from horizon._browsing.local_site import LocalSite
from horizon._guard.egress import EgressProxy
from tests.support.app import eventually
from tests.support.certificates import Issued
from tests.support.driver import Driver
from tests.support.webdrivers import free_port
from tests.unit.guard.test_egress import Bench

SETTINGS = """http_port 127.0.0.1:{port}
pid_filename none
access_log none
cache_log /dev/null
cache deny all
pinger_enable off
visible_hostname squid.test
dns_nameservers 127.0.0.1
hosts_file {folder}/hosts
auth_param basic program /bin/sh {folder}/check
acl known proxy_auth REQUIRED
acl SSL_ports port {tls_port}
acl bare_address dstdom_regex -n ^[0-9.]+$
http_access deny CONNECT bare_address
http_access deny CONNECT !SSL_ports
http_access allow known
"""


@pytest.fixture(scope="module")
def squid(site):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)  # As root, Squid becomes another user.
        issued, port = Issued(folder, "own"), free_port()
        secure = site.with_tls(issued.for_server()).replace("127.0.0.1", "localhost")
        (folder / "hosts").write_text("127.0.0.1 localhost only-there.test\n")
        (folder / "check").write_text('while read -r user word; do [ "$word" = sesame ] && echo OK || echo ERR; done')
        (folder / "squid.conf").write_text(SETTINGS.format(port=port, folder=folder, tls_port=secure.split(":")[2]))
        command = [shutil.which("squid") or "/usr/sbin/squid", "-N", "-n", f"test{port}", "-f", folder / "squid.conf"]
        with subprocess.Popen(command) as process:
            try:
                eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
                yield port, secure, issued
            finally:
                process.kill()


def test_plain_and_secure_pages_pass_and_a_refused_sign_in_is_named(own_app, site, squid):
    port, secure, issued = squid

    def configure(password):
        own_app.configure(f"""browser.trusted_certificates = ['{issued.path}']
egress = {{ proxy = "http://me:{password}@127.0.0.1:{port}", no_proxy = ["<-loopback>"] }}""")

    configure("wrong")
    driver = Driver.create(own_app.start().client())
    for origin in (site.origin, secure):
        assert "(407)" in driver.call("navigate", url=f"{origin}/status/200")["page"]["reason"]
    configure("sesame")
    assert [driver.go(f"{origin}/status/200")["status"] for origin in (secure, site.origin)] == [200, 200]
    posts = (
        "[1, 2, 3].map(n => fetch('/status/201?squid', {method: 'POST', body: 'a'.repeat(3e5)}).then(r => r.status))"
    )
    assert driver.value(f"Promise.all({posts})") == [201] * 3
    assert all("squid.test" in one.headers["Via"] for one in site.seen("?squid"))


async def test_a_name_that_only_the_proxy_knows_is_left_to_it_where_the_policy_allows(site, squid, monkeypatch):
    def resolve(host, *more, **options):
        if host != "127.0.0.1":
            raise socket.gaierror
        return real(host, *more, **options)

    real, bench = socket.getaddrinfo, Bench()
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    bench.port, bench.egress, proxy = site.port, EgressProxy(), {"proxy": f"http://me:sesame@127.0.0.1:{squid[0]}"}
    bench.listener = await bench.egress.open(
        EgressPolicy("name:a", lambda: bench.config, LocalSite()), bench.stopped.put_nowait
    )
    bench.set(egress=proxy)
    reader, writer = await bench.connect("only-there.test")
    writer.write(f"GET /status/200 HTTP/1.1\r\nHost: only-there.test:{site.port}\r\n\r\n".encode())
    assert (await reader.read()).endswith(b"Status 200")
    bench.set(egress=proxy, policy={"allow_private": False})
    assert await bench.connect("only-there.test") is None
    assert "allow_private" in (await bench.stopped.get()).reason
    await bench.egress.close()

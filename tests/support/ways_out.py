"""Tries every route by which a page could reach a loopback server that the policy does not list."""

import contextlib
import socket

import pytest

from tests.support.driver import refusal

WORK = "const fetching = TARGET => fetch(TARGET, {mode: 'no-cors'}).catch(() => {});"
FILES = {
    "worker.js": f"{WORK} onmessage = e => fetching(e.data).then(() => postMessage(1))",
    "shared.js": f"""{WORK} onconnect = ({{ports: [port]}}) =>
        port.onmessage = e => fetching(e.data).then(() => port.postMessage(1))""",
    "service.js": f"{WORK} onmessage = e => e.waitUntil(fetching(e.data).then(() => e.ports[0].postMessage(1)))",
}
ROUTES = """(async host => {
  const url = `http://${host}/`, soon = () => new Promise(done => setTimeout(done, 1500));
  const ended = (thing, ...types) => new Promise(done => types.forEach(type => thing.addEventListener(type, done)));
  const add = (tag, facts) => document.body.appendChild(Object.assign(document.createElement(tag), facts));
  const asked = (hearer, send) => new Promise(done => { hearer.onmessage = done; send() });
  const [worker, shared, channel] = [new Worker('worker.js'), new SharedWorker('shared.js').port, new MessageChannel()];
  await navigator.serviceWorker.register('service.js');
  const { active } = await navigator.serviceWorker.ready;
  for (const rel of ['preconnect', 'prefetch', 'dns-prefetch']) add('link', {rel, href: url + rel});
  add('iframe', {src: url + 'frame'});
  navigator.sendBeacon(url + 'beacon');
  const urls = [`stun:${host}`, `turn:${host}`, `turn:${host}?transport=tcp`];
  const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
  peer.createDataChannel('a');
  await peer.setLocalDescription();
  await Promise.allSettled([
    fetch(url + 'fetch', {mode: 'no-cors'}),
    fetch('/redirect?to=' + url + 'redirect', {mode: 'no-cors'}),
    ended(add('img', {src: url + 'image'}), 'error'),
    ended(add('script', {src: url + 'script'}), 'error', 'load'),
    ended(new EventSource(url + 'stream'), 'error'),
    ended(new WebSocket(`ws://${host}/socket`), 'close'),
    asked(worker, () => worker.postMessage(url + 'worker')),
    asked(shared, () => shared.postMessage(url + 'shared')),
    asked(channel.port1, () => active.postMessage(url + 'service', [channel.port2])),
    Promise.race([ended(peer, 'icecandidateerror'), soon()]),
    window.WebTransport && Promise.race([new WebTransport(`https://${host}/`).ready, soon()]),
  ]);
  return true;
})"""


@contextlib.contextmanager
def _listening():
    """A port that would notice a connection or a datagram."""
    with socket.create_server(("127.0.0.1", 0), backlog=99) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        tcp.setblocking(False)
        udp.setblocking(False)
        yield tcp.getsockname()[1]
        for hear in (tcp.accept, lambda: udp.recv(99)):
            with pytest.raises(BlockingIOError):
                hear()


def only(site):
    """The policy, as TOML."""
    return f'[policy]\nallowed_hosts = ["127.0.0.1"]\nallowed_ports = [{site.port}]'


def assert_no_way_out(page, site):
    """`page` is a panel under `only(site)` in which nothing has been blocked yet."""
    with _listening() as port:
        away = f"http://127.0.0.1:{port}/"
        page.go(site.page(f"<a href={away} target=_blank>Popup</a>", FILES))
        result = page.must("evaluate", expression=f"{ROUTES}('127.0.0.1:{port}')", timeout_millis=25_000)
        assert result["page"]["blocked"] == [f"127.0.0.1:{port}: port_not_allowed"]
        page.click("Popup")
        for url in (away, f"{site.origin}/redirect?to={away}"):
            assert refusal(page.call("navigate", url=url)) == "port_not_allowed"
        assert refusal(page.call("navigate", url=f"{site.origin}/redirect?to={site.other}")) == "host_not_allowed"
    audit = page.must("audit")
    first = next(event for event in audit["events"] if event["action"] == "blocked")
    assert (audit["page"]["hosts"][str(first["event_id"])], first["details"]["port"]) == ("127.0.0.1", port)

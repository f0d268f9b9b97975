import asyncio
import contextlib
import json

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from horizon._server.socket import MOST_PENDING_CALLS
from horizon._wire import launch
from horizon._wire.connection import Connection
from horizon._wire.home import Home
from horizon._wire.protocol import LARGEST_REQUEST
from tests.support.app import eventually
from tests.support.driver import Driver, refusal
from tests.support.processes import endpoint


@pytest.fixture(scope="module")
def token(app):
    app.client("raw").call("browser_list")
    return endpoint(app)["tokens"]["name:raw"]


def open_socket(app, token, **more):
    headers = {"Authorization": token and f"Bearer {token}", "Horizon-Protocol": "1", **more}
    sent = {name: value for name, value in headers.items() if value is not None}
    # A client whose queue is full cannot read the answer to its goodbye, and would wait ten seconds for it.
    options = {"proxy": None, "max_queue": 1, "close_timeout": 0.5}
    return connect(f"ws://127.0.0.1:{endpoint(app)['port']}", additional_headers=sent, **options)


def request(method, request_id=1, **params):
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})


def ask(socket, message):
    socket.send(message)
    return json.loads(socket.recv(30))


def test_it_listens_on_loopback_alone(app):
    listening = [one for one in psutil.Process(app.process.pid).net_connections() if one.status == "LISTEN"]
    assert {one.laddr.ip for one in listening if one.laddr.port == endpoint(app)["port"]} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("headers", "status", "said"),
    [
        ({"Authorization": None}, 401, "token"),
        ({"Authorization": "Bearer wrong"}, 401, "token"),
        ({"Authorization": "Bearer é"}, 401, "token"),
        ({"Origin": "http://127.0.0.1"}, 403, "Web pages"),
        ({"Origin": "null"}, 403, "Web pages"),
        ({"Origin": ""}, 403, "Web pages"),
        ({"Horizon-Protocol": "2"}, 426, "version_mismatch"),
        ({"Horizon-Protocol": None}, 426, "Horizon-Protocol: 1"),
    ],
)
def test_a_wrong_handshake_is_refused(app, token, headers, status, said):
    with pytest.raises(InvalidStatus) as refused, open_socket(app, token, **headers):
        pass
    assert refused.value.response.status_code == status and said in refused.value.response.body.decode()


@pytest.mark.parametrize(
    ("message", "code", "said"),
    [
        ("{", -32700, "not JSON"),
        (b"\xff\x00\xfe", -32700, "not JSON"),
        ("[" * 100_000, -32700, "nested too deeply"),
        (f"[{request('browser_list')}]", -32600, "not a batch"),
        ('{"jsonrpc": "2.0", "id": {}, "method": "browser_list"}', -32600, "one object"),
        ('{"id": 1, "method": "browser_list"}', -32600, '"jsonrpc": "2.0"'),
        ('{"jsonrpc": "2.0", "id": 1, "method": "browser_list", "params": []}', -32602, "params must be an object"),
        (request("browser_clik"), -32601, "There is no tool 'browser_clik'"),
        (request("horizon.stop"), -32601, "There is no tool"),
        (request("\ud83d"), -32601, "There is no tool"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_malformed_message_is_answered_and_the_connection_goes_on(app, token, message, code, said):
    with open_socket(app, token) as socket:
        error = ask(socket, message)["error"]
        assert error["code"] == code and said in error["message"]
        assert ask(socket, request("browser_list", "next"))["id"] == "next"


@pytest.mark.parametrize("value", ["\ud83d", "\0", float("nan"), 10**30, {"a": []}, [[]], True])
def test_odd_values_get_a_refusal(app, token, value):
    with open_socket(app, token) as socket:
        for name in ("panel_id", "limit", value):
            message = request("browser_audit", **{"panel_id": "p0", str(name): value})
            assert refusal(ask(socket, message)["result"]) in ("invalid_input", "panel_not_found")


def test_an_oversized_message_ends_only_its_own_connection(app, token):
    with open_socket(app, token) as bystander, open_socket(app, token) as socket:
        with contextlib.suppress(ConnectionClosed):
            socket.send("x" * (LARGEST_REQUEST + 1))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
        assert closed.value.rcvd.code == 1009 and str(LARGEST_REQUEST) in closed.value.rcvd.reason
        assert "result" in ask(bystander, request("browser_list"))


def test_the_control_token_runs_no_tools(app):
    with open_socket(app, endpoint(app)["control_token"]) as socket:
        assert "runs no tools" in ask(socket, request("browser_list"))["error"]["message"]


def test_too_many_pending_calls_are_refused_at_once(app, token):
    driver = Driver.create(app.client("raw", agent="agent", shared=True))
    with open_socket(app, token) as socket:
        for number in range(MOST_PENDING_CALLS + 1):
            socket.send(
                request("browser_evaluate", number, panel_id=driver.panel_id, expression="new Promise(() => {})")
            )
        reply = json.loads(socket.recv(30))
    assert (reply["id"], refusal(reply["result"])) == (MOST_PENDING_CALLS, "limit_reached")
    assert driver.value("1 + 1") == 2
    driver.must("close")


async def test_too_many_workspaces_and_connections_are_refused(own_app):
    most = 8
    limits = dict.fromkeys(["horizon._core.app.MOST_WORKSPACES", "horizon._server.socket.MOST_CONNECTIONS"], most)
    found = endpoint(own_app.start(limits))
    control = await Connection.open(found["port"], found["control_token"])
    for number in range(most):
        token = (await control.request("horizon.workspace", {"key": f"name:{number}"}))["token"]
    assert refusal(own_app.client("one more").call("browser_list")) == "limit_reached"
    others = [await Connection.open(found["port"], token) for _ in range(most - 1)]
    assert "too many connections" in own_app.client("0").call("browser_list")["error"]["message"]
    assert (await launch.control(Home.find(own_app.home), "horizon.status"))["pid"] == found["pid"]
    await asyncio.gather(*[connection.close() for connection in (control, *others)])


def test_a_client_that_stops_reading_holds_up_nobody(app, token):
    deaf, other = (Driver.create(app.client("raw", agent=name, shared=True)) for name in ("agent", "other"))
    with open_socket(app, token) as socket:
        large = {"panel_id": deaf.panel_id, "expression": "'x'.repeat(1e6)", "max_bytes": 2_000_000}
        # Far more than the client's queue of one message and the system's buffers hold.
        for number in range(20):
            socket.send(request("browser_evaluate", number, **large))
        eventually(lambda: str(deaf.must("audit", limit=1000)).count("browser_evaluate") == 20, 60)
        assert other.value("1 + 1") == 2
    for driver in (deaf, other):
        driver.must("close")

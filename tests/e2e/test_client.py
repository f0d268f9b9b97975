import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import horizon.client
from horizon._wire import protocol
from horizon.client import AsyncClient, Client, HorizonError, render
from tests.support.app import eventually
from tests.support.driver import Driver, refusal


@pytest.fixture(scope="module")
def driver(app):
    driver = Driver.create(app.client("client"))
    yield driver
    driver.call("close")


def test_it_imports_nothing_heavy():
    listing = "import sys, horizon.client; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-P", "-c", listing], capture_output=True, text=True).stdout.split()
    assert "horizon.client" in modules
    heavy = {"PySide6", "playwright", "pydantic", "mcp", "av", "psutil"}
    assert not {*heavy, "horizon.panels", "horizon.backends", "horizon.capture", "horizon.assets"} & set(modules)
    assert horizon.client.__all__ == ["AsyncClient", "Client", "HorizonError", "render"]


async def test_the_async_client_calls_and_the_sync_one_works_inside_a_loop(app, driver):
    async with AsyncClient("client", home=app.home, start=False) as client:
        assert await client.call("browser_list") == driver.client.call("browser_list")
        assert await client.openai_tools() == driver.client.openai_tools()


def test_a_path_is_an_argument_and_other_objects_are_refused(app, driver):
    (file := app.project / "client page.html").write_text("<title>From a path</title>")
    assert 'title: "From a path"' in render(driver.call("navigate", file_path=file, wait="load"))
    assert refusal(driver.call("evaluate", expression=object())) == "invalid_input"


def test_an_oversized_call_is_refused_before_it_is_sent(driver):
    error = driver.call("navigate", html="x" * protocol.LARGEST_REQUEST)["error"]
    assert error["code"] == "limit_reached" and "16 MiB" in error["message"]
    assert driver.value("'still here'") == "still here"


def test_threads_share_one_client(driver):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda number: driver.value(f"{number} * 2"), range(40))) == list(range(0, 80, 2))


def test_closing_ends_the_calls_of_other_threads(app, site):
    driver = Driver.create(app.client("closing"), url=site.page("<p>Hello"))
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(driver.call, "evaluate", expression="fetch('?closing'), new Promise(() => {})")
        eventually(lambda: site.seen("?closing"))
        driver.client.close()
        assert refusal(stuck.result(15)) == "action_in_doubt"
    with pytest.raises(RuntimeError, match="closed"):
        driver.call("snapshot")
    eventually(lambda: app.client("closing").call("browser_close", panel_id=driver.panel_id).get("closed"))


def test_with_no_app_a_call_is_refused_and_the_tool_list_raises(tmp_path):
    with Client(home=tmp_path, start=False) as client:
        assert "horizon serve" in client.call("browser_list")["error"]["message"]
        with pytest.raises(HorizonError) as raised:
            client.tools()
    assert raised.value.code == "browser_unavailable"


def test_another_version_is_named(app, monkeypatch):
    monkeypatch.setattr(protocol, "VERSION", protocol.VERSION + 1)
    error = app.client().call("browser_list")["error"]
    assert error["code"] == "version_mismatch" and "horizon stop" in error["message"]


@pytest.mark.parametrize("options", [{"workspace": "a\nb"}, {"agent": " "}, {"project": "~no-such-user/shop"}])
def test_a_wrong_name_or_folder_raises_at_once(options):
    with pytest.raises(ValueError, match=r"printable|no folder"):
        Client(**options)


def test_the_anthropic_adapter(driver):
    client = driver.client
    assert {tuple(tool) for tool in client.anthropic_tools()} == {("name", "description", "input_schema")}

    block = {"type": "tool_use", "id": "t1", "name": "browser_screenshot"}
    answer = client.handle_anthropic({**block, "input": {"panel_id": driver.panel_id, "inline": True}})
    assert (answer["type"], answer["tool_use_id"], answer["is_error"]) == ("tool_result", "t1", False)
    text, image = answer["content"]
    assert "path" in json.loads(text["text"].partition("\n")[0])
    assert image["type"] == "image" and set(image["source"]) == {"type", "media_type", "data"}

    refused = client.handle_anthropic(SimpleNamespace(**block, input={"panel_id": "p0"}))
    assert refused["is_error"] and "panel_not_found" in refused["content"][0]["text"]


def test_the_openai_adapter(driver):
    client = driver.client
    chat, responses = client.openai_tools()[0], client.openai_tools(responses=True)[0]
    assert chat["type"] == "function" and set(chat["function"]) == {"name", "description", "parameters"}
    assert responses == {"type": "function", **chat["function"], "strict": False}

    function = {"name": "browser_evaluate", "arguments": json.dumps({"panel_id": driver.panel_id, "expression": "6*7"})}
    message = client.handle_openai(SimpleNamespace(id="c1", function=SimpleNamespace(**function)))
    assert (message["role"], message["tool_call_id"]) == ("tool", "c1") and "\nvalue: 42\n" in message["content"]
    item = client.handle_openai({"type": "function_call", "call_id": "c2", **function})
    assert (item["type"], item["call_id"]) == ("function_call_output", "c2") and "\nvalue: 42\n" in item["output"]

    for arguments, said in [('{"panel_id": ', "one JSON object"), ("[]", "one JSON object"), ("", '"panels"')]:
        call = {"id": "c3", "function": {"name": "browser_list", "arguments": arguments}}
        assert said in client.handle_openai(call)["content"]

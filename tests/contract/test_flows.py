"""Record a job, and replay it."""

import asyncio
import json
import random
import re
import tomllib

import pytest
from aiohttp import web

from tests.support.changing_forms import SUCCESSES, FormServer, new_form
from tests.support.changing_pages import trial
from tests.support.driver import refusal
from tests.support.engines import on_one_engine
from tests.support.flows import shop_job
from tests.support.panels import DEFAULT_SIZE


def run(driver, **arguments):
    return driver.call("flow", operation="run", path=f"{driver.panel_id}.toml", **arguments)


def saved(driver, app, **arguments):
    driver.must("flow", operation="save", path=f"{driver.panel_id}.toml", **arguments)
    return (app.project / f"{driver.panel_id}.toml").read_text()


@pytest.mark.mostly_waits
def test_every_kind_of_step_is_saved_with_no_ref_or_secret_and_replays(new_panel, site, app):
    driver = new_panel()
    shop_job(driver, site, app.project)
    text = saved(driver, app, parameters=["item=Quince"])
    assert "hunter" not in text and "ref" not in text and 'name = "Dead"' not in text
    flow = tomllib.loads(text)
    assert (flow["required"], flow["parameters"]) == (["password"], {"item": "Quince"})

    assert "password" in run(driver)["error"]["message"]
    result = run(driver, parameters=["password=other-one", "item=Sloe *gin"])
    assert (result.get("state"), result["steps_run"], result["healed"]) == ("passed", len(flow["step"]), []), result
    assert driver.value("log") == ["[password]", "Large", "deleted Pear", "a.txt", "framed", "dropped", "Sloe *gin"]
    assert len(list(app.project.glob(f"{driver.panel_id}-out*.txt"))) == 2


@on_one_engine
@pytest.mark.mostly_waits
def test_a_changed_page_heals_or_stops_before_any_input(browse, site, app):
    markup = {"now": ""}

    async def serve(_):
        return web.Response(text=markup["now"], content_type="text/html")

    def show(button, script="out.textContent = 'Profile saved'"):
        listener = f"<script>n = 0; onclick = () => {{ n++; {script} }}</script>"
        markup["now"] = f"<h1>Profile</h1><p>Your name</p>{button}<p id=out></p>{listener}"

    show("<button>Save</button>")
    driver = browse()
    driver.go(site.route(serve))
    driver.must("resize", **DEFAULT_SIZE)
    driver.must("flow", operation="start")
    driver.click("Save")
    path = app.project / f"{driver.panel_id}.toml"
    path.write_text(f"# Mine\ntimeout_millis = 900\n{saved(driver, app)}")

    for button, reason in (
        ("<button>Save and quit</button>", "target_not_found"),
        ("<button>Save</button>" * 2, "target_ambiguous"),
    ):
        show(button)
        result = run(driver)
        assert (result["state"], result["step"], result["reason"], driver.value("n")) == ("diverged", 2, reason, 0)
        assert "[ref=e" in result["page"]["candidates"][0]
    assert run(driver, from_step=3)["state"] == "passed"

    for script, actual in (("", "no effect"), ("out.textContent = 'Could not save'", "Could not save")):
        show("<button>Save changes</button>", script)
        result = run(driver, update=True)
        assert (result["reason"], result["healed"], driver.value("n")) == ("effect_missing", [], 1)
        assert result["page"]["expected"] == {"shows": ["Profile saved"]} and actual in json.dumps(
            result["page"]["actual"]
        )

    show("<div class=x><a href=#>Save changes</a></div>", "setTimeout(() => out.textContent = 'Profile saved', 600)")
    assert run(driver, update=True)["healed"] == [2]
    assert path.read_text().startswith("# Mine") and run(driver)["healed"] == []


@pytest.mark.mostly_waits
def test_a_form_that_comes_back_under_the_same_heading_must_prove_its_success(browse, site, app):
    server, driver = FormServer(), browse()
    server.form = new_form(random.Random(1)) | {"way": "page", "success": SUCCESSES[0], "button": "Save"}
    driver.go(site.route(server.serve))
    driver.must("resize", **DEFAULT_SIZE)
    driver.must("flow", operation="start")
    driver.fill("Name", "Fern")
    driver.click("Save")
    text, path = saved(driver, app, parameters=["name=Fern"]), app.project / f"{driver.panel_id}.toml"
    as_first_written = re.sub(r"expect.shows = .*", 'expect.shows = ["New entry"]', text.replace("n = 2", "n = 1"))

    def replay(flow, refusal):
        path.write_text(f"timeout_millis = 500\n{flow}")
        server.form["refusal"] = refusal
        result = run(driver, parameters=["name=Palm"])
        return result.get("reason"), result.get("rejected"), result.get("unproven")

    assert replay(text, None) == (None, None, None)
    assert replay(text, "other words") == ("effect_missing", None, None)
    assert replay(as_first_written, None) == (None, None, [3])
    assert replay(as_first_written, "an invalid field") == ("effect_missing", True, None)
    assert replay(as_first_written, "other words") == ("unproven", None, None)
    assert server.stored == ["Fern", "Palm", "Palm"]


@on_one_engine
@pytest.mark.mostly_waits
def test_a_step_does_not_pass_while_the_server_has_not_answered_it(browse, site, app):
    server = {"seconds": 0}

    async def save(_):
        await asyncio.sleep(server["seconds"])
        return web.Response(status=204)

    driver = browse(f"""<button onclick="this.after('Added'); fetch('{site.route(save)}', {{ method: 'POST' }})">Pin""")
    driver.must("flow", operation="start")
    driver.click("Pin")
    (app.project / f"{driver.panel_id}.toml").write_text(f"timeout_millis = 500\n{saved(driver, app)}")
    assert run(driver)["state"] == "passed"
    server["seconds"] = 8
    result = run(driver)
    assert result.get("reason") == "unproven" and "no answer" in result["page"]["actual"][0], result


def test_saving_names_a_step_that_was_rejected_unasked(browse, app):
    driver = browse("<form><label>Name <input required></label><button>Save</button></form>")
    driver.must("resize", **DEFAULT_SIZE)
    driver.must("flow", operation="start")
    driver.click("Save", allow_errors=True)
    driver.fill("Name", "")
    assert driver.click("Save")["rejected"]
    assert driver.must("flow", operation="save", path=f"{driver.panel_id}.toml")["rejected_steps"] == [4]


def test_an_expectation_must_hold_when_it_is_added(place):
    driver = place("<h1>Shop</h1>")
    assert refusal(driver.call("flow", operation="expect", text="Not here")) == "no_such_element"


@pytest.mark.mostly_waits
@on_one_engine
def test_pages_that_change_at_random_get_no_wrong_click_and_no_false_pass(new_panel, app, site):
    counts, faults = trial(new_panel(), site, app.project, seed=7, count=40)
    assert counts["harmful stopped"] == 20 and counts["harmless passed"] >= 19, faults

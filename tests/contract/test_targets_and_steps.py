"""The target keys `row`, `within` and `nth`, and the step actions `navigate`, `wait` and `dialog`."""

import tomllib

import pytest

from tests.support.driver import refusal
from tests.support.engines import on_one_engine

LOG = "<script>log = []; onclick = e => { log.push(e.target.dataset.is); said.append('Done ') }</script><p id=said>"


def row(key, *cells, button="Delete"):
    control = f"<button data-is='{key}'>{button}</button>" if button else ""
    return f"<tr><td>{'<td>'.join((key, *cells))}<td>{control}"


ORDERS = f"""<h1>Orders</h1><button data-is=toolbar>Edit</button><table>
{row("A-20", "Ann Lee")}{row("A-2", "Ann")}{row("A-3", "Bo Ek", button="Edit A-3")}{row("A-4", "Cy", button="")}
{row("A-5", "Cy Young")}{row("A-6", "Di", button="Undelete")}{row("A-7", "Ed", button="Undo delete")}</table>
<ul><li>B-1</ul><ul><li>B-2, blocked by B-1 <button>Close</button></ul>
<section><h2>Billing</h2><button data-is=billing>Change</button></section>
<section><h2>Shipping (2)</h2><button data-is=shipping>Change</button></section>
<form aria-label=Gift><button type=button data-is=gift>Change</button></form>
<iframe title=Help
  srcdoc="<button onclick='parent.log.push(`help`); this.after(`Hi`)'>Change</button>"></iframe>{LOG}"""


def test_a_row_a_section_or_a_position_picks_among_look_alikes(browse):
    page = browse(ORDERS)
    targets = [
        ({"name": "Delete", "row": "A-2"}, "A-2"),
        ({"name": "Delete", "row": "ann"}, "A-2"),
        ({"name": "Delete", "row": "Ann Lee"}, "A-20"),
        ({"name": "Delete", "row": ["Cy Young", "A-5"]}, "A-5"),
        ({"name": "Edit", "row": "A-3"}, "A-3"),
        ({"role": "button", "row": "Bo"}, "A-3"),
        ({"selector": "td button", "row": "A-20"}, "A-20"),
        ({"name": "Delete", "nth": 2}, "A-2"),
        ({"name": "Change", "within": "Billing"}, "billing"),
        ({"name": "Change", "within": "shipping"}, "shipping"),
        ({"name": "Change", "within": "Gift"}, "gift"),
        ({"name": "Change", "frame": "Help"}, "help"),
    ]
    result = page.must("act", steps=[{"action": "click", **target} for target, _ in targets])
    assert result["verified"] and page.value("log") == [hit for _, hit in targets]
    assert result["page"]["matched_rows"] == ["A-3 | Bo Ek | Edit A-3"]

    misses = [
        ({"name": "Delete", "row": "A-"}, "no_such_element"),
        ({"name": "Delete", "row": "2"}, "no_such_element"),
        ({"name": "Delete", "row": "Cy"}, "no_such_element"),
        ({"name": "Delete", "row": "Lee"}, "no_such_element"),
        ({"name": "Delete", "row": "A-6"}, "no_such_element"),
        ({"name": "Delete", "row": "A-7"}, "no_such_element"),
        ({"name": "Close", "row": "B-1"}, "no_such_element"),
        ({"name": "Change", "within": "Shipping (1)"}, "no_such_element"),
        ({"name": "Delete", "row": "A-*"}, "no_such_element"),
        ({"name": "Delete", "nth": 9}, "no_such_element"),
        ({"name": "Delete", "nth": 1, "of": 2}, "no_such_element"),
        ({"name": "Change", "within": "dialog"}, "no_such_element"),
        ({"name": "Change", "within": "Orders"}, "ambiguous_selector"),
    ]
    assert [refusal(page.call("act", action="click", **target)) for target, _ in misses] == [code for _, code in misses]
    assert len(page.value("log")) == len(targets)


def test_within_dialog_is_the_one_in_front(place):
    page = place(f"""<button data-is=page>OK</button>
        <dialog id=a aria-label=Edit><button data-is=lower>OK</button></dialog>
        <dialog id=b><h2>Sure?</h2><button data-is=upper onclick="b.close()">OK</button></dialog>
        {LOG}<script>a.showModal(); b.showModal()</script>""")
    page.must("act", steps=[{"action": "click", "name": "OK", "within": "dialog"}] * 2)
    assert page.value("log") == ["upper", "lower"]


JOB = """<title>Plants</title><h1>Plants</h1><ul><li>Fern <button>Drop</button><li>Palm <button>Drop</button></ul>
<script>for (const one of document.querySelectorAll('button')) one.onclick = () => {
  if (!confirm('Drop it?')) return;
  one.parentNode.remove();
  setTimeout(() => document.body.append('All synced'), 1700);
}</script>"""


@pytest.mark.mostly_waits
def test_one_call_opens_a_page_answers_its_dialog_and_waits_and_its_flow_replays(browse, site, app):
    page, url = browse(), site.page(JOB)
    page.must("flow", operation="start")
    steps = [
        {"action": "navigate", "url": url},
        {"action": "click", "name": "Drop", "row": "Palm"},
        {"action": "dialog", "accept": True},
        {"action": "wait", "text": "All synced"},
    ]
    result = page.must("act", steps=steps)
    assert [one["verified"] for one in result["steps"]] == [True] * 4 and "All synced" in result["page"]["snapshot"]

    path = app.project / f"{page.panel_id}-job.toml"
    page.must("flow", operation="save", path=str(path))
    *_, opening, click, answer = tomllib.loads(path.read_text())["step"]
    assert (opening["action"], click["row"], answer["expect"]["text"]) == ("navigate", ["Palm"], ["All synced"])
    assert page.must("flow", operation="run", path=str(path))["state"] == "passed"
    assert page.value("document.querySelector('ul').innerText.trim()") == "Fern Drop"


@on_one_engine
def test_a_flow_written_by_hand_has_the_same_keys(browse, site, app):
    page, path = browse(), app.project / "by-hand.toml"
    path.write_text(f"""version = 2
        step = [
          {{ action = "navigate", url = "{site.page(ORDERS)}" }},
          {{ action = "click", name = "Delete", row = "A-2" }},
          {{ action = "click", name = "Delete", nth = 3 }},
          {{ action = "click", name = "Change", within = "Billing" }},
          {{ action = "wait", text = "Done Done Done" }},
          {{ action = "storage", operation = "set", kind = "local", name = "theme", value = "dark" }},
          {{ action = "click", name = "Delete", row = "Lee", timeout_millis = 100 }},
        ]""")
    result = page.must("flow", operation="run", path=str(path))
    assert (result["step"], result["reason"]) == (7, "target_not_found")
    assert page.value("[...log, localStorage.theme]") == ["A-2", "A-5", "billing", "dark"]


ASKING = """<p style=opacity:0>Ghost</p><p>Unsaved</p>
<input type=checkbox aria-label=Tick onclick="return confirm('Tick?')">"""


def test_the_steps_after_one_that_fails_are_not_taken(browse, site):
    page = browse(f"<button onclick=\"confirm('Sure?')\">Ask</button><button data-is=next>Next</button>{ASKING}")

    def outcomes(*steps):
        result = page.call("act", steps=[*steps, {"action": "click", "name": "Next"}], timeout_millis=300)
        assert not result["verified"]
        return [refusal(one) or ("rejected" if one.get("rejected") else one["verified"]) for one in result["steps"]]

    ask = {"action": "click", "name": "Ask"}
    assert [outcomes({"action": "wait", "text": text}) for text in ("Ghost", "Saved")] == [["wait_timeout"]] * 2
    assert outcomes({"action": "wait", "text": "Unsave"}) == ["wait_timeout"]
    assert outcomes({"action": "check", "name": "Tick"}, {"action": "dialog", "accept": False}) == [True, False]
    assert outcomes({"action": "dialog", "accept": True}) == ["invalid_input"]
    assert outcomes(ask, {"action": "dialog", "accept": True}) == [True, False]
    assert outcomes(ask, {"action": "wait", "text": "Next"}) == [True, "dialog_open"]
    assert page.must("act", action="dialog", accept=False)["verified"]
    assert outcomes({"action": "navigate", "url": "file:///etc/passwd"}) == ["invalid_url"]
    assert outcomes({"action": "navigate", "url": f"{site.origin}/status/404"}) == ["rejected"]


@pytest.mark.mostly_waits
def test_a_text_is_not_found_inside_another_word(place):
    page = place(f"""{"<p>Unsaved draft</p>" * 6}<button onclick="this.append(' unsaved')">Keep</button>
        <button onclick="this.append(' saved twice')">Store</button>""")
    assert not page.click("Keep", expect="Saved", timeout_millis=300)["verified"]
    assert refusal(page.call("wait", text="Saved", timeout_millis=300)) == "wait_timeout"
    assert page.must("wait", text="Saved", state="hidden")["page"]["nodes"] == []
    assert page.click("Store", expect="Saved")["verified"]
    assert len(page.must("wait", text="Saved")["page"]["nodes"]) == 1


@pytest.mark.mostly_waits
def test_a_wait_reads_a_text_across_its_markup(place):
    page = place(f"""<a href=#><div><div>Order 1</div><div>3 items</div></div></a><p>Seat\n <b>12</b></p>
        {"<p>Unsaved</p>" * 200}<p>Saved</p>""")

    def holds(text, state):
        return "error" not in page.call("wait", text=text, state=state, timeout_millis=1000)

    assert [holds("Order 1", "visible"), holds("Order 1", "hidden")] == [True, False]
    assert [holds("Seat 1", "visible"), holds("Seat 12", "visible")] == [False, True]
    assert not holds("Saved", "hidden")


def test_an_answer_carries_on_what_its_question_held_up(browse, site):
    page = browse("""<button onclick="onbeforeunload = e => e.preventDefault(); this.after('Armed')">Edit</button>
        <iframe srcdoc="<button onclick='confirm(`Go?`) && this.after(`Gone`)'>Ask</button>"></iframe>""")

    def verdicts(*steps):
        result = page.must("act", steps=[*steps, {"action": "wait", "text": "Gone"}])
        return ["rejected" if one.get("rejected") else one["verified"] for one in result["steps"]]

    yes, no = ({"action": "dialog", "accept": accept} for accept in (True, False))
    leave = {"action": "navigate", "url": f"{site.origin}/status/500"}
    assert verdicts({"action": "click", "name": "Ask"}, yes, {"action": "click", "name": "Edit"}) == [True] * 4
    assert verdicts(leave, no) == [False, False]
    assert verdicts(leave, yes) == [False, "rejected"]

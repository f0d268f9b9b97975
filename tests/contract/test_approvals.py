"""What commits the user waits for an answer that no tool can give."""

import asyncio
import queue
import threading

import pytest

from horizon.client import Client
from horizon.embed import running
from tests.support.app import eventually
from tests.support.driver import Driver, refusal

TILL = """<body style=margin:0><form onsubmit="window.paid = (window.paid|0) + 1; this.append('Paid'); return false">
    <button id=pay accesskey=p style=width:200px;height:50px><b id=words>Pay 12.00</b></button>
    <input id=note aria-label=Note><label id=label for=pay>Onward</label></form>
    <label><input type=radio id=card>Pay by card</label><button id=help onclick="this.after('Help')">Help</button>"""
SHOP = TILL + "<iframe id=frame src={other}/frame.html></iframe><script>onmessage = () => window.paid = 9</script>"
FRAME = {"frame.html": """<button style=position:fixed;inset:0;width:100% onclick="top.postMessage(1, '*')">Buy now"""}
ASKING = '[policy]\napprove = "commitments"'
TRIGGERS = [
    {"action": "click", "selector": "#pay"},
    {"action": "click", "x": 5, "y": 25},
    {"action": "press", "selector": "#pay", "key": "Space"},
    {"action": "press", "selector": "#note", "key": "Enter"},
    {"action": "press", "selector": "#note", "key": "\r"},
    {"action": "press", "selector": "#note", "key": "Alt+p"},
    {"action": "fill", "selector": "#note", "value": "a", "submit": True},
    {"action": "type", "selector": "#note", "value": "a\n"},
    {"steps": [{"action": "press", "selector": "#note", "key": "Shift+Tab"}, {"action": "press", "key": "Enter"}]},
]


def test_with_nobody_to_ask_no_trigger_commits(browse_under):
    page = browse_under(ASKING, SHOP, FRAME)
    for selector in ("#words", "#label", "#frame"):
        assert refusal(page.act("click", selector=selector)) == "approval_required", selector
    for trigger in TRIGGERS:
        result = page.call("act", **trigger)
        assert refusal(result) == "approval_required", trigger
        assert refusal(page.call("act", resume_request_id=result["request_id"])) == "approval_required"
    assert not page.act("type", selector="#note", value="a\nb")["verified"]
    page.act("type", selector="#note", value="\ue007\x03")  # WebDriver's spelling of Enter.
    assert page.act("click", selector="#help")["verified"]
    assert page.act("check", selector="#card")["verified"]
    assert page.value("window.paid") is None


def test_a_question_lasts_until_its_element_changes_and_a_dialog_gets_one_too(browse_under):
    leave = """<button id=next onclick="confirm('Really delete your account?')">Next</button>"""
    page = browse_under(ASKING, TILL + leave)
    first = page.act("click", selector="#pay")["request_id"]
    assert page.call("act", resume_request_id=first)["request_id"] == first
    page.value("words.textContent = 'Pay 900.00'")
    second = page.call("act", resume_request_id=first)
    assert second["request_id"] != first and second["page"]["needs_approval"] == "Pay 900.00"
    page.act("click", selector="#next")
    assert page.call("dialog", accept=True)["page"]["needs_approval"] == "Really delete your account?"
    page.must("dialog", accept=False)


def test_by_default_loopback_pages_need_no_approval(browse):
    assert browse(TILL).act("click", selector="#pay")["verified"]


class Host:
    """A program that embeds Horizon, and whose approver gives the answers that a test puts in."""

    def __init__(self, home):
        self.asked, self.answers = [], queue.Queue()
        self._ready, self._ended = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run(home)])
        self._thread.start()
        assert self._ready.wait(60)

    async def _approve(self, request):
        self.asked.append(request)
        while self.answers.empty():
            await asyncio.sleep(0.02)
        return self.answers.get()

    async def _run(self, home):
        async with running(home=home, approver=self._approve):
            self._ready.set()
            await asyncio.to_thread(self._ended.wait)

    def end(self):
        self._ended.set()
        self._thread.join()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    """What becomes of an answer is decided above the backends, so one engine will do."""
    home = tmp_path_factory.mktemp("embedded")
    (home / "config.toml").write_text('[policy]\napprove = "commitments"\n[workspaces.all.policy]\napprove = "all"')
    host = Host(home)
    with Client("some", home=home, start=False) as some, Client("all", home=home, start=False) as every:
        yield host, Driver.create(some), Driver.create(every)
    host.end()


def test_an_approval_is_good_once(embedded, site):
    host, page, _ = embedded
    page.go(site.page(TILL))
    host.answers.put(True)
    assert page.act("click", selector="#pay", retry=True)["verified"]
    assert (host.asked[-1].commitment, host.asked[-1].target) == ("payment", "Pay 12.00")
    host.answers.put(False)
    assert refusal(page.act("click", selector="#pay")) == "approval_denied"
    assert page.value("paid") == 1
    outcomes = [event["outcome"] for event in page.must("audit")["events"] if event["action"] == "approval"]
    assert outcomes == ["pending", "approved", "pending", "denied"]


def test_a_resumed_call_goes_on_where_it_stopped(embedded, site):
    host, page, _ = embedded
    page.go(site.page(TILL))
    steps = [
        {"action": "type", "selector": "#note", "value": "once", "submit": True},
        {"action": "check", "selector": "#card"},
    ]
    waiting = page.call("act", steps=steps, timeout_millis=100)
    assert refusal(waiting) == "approval_required"
    host.answers.put(True)
    assert page.call("act", resume_request_id=waiting["request_id"])["verified"]
    assert page.value("[note.value, paid, card.checked]") == ["once", 1, True]
    assert refusal(page.call("act", resume_request_id=waiting["request_id"])) == "invalid_input"


def test_an_approval_does_not_pass_to_a_changed_element(embedded, site):
    host, page, _ = embedded
    page.go(site.page(TILL))
    first = page.act("click", selector="#pay", timeout_millis=100)
    host.answers.put(True)
    page.value("new Promise(done => setTimeout(done, 200, words.textContent = 'Pay 900.00'))")
    second = page.call("act", resume_request_id=first["request_id"], timeout_millis=100)
    assert (refusal(second), second["page"]["needs_approval"]) == ("approval_required", "Pay 900.00")
    assert page.value("window.paid") is None


def test_other_input_withdraws_an_approval(embedded, site):
    host, page, _ = embedded
    page.go(site.page(TILL))
    page.act("click", selector="#pay", timeout_millis=100)
    host.answers.put(True)
    eventually(lambda: "approval_pending" not in page.must("panel"))
    page.act("fill", selector="#note", value="Ten times as much")
    assert refusal(page.act("click", selector="#pay", timeout_millis=100)) == "approval_required"


def test_a_dialog_that_commits_is_approved_too(embedded, site):
    host, page, _ = embedded
    page.go(site.page("""<button onclick="window.gone = confirm('Really delete your account?')">Next</button>"""))
    page.click("Next")
    host.answers.put(False)
    assert refusal(page.call("dialog", accept=True)) == "approval_denied"
    page.must("dialog", accept=False)


def test_all_asks_once_for_each_action_and_script(embedded, site):
    host, _, page = embedded
    page.go(site.page(TILL))
    before = len(host.asked)
    for answer in (True, False):
        host.answers.put(answer)
    assert page.act("fill", selector="#note", value="a", submit=True)["verified"]
    assert refusal(page.call("evaluate", expression="1")) == "approval_denied"
    assert [request.action for request in host.asked[before:]] == ["fill", "evaluate"]

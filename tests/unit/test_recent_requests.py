from horizon._recording.recent_requests import RecentRequests
from horizon.backends import events

URL = "https://shop.example/save"
NAMED = [("request_id", "r1"), ("method", "POST"), ("url", URL)]


def test_a_request_is_listed_with_what_is_known_of_it_so_far():
    recent = RecentRequests()
    stages = [
        (events.RequestStarted("7", URL, "POST", "fetch"), [("pending", True)]),
        (events.ResponseStarted("7", 200, mocked=True), [("pending", True), ("mocked", True), ("status", 200)]),
        (events.RequestEnded("7", "reset"), [("mocked", True), ("status", 200), ("error", "reset")]),
    ]
    for event, known in stages:
        recent.note("t1", event)
        assert [[*one.items()] for one in recent.listed()] == [NAMED + known]


def test_two_tabs_may_use_the_same_id():
    recent = RecentRequests()
    for tab_id in ("t1", "t2"):
        recent.note(tab_id, events.RequestStarted("7", URL, "POST", "fetch"))
    recent.note("t1", events.RequestEnded("7"))
    assert recent.find("r1") == ("t1", "7", dict(NAMED))
    assert recent.find("r2")[2]["pending"]
    assert recent.find("r3") is None

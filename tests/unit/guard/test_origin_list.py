from ipaddress import ip_address

from horizon._guard.egress import StoppedConnection
from horizon._guard.origin_list import MOST_BLOCKED, ListedOrigins
from horizon.backends.origins import Endpoint

ORIGINS = ["https://shop.example", "http://localhost:5173", "http://192.168.1.5", "http://169.254.169.254"]


def rules():
    return ListedOrigins(ORIGINS, lambda host: None)


def test_only_listed_public_and_loopback_origins_pass():
    asked = [("shop.example", 443), ("shop.example", 80), ("localhost", 5173), ("localhost", 5174)]
    asked += [("127.0.0.1", 5173), ("192.168.1.5", 80), ("169.254.169.254", 80)]
    assert [one for one in asked if not rules().refusal(Endpoint(*one))] == [("shop.example", 443), ("localhost", 5173)]
    assert rules().needs_tls(Endpoint("shop.example", 443))
    assert not rules().needs_tls(Endpoint("localhost", 5173))


def test_a_listed_name_cannot_lead_to_a_private_address():
    answers = [*map(ip_address, ("127.0.0.1", "10.0.0.1", "169.254.169.254", "93.184.216.34"))]
    assert rules().usable(Endpoint("shop.example", 443), answers) == answers[3:]
    assert rules().usable(Endpoint("localhost", 5173), answers) == answers[:1]


def test_the_tally_is_bounded_and_keeps_its_total():
    listed = rules()
    for port in (*range(MOST_BLOCKED + 5), 0):
        listed.note(StoppedConnection(Endpoint("ads.example", port), "origin_not_listed"))
    assert (len(listed.blocked), listed.blocked_total, listed.blocked[0]["count"]) == (
        MOST_BLOCKED,
        MOST_BLOCKED + 6,
        2,
    )

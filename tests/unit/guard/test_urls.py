"""Pure decisions: nothing here connects or resolves."""

from ipaddress import IPv4Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._guard.urls import checked_url, for_audit, usable_answers
from horizon.policy import Policy, UrlRefused, check_url


def code_of(check, *arguments):
    with pytest.raises(UrlRefused) as refused:
        check(*arguments)
    return refused.value.code


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("shop.example", "https://shop.example/"),
        (" shop.example:8443/a?b=c\\d\n", "https://shop.example:8443/a?b=c\\d"),
        ("//shop.example/a", "https://shop.example/a"),
        ("shop.example/@ada", "https://shop.example/@ada"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("localhost:3000", "http://localhost:3000/"),
        ("LOCALHOST", "http://localhost/"),
        ("app.localhost/x", "http://app.localhost/x"),
        ("127.0.0.1:8000?x", "http://127.0.0.1:8000/?x"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("localhost.example", "https://localhost.example/"),
        ("http://shop.example\\@other.example", "http://shop.example/@other.example"),
        ("about:blank", "about:blank"),
    ],
)
def test_an_address_is_completed(typed, meant):
    assert checked_url(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "", "two words", "/tmp/page.html", "./page.html", "C:\\page.html", "file:///tmp/page.html", "javascript:go()",
        "java\nscript:alert(1)", "data:text/html,x", "chrome://settings", "about:config", "view-source:http://a.example",
        "http://", "http://shop.example:99999", "http://[::1",
    ],
)  # fmt: skip
def test_what_is_no_web_address_is_refused(typed):
    assert code_of(checked_url, typed) == "invalid_url"


def test_credentials_and_queries_stay_out():
    assert code_of(checked_url, "https://ada:pw@shop.example") == "url_credentials_refused"
    assert for_audit("https://ada:pw@shop.example") == "(refused)"
    assert for_audit("shop.example/pay;session=1/now?token=1#key") == "https://shop.example/pay"


@given(st.text() | st.text("htps:/\\@[].%#?a1 \0").map("http:".__add__))
def test_any_text_is_an_address_or_a_refusal(typed):
    assert for_audit(typed).startswith(("http://", "https://", "(refused)"))


GUARDED = Policy(preset="guarded", allowed_hosts=["Shop.example.", "*.cdn.example", "bücher.example"])
PUBLIC_ONLY = Policy(allow_private=False)


def verdict(url, policy):
    try:
        check_url(url, policy)
    except UrlRefused as refused:
        return refused.code
    return None


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("ftp://a:b@10.0.0.1:81/", "invalid_url"),
        ("http://a:b@10.0.0.1:81/", "url_credentials_refused"),
        ("http://10.0.0.1:81/", "https_required"),
        ("https://10.0.0.1:81/", "private_address_refused"),
        ("https://other.example:81/", "host_not_allowed"),
        ("https://shop.example:81/", "port_not_allowed"),
        ("https://SHOP.example./", None),
        ("https://ｓhop。example", None),
        ("https://sh%6fp.example", None),
        ("https://BÜCHER.example", None),
        ("https://a.b.cdn.example", None),
        ("about:blank", None),
        ("https://cdn.example", "host_not_allowed"),
        ("https://evilcdn.example", "host_not_allowed"),
        ("https://www.shop.example", "host_not_allowed"),
        ("https://shop.example.evil.example", "host_not_allowed"),
        ("https://evil.example\\@shop.example", "host_not_allowed"),
        ("https://evil.example#@shop.example", "host_not_allowed"),
    ],
)
def test_the_checks_and_their_order(url, code):
    assert verdict(url, GUARDED) == code


@pytest.mark.parametrize(
    "host",
    [
        "localhost", "LocalHost.", "a.localhost", "printer.local", "0", "127.1", "0x7f.1", "１２７.０.０.１",
        "100.64.0.1",
        "192.0.0.8", "198.18.0.1", "224.0.0.1", "255.255.255.255", "[::]", "[::1]", "[fc00::1]", "[fec0::1]",
        "[ff02::1]", "[2001:db8::1]", "[2001::1]", "[::8.8.8.8]", "[64:ff9b:1::1]", "[100::1]",
    ],
)  # fmt: skip
def test_private_hosts(host):
    assert verdict(f"http://{host}/", PUBLIC_ONLY) == "private_address_refused"
    assert verdict(f"http://{host}/", Policy()) is None


def spellings(address):
    number, parts = int(address), address.packed
    high, low = number >> 16, number & 0xFFFF
    return [
        str(address), f"{address}.", str(number), hex(number), f"0{number:o}", ".".join(f"0{part:o}" for part in parts),
        f"{parts[0]:#x}.{number & 0xFFFFFF}", f"{parts[0]}.{parts[1]}.{low}", str(address).replace(".", "%2e"),
        f"[::ffff:{address}]", f"[::FFFF:{high:x}:{low:x}]", f"[64:ff9b::{address}]", f"[2002:{high:x}:{low:x}::1]",
    ]  # fmt: skip


def addresses_in(*blocks):
    return st.one_of(st.ip_addresses(network=block) for block in blocks)


@given(addresses_in("10.0.0.0/8", "127.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/12", "240.0.0.0/4"))
def test_a_private_address_is_private_in_every_spelling(address):
    assert {verdict(f"http://{host}/", PUBLIC_ONLY) for host in spellings(address)} == {"private_address_refused"}


@given(addresses_in("169.254.0.0/16"))
def test_link_local_is_never_allowed(address):
    hosts = [*spellings(address), "[fe80::1]", "[fd00:ec2::254]", f"[::{address}]"]
    assert {verdict(f"http://{host}/", Policy()) for host in hosts} == {"private_address_refused"}


@given(addresses_in("8.0.0.0/7", "172.32.0.0/11", "192.169.0.0/16", "100.128.0.0/9"))
def test_a_public_address_is_public_in_every_spelling(address):
    assert {verdict(f"http://{host}/", PUBLIC_ONLY) for host in spellings(address)} == {None}


@given(st.lists(st.ip_addresses() | addresses_in("10.0.0.0/8", "169.254.0.0/16", "fe80::/10", "2600::/12")))
def test_of_a_names_answers_only_allowed_addresses_are_used(answers):
    for address in usable_answers(PUBLIC_ONLY, answers):
        inner = address if isinstance(address, IPv4Address) else address.ipv4_mapped or address.sixtofour or address
        assert inner.is_global and not inner.is_multicast
    assert not [address for address in usable_answers(Policy(), answers) if address.is_link_local]


def test_a_name_that_also_answers_with_a_private_address_keeps_only_the_public_one():
    answers = [*map(ip_address, ("127.0.0.1", "::ffff:10.0.0.1", "2600::1"))]
    assert usable_answers(PUBLIC_ONLY, answers) == answers[2:]

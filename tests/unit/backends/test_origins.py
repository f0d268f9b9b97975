"""The addresses on which URL parsers differ. What is expected is what Chromium and Firefox make of them."""

import pytest

from horizon.backends.origins import endpoint_of, origin_of, parsed


@pytest.mark.parametrize(
    ("given", "read"),
    [
        # Rust's `url` keeps a drive letter, leaves `^` as it is, and lacks Unicode's newer letters.
        ("http://a.test/C:/../x", "http://a.test/x"),
        ("http://a.test/c|/../x", "http://a.test/x"),
        ("http://a.test/a^b", "http://a.test/a%5Eb"),
        ("http://\u1c8a.com/", "http://xn--d4f.com/"),
        # Ada lets a name that runs right to left begin with a digit.
        ("http://1.\u05d0.com/", None),
        # `urllib` finds another host in each of these.
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
        ("http:/\\/a.test", "http://a.test/"),
        ("http://faß.de/", "http://xn--fa-hia.de/"),
        ("http://a\u00adb.com/", "http://ab.com/"),
        ("http://%6cocalhost/", "http://localhost/"),
        ("http://①②⑦.0.0.1/", "http://127.0.0.1/"),
        ("http://１２７。０。０。１/", "http://127.0.0.1/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://[::ffff:127.0.0.1]/", "http://[::ffff:7f00:1]/"),
        ("http://1.2.3.4.5/", None),
        ("http://ａ＠b.com/", None),
        ("http://[::1%25eth0]/", None),
    ],
)
def test_an_address_is_read_as_both_browsers_read_it(given, read):
    found = parsed(given)
    assert (found and found.href) == read


@pytest.mark.parametrize("host", ["％４１.com", "[::01.2.3.4]", "a b.test"])
def test_a_host_that_only_chromium_would_mend_is_refused(host):
    assert parsed(f"http://{host}/") is None


def test_a_name_with_broken_punycode_keeps_its_spelling():
    """Chromium loads it, so the policy must see the name that it will ask for."""
    assert endpoint_of("https://XN--a.com./") == ("xn--a.com", 443)


@pytest.mark.parametrize(
    "given", ["http://a\ud800.test/", "http://a.test/\ud800", "", "a.test", "blob:http://a.test/1"]
)
def test_what_is_no_web_address_gives_none(given):
    assert parsed(given) is None


@pytest.mark.parametrize("start", ["http://", "http:", " ht\ttp:/\n\\", "http://name@"])
def test_a_host_has_a_bound(start):
    assert parsed(start + "é" * 50) and parsed(start + "é" * 5_000) is None


def test_the_other_parts_may_be_long():
    long = "é" * 5_000
    assert origin_of(f"https://{long}:{long}@a.test/{long}?{long}#{long}") == "https://a.test"
    assert origin_of(f"https://a.test?{long}") == "https://a.test"

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._core.addresses import allowed_file, checked_url, for_audit
from horizon._wire.results import Refusal


def code_of(check, *arguments):
    with pytest.raises(Refusal) as refused:
        check(*arguments)
    return refused.value.code


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("shop.example", "https://shop.example"),
        (" shop.example:8443/a?b=c\\d\n", "https://shop.example:8443/a?b=c\\d"),
        ("//shop.example/a", "https://shop.example/a"),
        ("shop.example/@ada", "https://shop.example/@ada"),
        ("bücher.example", "https://bücher.example"),
        ("localhost:3000", "http://localhost:3000"),
        ("LOCALHOST", "http://LOCALHOST"),
        ("app.localhost/x", "http://app.localhost/x"),
        ("127.0.0.1:8000?x", "http://127.0.0.1:8000?x"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("localhost.example", "https://localhost.example"),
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


def test_files_stay_within_the_project(tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "in.txt").touch()
    (tmp_path / "shop-out.txt").touch()
    (project / "link.txt").symlink_to(tmp_path / "shop-out.txt")
    assert allowed_file("in.txt", project) == project / "in.txt"
    for outside in ("../shop-out.txt", str(tmp_path / "shop-out.txt"), "link.txt"):
        assert code_of(allowed_file, outside, project) == "file_not_allowed"
    assert code_of(allowed_file, "in.txt", None) == "file_not_allowed"
    for unusable in ("gone.txt", ".", "a\0b", "x" * 1000):
        assert code_of(allowed_file, unusable, project) == "invalid_input"

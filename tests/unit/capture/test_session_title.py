import pytest

from horizon.capture.journal import session_title


def page(title, url="https://shop.example/a", label=""):
    return {"url": url, "title": title, "label": label}


@pytest.mark.parametrize(
    ("pages", "name"),
    [
        ([page("Orders"), page("Thank you")], "Orders"),
        ([page("Orders", label="Old"), page("Thank you", label="Refunds")], "Refunds"),
        ([page(""), page("Loading…"), page("Sign in · Shop"), page("Orders"), page("Log in")], "Orders"),
        ([page("Sign in")], "Sign in"),
        ([page("Loading dock 4"), page("Orders")], "Loading dock 4"),
        ([page("Blog index"), page("Orders")], "Blog index"),
        ([page("shop.example/a"), page(" Two\n lines ")], "Two lines"),
        ([page("", "https://ann:[masked]@shop.example:8443/a")], "shop.example:8443"),
        ([page("", f"http://{'a' * 20}.localhost:81/")], "Untitled page"),
        ([], "Blank page"),
    ],
)
def test_a_session_is_named_by_its_label_or_the_page_that_it_came_for(pages, name):
    assert session_title(pages) == name

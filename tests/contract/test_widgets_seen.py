"""Every control has one named line and a ref, and nothing else has."""

import re

import pytest

from tests.support.driver import shown


def test_an_embedded_document_has_one_line(browse):
    page = browse("<embed src=terms.pdf type=application/pdf width=200 height=99>", {"terms.pdf": b"%PDF-1.4"})
    snapshot = page.snapshot()
    assert snapshot.count("terms.pdf") == 1 and snapshot.count("[ref=") <= 1, snapshot


def test_a_drawer_shows_in_the_diff_as_it_opens_and_closes(place):
    page = place("""<style>nav{position:fixed;top:50px;left:0;width:200px;transform:translateX(-100%)}
        .open{transform:none}</style>
        <button onclick="n.classList.toggle('open')">Menu</button><nav id=n><a href=#>Settings</a></nav>
        <p>Words that stay, so that a diff is shorter than the whole of this page.""")
    assert "Settings" not in page.snapshot()
    assert re.search(r'^\+ *link "Settings"', shown(page.click("Menu")), re.MULTILINE)
    assert re.search(r'^- *link "Settings"', shown(page.click("Menu")), re.MULTILINE)


def test_a_tick_is_a_state(place):
    page = place("""<style>a svg{visibility:hidden} .on svg{visibility:visible}</style>
        <a href=# onclick="classList.toggle('on'); return false"><svg class=check width=16 height=16 aria-hidden=true>
        <path d="M1 8l5 5 9-11" stroke=red /></svg>Urgent</a>""")
    assert "[checked]" not in page.snapshot()
    assert page.act("check", "Urgent")["verified"]
    assert "[checked]" in page.snapshot()


def test_what_a_hover_reveals_can_be_reached(place):
    page = place("""<style>.card button{display:none} .card:hover button{display:inline}</style>
        <div class=card style='position:fixed;right:0;bottom:0'>Invoice 7 <button
        onclick="this.innerText = 'Gone'">Remove</button></div>""")
    assert "[hover]" in page.snapshot()
    assert "Remove" in shown(page.act("hover", "Invoice 7"))
    assert page.click("Remove")["verified"]


def test_what_was_announced_and_is_gone_is_told_once(browse):
    page = browse("<div id=s role=status></div><button>Idle</button>")
    page.snapshot()
    page.value("s.innerText = 'Draft saved', new Promise(done => setTimeout(() => done(s.innerText = ''), 50))")
    assert page.must("snapshot")["page"]["announced"] == ["Draft saved"]
    assert "announced" not in page.must("snapshot").get("page", {})


@pytest.mark.mostly_waits
def test_an_application_that_has_drawn_nothing_is_not_an_empty_page(browse):
    page = browse("<div id=app></div><script>0</script>")
    assert page.must("snapshot")["loading"]
    page.value("app.innerHTML = '<button>Start</button>'")
    assert "loading" not in page.must("snapshot")


def test_the_pointer_is_fine_and_can_hover(place):
    assert place("<p>Desk").value("matchMedia('(hover: hover) and (pointer: fine)').matches")

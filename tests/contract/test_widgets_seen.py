"""Every control has one named line and a ref, and nothing else has."""

import re

import pytest

from tests.support.driver import shown

BOX = "display:inline-block;width:16px;height:16px;background:#888"
LINES = {
    "cells under one listener": (
        "<div onclick=0><table style=cursor:pointer><tr><td>14<td>15</table></div>",
        ['"14" [ref]', '"15" [ref]'],
    ),
    "rows under one listener": (
        "<div ondblclick=0><ul><li><b>notes.txt</b> <i>today</i><li><b>plan.md</b> <i>today</i></ul></div>",
        ['"notes.txt today" [ref]', '"plan.md today" [ref]'],
    ),
    "a clear box under its face": (
        f"<label><input type=checkbox checked style='position:absolute;opacity:0'><span style='{BOX}'></span> "
        f"Gift</label>",
        ['checkbox "Gift" [ref] [checked]'],
    ),
    "element internals": (
        """<x-switch tabindex=0>Sound</x-switch><script>customElements.define('x-switch', class extends HTMLElement {
        constructor() { super(); Object.assign(this.attachInternals(), {role: 'switch',
        ariaChecked: 'true'}) } })</script>""",
        ['switch "Sound" [ref] [checked]'],
    ),
    "a label beside it": ("<p><input type=checkbox><span>Repeat daily</span></p>", ['checkbox "Repeat daily" [ref]']),
    "an icon": (f"<button class='btn small'><i class='ico ico-trash' style='{BOX}'></i></button>", ["trash"]),
    "an embedded document": ("<embed src=terms.pdf type=application/pdf width=200 height=99>", ["terms.pdf"]),
    "a thin stroke": (
        "<svg width=200 height=90><path id=link d='M5 5Q150 5 190 80' fill=none stroke=red onclick=0 /></svg>",
        ["[ref]"],
    ),
}


def lines(page):
    return re.sub(r"\[ref=e\d+\]", "[ref]", page.snapshot())


@pytest.mark.parametrize(("html", "wanted"), LINES.values(), ids=LINES)
def test_what_a_person_can_use_has_a_line(browse, html, wanted):
    snapshot = lines(browse(html, {"terms.pdf": b"%PDF-1.4"}))
    assert [snapshot.count(part) for part in wanted] == [1] * len(wanted), snapshot
    assert snapshot.count("[ref]") <= len(wanted), snapshot


def test_a_widget_is_listed_once_and_traps_not_at_all(browse):
    page = browse(f"""<div role=button tabindex=0 aria-label=Save><span onclick=0 style="{BOX}"></span></div>
        <input name=trap style="position:absolute;top:-3000px"><div inert><button>Behind</button></div>
        <div contenteditable aria-label=Note style="white-space:pre"><div>a:</div><div>  b</div></div>""")
    assert lines(page) == 'button "Save" [ref]\ntextbox "Note" [ref] value="a:\\n  b"'


def test_rows_are_listed_as_they_are_drawn(browse):
    rows = "".join(
        f"<div role=option style='position:absolute;top:{top}px'>{name}</div>"
        for name, top in (("C", 60), ("A", 0), ("B", 30))
    )
    page = browse(f"<div role=listbox style='position:relative;height:90px'>{rows}</div>")
    assert re.findall(r'option "(.)"', page.snapshot()) == ["A", "B", "C"]


def test_a_drawer_shows_in_the_diff_as_it_opens_and_closes(browse):
    page = browse("""<style>nav{position:fixed;top:50px;left:0;width:200px;transform:translateX(-100%)}
        .open{transform:none}</style>
        <button onclick="n.classList.toggle('open')">Menu</button><nav id=n><a href=#>Settings</a></nav>
        <p>Words that stay, so that a diff is shorter than the whole of this page.""")
    assert "Settings" not in page.snapshot()
    assert re.search(r'^\+ *link "Settings"', shown(page.click("Menu")), re.MULTILINE)
    assert re.search(r'^- *link "Settings"', shown(page.click("Menu")), re.MULTILINE)


def test_a_tick_is_a_state(browse):
    page = browse("""<style>a svg{visibility:hidden} .on svg{visibility:visible}</style>
        <a href=# onclick="classList.toggle('on'); return false"><svg class=check width=16 height=16 aria-hidden=true>
        <path d="M1 8l5 5 9-11" stroke=red /></svg>Urgent</a>""")
    assert "[checked]" not in page.snapshot()
    assert page.act("check", "Urgent")["verified"]
    assert "[checked]" in page.snapshot()


def test_what_a_hover_reveals_can_be_reached(browse):
    page = browse("""<style>.card button{display:none} .card:hover button{display:inline}</style>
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


def test_the_pointer_is_fine_and_can_hover(browse):
    assert browse("<p>Desk").value("matchMedia('(hover: hover) and (pointer: fine)').matches")

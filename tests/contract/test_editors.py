"""Text goes in wherever a person can type, and is read back from where the widget shows it."""

import pytest

from horizon.client import render
from tests.support.driver import Driver, refusal, shown

CODE = "for i in x:\n    f(i\nend"
# Its input lies under its lines. Keys are indented and closed; a paste is taken as it is.
FUNNEL = r"""<div id=w style="position:relative;width:300px;height:90px;font:14px monospace">
    <textarea id=t aria-label=Code
        style="position:absolute;width:1px;height:16px;padding:0;border:0;z-index:-1"></textarea>
    <div id=lines style="position:absolute;inset:0;white-space:pre;cursor:text;background:#fff">old</div></div>
    <script>let all = false; const put = text => { lines.textContent = (all ? '' : lines.textContent) + text;
        all = false };
    w.onmousedown = e => { e.preventDefault(); t.focus() }; t.oncut = () => {};
    t.onkeydown = e => { if (e.key == 'a' && e.ctrlKey) all = true };
    t.onpaste = e => { e.preventDefault(); put(e.clipboardData.getData('text/plain')) };
    t.oninput = () => { put(t.value.replaceAll('\n', '\n  ').replaceAll('(', '()')); t.value = '' }</script>"""


def test_fill_replaces_an_editors_text_exactly_through_its_covered_input(place):
    page = place(FUNNEL)
    assert page.fill("Code", CODE)["verified"]
    assert page.value("lines.textContent") == CODE
    assert page.snapshot().count("f(i") == 1


def test_typed_code_that_the_editor_indents_is_no_success(place):
    page = place(FUNNEL)
    result = page.act("type", "Code", value="a:\nb")
    assert (result["verified"], result["page"]["field_value"]) == (False, "olda:\n  b")


def test_an_edit_context(place):
    page = place("""<div style="position:relative;width:300px;height:60px"><div id=shows>old</div>
        <div id=t tabindex=0 aria-label=Source style="position:absolute;top:0;width:0;height:16px"></div></div>
        <script>const c = t.editContext = new EditContext({text: 'old'}); c.ontextupdate = () =>
        shows.innerText = c.text</script>""")
    if not page.value("'EditContext' in window"):
        pytest.skip("This browser has no EditContext.")
    assert page.fill("Source", "x = 1")["verified"]
    assert page.value("t.editContext.text") == "x = 1"


def test_a_design_mode_frame(browse):
    page = browse(
        """<iframe id=f title=Letter srcdoc="<p>Old</p>" onload="contentDocument.designMode = 'on'"></iframe>"""
    )
    assert page.fill("Letter", "Dear all")["verified"]
    assert page.value("f.contentDocument.body.innerText.trim()") == "Dear all"


HEARD = {
    "read-only until focused": "<input id=f readonly onfocus='readOnly = false' oninput='window.heard = value'>",
    "only keyup": "<textarea id=f></textarea><script>f.onkeyup = () => heard = f.value</script>",
    "only paste": "<input id=f><script>f.onpaste = e => heard = e.clipboardData.getData('text')</script>",
    "completes": """<input id=f><script>f.oninput = () => { heard = f.value; const typed = f.value.length;
        f.value += ' Harbour'; f.setSelectionRange(typed, 99) }</script>""",
    "clipped slider": """<div style="position:relative;width:14px;height:14px;background:red"><input id=f type=range
        style="position:absolute;width:1px;height:1px;clip-path:inset(50%)" oninput="window.heard = value"></div>""",
}


@pytest.mark.parametrize("html", HEARD.values(), ids=HEARD)
def test_the_page_hears_a_fill(place, html):
    page = place(html)
    assert page.act("fill", selector="#f", value="35")["verified"]
    assert page.value("heard") == "35"


def test_text_that_became_a_tag_has_worked(place):
    page = place("""<p><span id=made></span><input id=f aria-label=Topics></p><script>f.onkeydown = e => {
        if (e.key != ';') return; e.preventDefault(); made.innerHTML += `<b>${f.value}</b> `;
        f.value = '' }</script>""")
    assert page.act("type", "Topics", value="tide;")["verified"]


def test_a_terminal_that_cannot_be_read_says_not_to_repeat(place):
    page = place("""<div style="position:relative"><canvas id=c width=300 height=80></canvas>
        <textarea id=t aria-label=Shell style="position:absolute;left:0;width:1px;opacity:0"></textarea></div>
        <script>keys = ''; t.onkeydown = e => { e.preventDefault(); keys += e.key;
        c.getContext('2d').fillText(keys, 9, 9) }</script>""")
    result = page.act("type", "Shell", value="ls", submit=True)
    assert result["verified"] and "Do not repeat" in result["hint"]
    assert page.value("keys") == "lsEnter"


def test_with_no_target_text_goes_to_the_focus(place):
    page = place("<input aria-label=First><input id=f aria-label=Second>")
    assert refusal(page.act("type", value="lost")) == "element_not_editable"
    page.click("First")
    assert 'textbox "Second" [ref=e' in (moved := shown(page.act("press", key="Tab"))) and "[focused]" in moved
    assert page.act("fill", value="ab")["verified"] and page.act("type", value="c")["verified"]
    assert page.value("f.value") == "abc"


@pytest.mark.mostly_waits
def test_copied_text_stays_in_its_workspace(app, new_panel, site, backend):
    address = site.page("<input id=f aria-label=Note>")
    ours = new_panel(url=address)
    theirs = Driver.create(app.client("strangers"), backend=backend, url=address)
    ours.fill("Note", "private words")
    ours.act("press", key="Control+a")
    assert "clipboard" in ours.act("press", key="Control+x")["evidence"]
    for paste in ({"key": "Control+v"}, {"key": "Shift+Insert"}):
        theirs.act("press", "Note", **paste)
    theirs.click("Note", button="middle")
    assert theirs.value("f.value") == ""
    theirs.call("close")
    assert ours.act("press", "Note", key="Control+v")["verified"]
    assert ours.value("f.value") == "private words"


def test_a_reply_that_has_no_other_news_still_says_what_the_field_holds(browse):
    result = browse("<input aria-label=Town><p>" + "Words that stay. " * 20).fill("Town", "Oslo")
    assert result["only_change"] == 'value="Oslo"' and "Oslo" in result["page"]["diff"]
    assert "Oslo" in render(result) and "\n" not in render(result)

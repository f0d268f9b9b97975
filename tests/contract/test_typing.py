"""Text lands in its own field, and is read back."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.driver import refusal, shown

HELD = {
    "text": ("<input id=f value=old>", "Tromsø 🙂", "Tromsø 🙂"),
    "emptied": ("<input id=f value=old>", "", ""),
    "lines": ("<textarea id=f>old</textarea>", "one\n\ttwo", "one\n\ttwo"),
    "email": ("<input id=f type=email value=a@b.example>", "c@d.example", "c@d.example"),
    "number": ("<input id=f type=number step=any value=3>", "-1.5", "-1.5"),
    "date": ("<input id=f type=date>", "2027-03-04", "2027-03-04"),
    "time": ("<input id=f type=time>", "13:45", "13:45"),
    "colour": ("<input id=f type=color>", "#FF8800", "#ff8800"),
    "range": ("<input id=f type=range>", "70", "70"),
    "mask": (
        r"""<input id=f oninput="value=value.replace(/\D/g,'').replace(/(..)(?=.)/g,'$1 ')">""",
        "123456",
        "12 34 56",
    ),
    "upper case": ('<input id=f oninput="value=value.toUpperCase()">', "ab1", "AB1"),
    "trusted edits only": (
        "<input id=f><script>let kept = ''; f.oninput = e => f.value = kept = e.isTrusted ? f.value : kept</script>",
        "real",
        "real",
    ),
}


@pytest.mark.parametrize(("html", "value", "held"), HELD.values(), ids=HELD)
def test_fill(place, html, value, held):
    page = place(f"{html}<script>oninput = () => window.heard = true</script>")
    result = page.act("fill", selector="#f", value=value)
    assert result["verified"], result
    assert page.value("[f.value, window.heard]") == [held, True]


def test_fill_an_editor(place):
    page = place("<div id=f contenteditable aria-label=Note><p>Old <b>words</b></p></div>")
    assert page.fill("Note", "First\nSecond")["verified"]
    assert page.value("f.innerText").split() == ["First", "Second"]


def test_fill_an_editor_that_keeps_its_own_document(place):
    page = place("""<div id=f contenteditable role=textbox aria-label=Note>old</div><script>window.model = 'old';
        f.onbeforeinput = e => { e.preventDefault();
          f.textContent = model = e.inputType.startsWith('delete') ? '' : model + e.data }</script>""")
    assert page.fill("Note", "New words")["verified"]
    assert page.value("model") == "New words"


NOT_HELD = {
    "cut": "<input id=f maxlength=4>",
    "filtered": r"""<input id=f oninput="value=value.replace(/\D/g,'')">""",
    "blocked": '<input id=f onbeforeinput="return false">',
    "undone soon after": """<input id=f oninput="setTimeout(() => value = '', 200)">""",
}


@pytest.mark.parametrize("html", NOT_HELD.values(), ids=NOT_HELD)
def test_text_that_the_field_does_not_keep_is_no_success_and_is_not_submitted(place, html):
    page = place(f'<form onsubmit="window.sent = true; return false">{html}</form>')
    result = page.act("fill", selector="#f", value="AB12CD34", submit=True)
    assert (result["verified"], result["submitted"]) == (False, False)
    assert page.value("[f.value, window.sent]") == [result["page"]["field_value"], None]


REFUSED = {
    "readonly": ("readonly", "element_not_editable"),
    "disabled": ("disabled", "element_disabled"),
    "aria-disabled": ("aria-disabled=true", "element_disabled"),
    "focus taken in a microtask": ('onfocus="queueMicrotask(() => other.focus())"', "element_not_focused"),
    "focus taken in a timer": ('onfocus="setTimeout(() => other.focus())"', "element_not_focused"),
    "focus taken in the next frame": ('onfocus="requestAnimationFrame(() => other.focus())"', "element_not_focused"),
    "focus taken when emptied": ('oninput="value || setTimeout(() => other.focus())"', "element_not_focused"),
    "disabled when focused": ('onfocus="setTimeout(() => disabled = true)"', "element_disabled"),
    "disabled when emptied": ("""oninput="value || (ariaDisabled = 'true')\"""", "element_disabled"),
}


@pytest.mark.parametrize(("attribute", "code"), REFUSED.values(), ids=REFUSED)
def test_a_refused_fill_leaves_every_value_as_it_was(place, attribute, code):
    page = place(f"<input id=other><input id=f value=old {attribute}>")
    assert refusal(page.act("fill", selector="#f", value="private")) == code
    assert page.value("[other.value, f.value]") == ["", "old"]


def test_a_value_that_a_field_cannot_hold_is_refused(place):
    page = place("<input id=d type=date value=2027-01-01><input id=r type=range><button>No field</button>")
    assert refusal(page.act("fill", selector="#d", value="4 March")) == "invalid_input"
    assert refusal(page.act("fill", selector="#r", value="101")) == "invalid_input"
    assert refusal(page.fill("No field", "x")) == "element_not_editable"
    assert page.value("[d.value, r.value]") == ["2027-01-01", "50"]


def test_fill_brings_suggestions_that_a_debounce_delays(browse):
    page = browse("""<input aria-label=City oninput="clearTimeout(window.t);
        t = setTimeout(() => fetch('/delay/100').then(() => o.textContent = 'Oslo, Norway'), 300)"><p id=o>""")
    assert "Oslo, Norway" in shown(page.fill("City", "Os"))


def test_submit_presses_enter(browse):
    page = browse("<form action=found.html><input name=q aria-label=Search></form>", {"found.html": "Found"})
    result = page.fill("Search", "pears", submit=True)
    assert result["evidence"] == ["value", "navigation"]
    assert result["page"]["url"].endswith("found.html?q=pears")


def test_type_goes_key_by_key_in_any_script(place):
    page = place('<input id=f aria-label=Text value=">" onkeydown="window.keys = (window.keys|0) + 1">')
    assert page.act("type", "Text", value="a.B! Привет 你好 👩‍💻")["verified"]
    assert page.value("[f.value, keys >= 15]") == [">a.B! Привет 你好 👩‍💻", True]
    assert page.act("type", "Text", value="new", clear=True)["verified"]
    assert page.value("f.value") == "new"


@pytest.mark.parametrize("move", ["next()", "setTimeout(next)"])
def test_type_follows_the_focus(place, move):
    page = place(f"""<p id=p><input aria-label=Code maxlength=1>{"<input maxlength=1>" * 3}</p><script>
        p.oninput = e => {{ const next = () => e.target.nextSibling?.focus(); {move} }}</script>""")
    assert page.act("type", "Code", value="9305")["verified"]
    assert page.value("[...p.children].map(box => box.value)") == list("9305")


@pytest.mark.parametrize("kind", ["text", "email", "number"])
def test_type_adds_to_the_end(place, kind):
    page = place(f"<input id=field type={kind} aria-label=Field value=7>")
    assert page.act("type", "Field", value="8")["verified"]
    assert page.value("field.value") == "78"


@pytest.mark.parametrize(("content", "text"), [("<p>a</p>\n", "aX"), ("<p><br></p>", "X"), ("<ul><li>a</ul>", "aX")])
def test_type_goes_into_an_editors_last_block(place, content, text):
    page = place(f"<div id=editor contenteditable aria-label=Editor>{content}</div>")
    assert page.act("type", "Editor", value="X")["verified"]
    assert page.value("editor.querySelector('p, li').textContent") == text


@pytest.mark.mostly_waits
def test_press(place):
    page = place("""<input id=a aria-label=A value=abc><input id=b>
        <script>onkeydown = e => !(e.ctrlKey && e.key === 'k' && !b.after('Palette'))</script>""")
    assert page.act("press", "A", key="Control+a")["evidence"] == ["focus"]
    assert page.act("press", key="Backspace")["evidence"] == ["value"]
    assert page.act("press", key="Tab")["evidence"] == ["focus"]
    assert "Palette" in shown(page.act("press", key="ctrl+k"))
    assert not page.act("press", key="F2")["verified"]
    assert refusal(page.act("press", key="Hyper+q")) == "invalid_input"
    assert page.value("[a.value, document.activeElement.id]") == ["", "b"]


def test_panels_that_type_at_once_keep_their_own_text(browse, new_panel, site):
    pages = [browse("<input id=f>"), *(new_panel(url=site.page("<input id=f>")) for _ in range(2))]

    def work(number):
        page = pages[number]
        page.must("wait", selector="#f")
        assert page.act("fill", selector="#f", value=f"panel {number}")["verified"]
        assert page.act("type", selector="#f", value=" typed")["verified"]
        return page.value("f.value")

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, range(3))) == [f"panel {number} typed" for number in range(3)]

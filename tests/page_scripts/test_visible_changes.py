"""Which mutations a person would see, and which only say "wait"."""

from tests.page_scripts.mutations import RECORDS_OF

IS_SEEN = f"""
import {{ attributesChanged, contentChanged }} from "./verify/visible_changes.js";
{RECORDS_OF}
export function run(target, change) {{
  const records = recordsOf(change);
  return contentChanged(records, target) || attributesChanged(records, target);
}}
"""

SAYS_WAIT = f"""
import {{ showsSpinner }} from "./verify/visible_changes.js";
{RECORDS_OF}
export const run = (target, change) => showsSpinner(recordsOf(change), new Set());
"""

PAGE = "<button id=go>Go</button><div id=out><p id=a>One</p><p id=b>Two</p></div><div id=away hidden>Three</div>"


def test_a_person_sees_these_changes(table):
    changes = [
        "out.append('Saved')",
        "a.firstChild.data = 'Uno'",
        "go.textContent = 'Going'",
        "a.remove()",
        "out.append(a)",
        "out.insertAdjacentHTML('beforeend', '<input>')",
        "away.hidden = false",
        "a.hidden = true",
        "a.className = 'chosen'",
        "go.ariaPressed = 'true'",
    ]
    table(IS_SEEN, [(PAGE, change, True) for change in changes])


def test_a_person_sees_none_of_these(table):
    changes = [
        "out.innerHTML = out.innerHTML",
        "a.firstChild.data = 'Uno'; a.firstChild.data = 'One'",
        "out.append('Saved'); out.lastChild.remove()",
        "away.append('Saved')",
        "away.firstChild.data = 'Tres'",
        "away.title = 'More'",
        "out.append(' ', new Comment('note'), document.createElement('script'))",
        "out.insertAdjacentHTML('beforeend', '<p hidden>Saved</p>')",
        "go.insertAdjacentHTML('beforeend', '<span style=\"padding: 9px\"></span>')",
        "go.classList.add('pressed'); go.classList.remove('pressed')",
        "go.dataset.pressed = 'true'",
        "a.tabIndex = 0",
    ]
    table(IS_SEEN, [(PAGE, change, False) for change in changes])


def test_what_says_that_the_result_is_still_to_come(table):
    spinner = "<p class=spinner>*</p>"
    drawn = [
        ("Loading", True),
        ("<p>Saving your order…</p>", True),
        (f"<section>{spinner}</section>", True),
        ("<progress></progress>", True),
        ("<p aria-busy=true>Orders</p>", True),
        (f"<div role=alertdialog>{spinner}<button>Cancel</button></div>", True),
        ("Loading dock 4 is free", False),
        ("<progress value=3 max=10></progress>", False),
        ("<p class=spinner hidden>*</p>", False),
        ('<div role=progressbar style="height: 4px"><div hidden></div></div>', False),
        (f"{spinner}<div role=alertdialog>Sure? <button>Yes</button></div>", False),
    ]
    table(SAYS_WAIT, [(PAGE, f"out.innerHTML = '{markup}'", waits) for markup, waits in drawn])

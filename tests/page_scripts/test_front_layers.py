"""What lies in front stands first in a snapshot, also where it has no role."""

from tests.page_scripts.test_snapshot_lines import ROWS, spelled

OPENED = """
import { rowOf } from "./snapshot/line_details.js";
import { shownLines } from "./snapshot/lines.js";
export function run(target) {
  shownLines();
  target.hidden = false;
  return shownLines().map(rowOf);
}
"""

PAGE = "<p style='height: 700px; margin: 0'>Orders</p>"
VEIL = "position: fixed; inset: 0; background: rgba(0, 0, 0, 0.4)"
BOX = "position: fixed; top: 300px; left: 500px; width: 300px; height: 200px; background: white"
QUESTION = "<h2>Delete it?</h2><button>Yes</button>"
DIALOG = ["dialog [modal]", '  heading "Delete it?" [level=2]', '  button "Yes" *', '"Orders"']
MENU = "position: absolute; top: 100px; left: 20px; width: 200px; background: white"
ITEMS = "<div onclick=1>Copy</div><div onclick=1>Move</div>"


def test_a_box_on_a_veil_is_a_modal_dialog(table):
    cases = [
        (f"{PAGE}<div style='{VEIL}'><div style='{BOX}'>{QUESTION}</div></div>", DIALOG),
        (f"{PAGE}<div style='{VEIL}'></div><div style='{BOX}'>{QUESTION}</div>", DIALOG),
        (f"{PAGE}<div style='position: fixed; inset: 0; backdrop-filter: blur(2px)'>{QUESTION}</div>", DIALOG),
        (f"{PAGE}<div style='{VEIL}'>Loading</div>", ['"Orders"', '"Loading"']),
        (f"{PAGE}<div style='{VEIL}' hidden>{QUESTION}</div>", ['"Orders"']),
        # A tinted cover picture has no page beneath it.
        (f"<div style='{VEIL}'>{QUESTION}</div>", ['heading "Delete it?" [level=2]', 'button "Yes" *']),
    ]
    table(ROWS, cases, spelled)


def test_a_popup_that_has_opened_comes_first(table):
    cases = [
        (
            f"{PAGE}<div data-target hidden style='{MENU}'>{ITEMS}</div>",
            ["popup", '  clickable "Copy" *', '  clickable "Move" *', '"Orders"'],
        ),
        (
            f"{PAGE}<div data-target hidden style='{BOX}'>Saved</div>",
            ['"Saved"', '"Orders"'],
        ),
        # What was there from the start is the page's layout.
        (
            f"{PAGE}<div data-target style='{MENU}'>{ITEMS}</div>",
            ['"Orders"', 'clickable "Copy" *', 'clickable "Move" *'],
        ),
        (
            f"{PAGE}<div style='position: relative; height: 60px'>Row"
            "<button data-target hidden style='position: absolute; left: 0'>Edit</button></div>",
            ['"Orders"', '"Row"', 'button "Edit" *'],
        ),
    ]
    table(OPENED, cases, spelled)

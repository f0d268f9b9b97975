"""Where the pointer is aimed, and what is named as covering a target."""

AIM = """
import { elementAt } from "./dom/dom.js";
import { aim } from "./input/aim.js";
import { pageLines } from "./snapshot/lines.js";
export function run(target) {
  pageLines();
  try {
    const { x, y } = aim(target, { presses: true });
    return elementAt(x, y).id;
  } catch ({ message, details, shuts }) {
    return message === "element_obscured" ? { cover: details.cover[3], shuts } : { refused: message };
  }
}
"""

BUTTON = "<button id=go data-target style='width: 200px; height: 40px'>Go</button>"
BACKDROP = "<div style='position: fixed; inset: 0'></div>"
FAR = "<div style='height: 2000px'></div>"


def layer(words="", box="top: 0; left: 0; width: 400px; height: 100px", more=""):
    return f"<div style='position: fixed; {box}' {more}>{words}</div>"


def test_the_pointer_lands_on_the_element_with_this_id(table):
    cases = [
        (BUTTON, "go"),
        (FAR + BUTTON, "go"),
        (BUTTON + layer("Chat", "top: 0; left: 0; width: 150px; height: 100px"), "go"),
        (FAR + BUTTON + FAR + layer("Offer", "top: 300px; left: 0; right: 0; height: 200px"), "go"),
        (BUTTON + layer("Saved", "inset: 0; pointer-events: none"), "go"),
        (
            "<p style='width: 20ch; font-family: monospace'>Please read our <a id=go data-target href=#>new terms</a>",
            "go",
        ),
        ("<label id=label><input data-target type=checkbox hidden>Agree</label>", "label"),
        ("<div id=card onclick=1 style='width: 300px; text-align: center'><button>Delete</button></div>", "card"),
        ("<div><input id=field style='width: 100%; display: block'></div>", "field"),
        ("<a href=# style='display: contents'><b id=words>Home</b></a>", "words"),
        ("<svg><circle id=ring data-target cx=60 cy=60 r=50 fill=none stroke=red stroke-width=6 /></svg>", "ring"),
    ]
    table(AIM, cases)


def test_a_row_is_hit_on_its_named_words_and_not_on_a_badge_in_its_middle(table):
    module = AIM.replace("run(target)", "run(target, words)").replace("presses: true", "presses: true, words")
    row = (
        "<div onclick=1 style='display: flex; width: 900px'><b id=title>Fix the build</b>"
        "<i id=badge style='flex: 1; text-align: center'>urgent</i><u id=owner>Ada</u></div>"
    )
    table(module, [(row, "Fix the build", "title"), (row, "ada", "owner"), (row, "", "title")])


def test_a_target_that_a_person_could_not_click_is_refused(table):
    rows = "<button style='display: block; width: 100%; border-radius: 0'>Row</button>" * 3
    cases = [
        ("<button hidden>Go</button>", {"refused": "element_not_visible"}),
        ("<button style='position: fixed; left: -999px'>Go</button>", {"refused": "element_not_visible"}),
        ("<button disabled>Go</button>", {"refused": "element_disabled"}),
        (f"<div aria-disabled=true>{BUTTON}</div>", {"refused": "element_disabled"}),
        (f"<div inert>{BUTTON}</div>", {"refused": "element_disabled"}),
        (f"<div role=toolbar>{rows}</div>", {"refused": "holds_items"}),
    ]
    table(AIM, cases)


def test_a_cover_is_named_by_its_words_and_may_shut_out_the_keyboard_too(table):
    question = layer("Leave now?", "top: 300px; left: 500px", "role=dialog")
    cases = [
        (BUTTON + layer("We use cookies"), {"cover": "We use cookies", "shuts": False}),
        (BUTTON + layer("<p style='height: 80px'></p>News"), {"cover": "News", "shuts": False}),
        (BUTTON + layer("Sure?", more="role=dialog"), {"cover": "Sure?", "shuts": True}),
        (BUTTON + BACKDROP + question, {"cover": "Leave now?", "shuts": True}),
        (BUTTON + "<dialog id=d>Sign in</dialog><script>d.showModal()</script>", {"cover": "Sign in", "shuts": True}),
    ]
    table(AIM, cases)

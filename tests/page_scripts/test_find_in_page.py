"""The person's search of a page finds what they can read there."""

COUNT = """
import { findInPageMethods } from "./person/find_in_page.js";
export const run = (_, text) => findInPageMethods.findText({ text }).count;
"""

IN_VIEW = """
import { findInPageMethods } from "./person/find_in_page.js";
export function run(_, index) {
  findInPageMethods.findText({ text: "fern" });
  findInPageMethods.revealMatch({ index });
  return findInPageMethods.matchBoxes().map(([shown]) => shown);
}
"""


def test_matches_are_counted_in_the_drawn_text(table):
    cases = [
        ("<p>Fern, fern and FERNS</p>", "fern", 3),
        ("<p>Äpfel</p>", "äpfel", 1),
        ("<p>Bos<b>ton</b> <a href=#>fern</a></p>", "boston fern", 1),
        ("<p>Boston\n   fern</p><p>Boston&nbsp;fern</p><p>Boston<br>fern</p>", "boston fern", 3),
        ("<p>Boston </p><p>fern</p>", "boston fern", 0),
        ("<p>1+1 (a.b) [x] $5 \\d</p>", "1+1 (a.b) [x] $5 \\d", 1),
        ("<p>axb</p>", "a.b", 0),
        ("<p>aaaa</p>", "aa", 2),
        ("<p>fern</p>", "", 0),
        ("<p hidden>fern</p><p style='visibility:hidden'>fern</p><style>.fern {}</style>", "fern", 0),
        ("<p style='display:contents'>fern</p>", "fern", 1),
        ("<div><template shadowrootmode=open>Boston <slot></slot></template>fern</div>", "boston fern", 1),
        ("<div><template shadowrootmode=open>Boston</template>fern</div>", "fern", 0),
        (f"<p>{'a ' * 2100}</p>", "a", 2000),
    ]
    table(COUNT, cases)


def test_a_match_is_scrolled_into_view(table):
    far_apart = "<p>fern</p><p style='margin:3000px 0'>fern</p>"
    in_a_tall_block = f"<p>fern{'<br>' * 400}fern{'<br>' * 50}</p>"
    table(IN_VIEW, [(far_apart, 0, [0]), (far_apart, 1, [1]), (far_apart, 2, [0]), (in_a_tall_block, 1, [1])])

"""A selector finds its element alone, by what is likely to outlast the next build."""

SELECTOR = """
import { selectorOf } from "./dom/css_selectors.js";
export const run = (target) => selectorOf(target);
"""


def test_the_shortest_lasting_selector(table):
    cases = [
        ("<button id=save data-testid=submit></button>", '[data-testid="submit"]'),
        ("<button id=save></button>", "#save"),
        ("<button id=ember1234></button>", "button"),
        ("<button id=:r1:></button>", "button"),
        ("<button class='css-1x9f primary'></button><button></button>", "button.primary"),
        ("<p id=twice></p><b id=twice data-target></b>", "b"),
        ("<ul><li><li data-target><li></ul>", "li:nth-of-type(2)"),
        ("<p id=one><b></b></p><p id=two><b data-target></b></p>", "#two > b"),
    ]
    table(SELECTOR, cases)

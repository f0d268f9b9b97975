"""Which texts count as an element's row, and which headings as its section."""

CELLS = """
import { rowsOf } from "./locate/rows_and_cards.js";
export function run(target) {
  const rows = rowsOf(["any"]);
  rows.narrow([...document.querySelectorAll("button")].filter((one) => one.innerText === target.innerText));
  return rows.cellsOf(target).row.filter((cell) => cell !== target.innerText);
}
"""
SECTIONS = """
import { surroundingsIn } from "./locate/surroundings.js";
export const run = (target) => surroundingsIn([])(target).sections;
"""
IT, TWIN = "<button data-target>Go</button>", "<button>Go</button>"
CARD = "<div class=card><h3>{}</h3><p>Green</p><p>Tall</p><div>$5 {}</div></div>"
ONE_OF_TWO = CARD.format("Fern", IT) + CARD.format("Palm", "")


def test_a_row_has_its_own_cells_and_no_other_rows(table):
    cases = [
        (f"<table><tr><td>A-2<td>Ann<td>{IT}<tr><td>A-3<td>Bo<td>{TWIN}</table>", ["A-2", "Ann"]),
        (f"<table><tr><td><mark>A-2</mark>0<td>Ann <b>Lee</b><td>{IT}</table>", ["A-20", "Ann Lee"]),
        (f"<table><tr><td><a href=#1>A-2</a><td><input value=Ann><td>{IT}</table>", ["A-2", "Ann"]),
        (f"<table><tr><td>A-2<td hidden>Old<td><input type=password value=x><td>{IT}</table>", ["A-2"]),
        (f"<table><tr><td>A-2<td><ul><li>{IT}<li><button>Edit</button></ul></table>", ["A-2"]),
        (f"<ul><li><span>Ann</span><span style=margin:4px>Admin</span>{IT}</ul>", ["Ann", "Admin"]),
        (f"<ul><li>Plants {IT}<ul><li>Fern {TWIN}</ul></ul>", ["Plants"]),
        (f"<div>Ann {IT}</div><div>Bo {TWIN}</div>", ["Ann"]),
        (f"<section><h2>People</h2><div>Ann {IT}</div><div>Bo</div></section>", ["Ann"]),
        (f"<div><div style=display:flex><div>A-2</div><div>Ann</div><div>{IT}</div></div></div>", ["A-2", "Ann"]),
        (f"<div>{CARD.format('Fern', IT)}{CARD.format('Palm', TWIN)}</div>", ["Fern", "Green", "Tall", "$5"]),
        (f"<div>{ONE_OF_TWO}</div>", ["Fern", "Green", "Tall", "$5"]),
        (f"<div><div class=odd><i>A-1</i> {IT}</div><div class=even><i>A-2</i> locked</div></div>", ["A-1"]),
        (
            f"<style>s {{ display: inline-block }}</style><div><s>red {IT}</s> <s>blue</s></div>",
            ["red"],
        ),
        (f"<div>A-1 {IT}<br>A-2 locked</div>", ["A-1"]),
        (f"<div style='display:grid;grid:auto/99px 99px'><i>A-1</i>{IT}<i>A-2</i>{TWIN}</div>", ["A-1"]),
        (f"<dl><dt>Email<dd>a@b {IT}<dt>Name<dd>Ann {TWIN}</dl>", ["Email", "a@b"]),
        (f"<ul><li><span style='padding:0 2px'>A-2</span>0 <p>{IT}</ul>", ["A-20"]),
        (f"<div role=grid><p role=row aria-rowindex=2>A-2<p role=row aria-rowindex=2>{IT}</div>", ["A-2"]),
        (f"<div><div class=title>Fern</div><p>Green</p><p>{IT}</p></div>", ["Fern"]),
        (CARD.format("Fern", IT), ["Fern", "$5"]),
        (f"<div><h2>People</h2><div>Ann</div><div>Bo</div>{IT}</div>", ["People"]),
        (f"<div><h2>People</h2><ul><li>Ann<li>Bo</ul>{IT}</div>", ["People"]),
        (f"<div><div>{ONE_OF_TWO}</div><div>{CARD.format('Ivy', TWIN)}</div></div>", ["Fern", "Green", "Tall", "$5"]),
    ]
    table(CELLS, cases)


def test_a_section_ends_at_the_next_heading_of_its_level(table):
    cases = [
        (f"<h1>Shop</h1><section><h2>Billing</h2>{IT}</section>", ["Billing", "Shop"]),
        (f"<h2>Billing</h2><p>Card</p><h2>Shipping</h2>{IT}", ["Shipping"]),
        (f"<div><h3>Basic</h3><span>Current</span></div><div><h3>Pro</h3>{IT}</div>", ["Pro"]),
        (f"<div class=plan><h3>Basic</h3>{TWIN}</div><div class=plan><span>Pro</span>{IT}</div>", []),
        (f"<div class=head><h3>Billing</h3>{TWIN}</div><div class=body>{IT}</div>", ["Billing"]),
        (f"<main><h2>Billing</h2><fieldset><legend>Card</legend>{IT}</fieldset></main>", ["Card", "Billing", "main"]),
        (f"<h2>Billing</h2><dialog open><h3>Cookies</h3>{IT}</dialog>", ["Cookies"]),
        (f"<div><table><caption>Drafts</caption></table><table><tr><td>{IT}</table></div>", []),
        (f"<h2 hidden>Old</h2>{IT}", []),
    ]
    table(SECTIONS, cases)

"""What `browser_table` makes of one page: which table, its cells, its count and its pager."""

ROWS = """
import { elementOf } from "./dom/element_ids.js";
import { tableMethods } from "./tables/table_methods.js";
export async function run(target) {
  const { id } = tableMethods.findTable({ element: target.hasAttribute("data-target") ? target : undefined });
  if (!id) return null;
  tableMethods.beginSweep({ element: elementOf(id), mayScroll: false, probes: false, goesOn: false });
  const { columns, rows, footer } = await tableMethods.sweepRows({ millis: 10000, most: 1000 });
  return [columns.map(([, title]) => title), ...rows, ...footer.map((cells) => `footer: ${cells}`)];
}
"""
CELL = """
import { cellText } from "./tables/cell_text.js";
export const run = (target) => cellText(target.querySelector("td"));
"""
FACTS = """
import { elementOf } from "./dom/element_ids.js";
import { tableMethods } from "./tables/table_methods.js";
export const run = (target, next = "") =>
  tableMethods.tableFacts({ element: elementOf(tableMethods.findTable({}).id), next });
"""
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
SPOKEN = "style='position:absolute;width:1px;height:1px;overflow:hidden'"
TABLE = "<table><tr><th>A<th>B<tr><td>1<td>Next<tr><td>2<td>x</table>"


def test_a_cell_is_the_text_that_it_shows(table):
    cases = [
        ("  007 \n and <b>more</b>", "007 and more"),
        ("<span hidden>20240101</span>1 Jan", "1 Jan"),
        (f"Open<span {SPOKEN}> order 7</span>", "Open"),
        (f"<span {SPOKEN}>Overdue</span>", "Overdue"),
        ("Main St<br>Oslo", "Main St\nOslo"),
        ("<div style=display:flex><div>$</div><div>10</div></div>", "$ 10"),
        ("<pre>a  b</pre>", "a  b"),
        ("<s>$20</s> $15", "~~$20~~ $15"),
        ("<s>Buy milk</s>", "Buy milk"),
        ("<input type=checkbox checked>", "true"),
        ("<input type=checkbox>", "false"),
        ("<label><input type=checkbox checked> Paid</label>", "[x] Paid"),
        ("<span role=switch aria-checked=true></span>", "true"),
        ("<input value=12> kg", "12 kg"),
        ("<input>", ""),
        ("<input type=hidden value=7>", ""),
        ("<input type=password value=sesame-1>", ""),
        ("<select><option>New<option selected>Paid</select>", "Paid"),
        (f"<img src={PIXEL} alt=True>", "True"),
        (f"<img src={PIXEL} alt=Photo> Ada", "Ada"),
        ("<svg class=icon-warning width=9 height=9></svg>", "icon-warning"),
        ("<button aria-label=Delete><svg width=9 height=9></svg></button>", "Delete"),
        ("<style>i::before{content:'€'}td::before{content:'Sum: '}</style><i></i>5", "€5"),
        ("<x-shut></x-shut><script>document.querySelector('x-shut').attachShadow({mode:'closed'}).append('in')</script>", "in"),
        ("<div></div>", ""),
    ]  # fmt: skip
    table(CELL, [(f"<table><tr><td>{markup}</table>", text) for markup, text in cases])


def test_cells_keep_their_columns(table):
    def grid(*rows):
        return f"<div role=grid>{''.join(rows)}</div>"

    def row(index, role, **cells):
        inner = "".join(f"<span role={role} aria-colindex={at}>{text}</span>" for text, at in cells.items())
        return f"<div role=row aria-rowindex={index}>{inner}</div>"

    cases = [
        (
            "<table><tr><th rowspan=2>Town<th colspan=2>2026<tr><th>Q1 ▲<th>Q2"
            "<tr><td rowspan=2>Oslo<td><td>2<tr><td colspan=2>shut<tr><th>Bodø<td>5</table>",
            [["Town", "2026 / Q1", "2026 / Q2"], ["Oslo", "", "2"], ["Oslo", "shut", ""], ["Bodø", "5", ""]],
        ),
        (
            "<table><thead><tr><th><input type=checkbox><th>N<th hidden>Id<th><tr><td><td><input value=f><td></thead>"
            "<tr><td><input type=checkbox><td>a<td hidden>7<td>Edit<tr hidden><td><td>b<td>"
            "<tr><td><input type=checkbox><td>a<td hidden>8<td>Edit<tfoot><tr><td><td>Total<td>2</table>",
            [["N", ""], ["a", "Edit"], ["a", "Edit"], "footer: Total,2"],
        ),
        (
            "<table><tr><th colspan=2>Report<tr><th>A<th>B<tr><th colspan=2>North<tr><td>1<td>2"
            "<tr><th>A<th>B<tr><td><td></table>",
            [["A", "B"], ["North", ""], ["1", "2"], ["", ""]],
        ),
        ("<table><tr><th>Name<td>Ada<tr><th>Age<td>36</table>", [["", ""], ["Name", "Ada"], ["Age", "36"]]),
        ("<table><tr><th>A<th>B<tr><td colspan=2>No orders</table>", [["A", "B"], "footer: No orders"]),
        ("<div><table><tr><th>A<th>B</table><table><tr><td>1<td>2<tr><td>3<td>4</table></div>", [["A", "B"], ["1", "2"], ["3", "4"]]),
        (
            grid(row(3, "gridcell", z=3), row(1, "columnheader", A=1, B=2, C=3), row(2, "gridcell", y=2), row(2, "gridcell", x=1)),
            [["A", "B", "C"], ["x", "y", ""], ["", "", "z"]],
        ),
    ]  # fmt: skip
    table(ROWS, cases)


def test_like_cards_are_rows(table):
    def card(name, price, more=""):
        return f"<div class=card><h3>{name}</h3>{more}<span class='text-sm price'>{price}</span></div>"

    def record(*pairs):
        return f"<li><dl>{''.join(f'<dt>{term}:<dd>{value}' for term, value in pairs)}</dl>"

    lines = [
        f"<div class=line>{card('A', 1)}{card('B', 2)}{card('C', 3)}</div>",
        f"<div class=line>{card('D', 4)}</div>",
    ]
    cases = [
        (
            f"<div>{card('Fern', 5)}{card('Moss', 7, '<b class=badge>Sale</b>')}{card('Fern', 5)}</div>",
            [["title", "badge", "price"], ["Fern", "", "5"], ["Moss", "Sale", "7"], ["Fern", "", "5"]],
        ),
        (f"<div>{''.join(lines)}</div>", [["title", "price"], ["A", "1"], ["B", "2"], ["C", "3"], ["D", "4"]]),
        (
            f"<ul>{record(('Name', 'Ada'), ('Age', 36))}{record(('Age', 9))}{record(('Name', 'Bo'), ('Age', 4))}</ul>",
            [["Name", "Age"], ["Ada", "36"], ["", "9"], ["Bo", "4"]],
        ),
        ("<ul><li>milk<li>eggs</ul>", [[""], ["milk"], ["eggs"]]),
    ]
    table(ROWS, cases)


def test_the_largest_table_is_meant_unless_another_is_named(table):
    small, rows = "<table><tr><th>S<tr><td {}>s</table>", [["A", "B"], ["1", "Next"], ["2", "x"]]
    menu = f"<nav><ul>{'<li><a href=#a>Link</a><b>3</b>' * 20}</ul></nav>"
    cases = [
        (small.format("") + TABLE + menu, rows),
        (f"<table><tr><td>Menu<td>{TABLE}<tr><td>Foot<td>note</table>", rows),
        (small.format("data-target") + TABLE, [["S"], ["s"]]),
        (f"<section data-target>{small.format('')}</section>{TABLE}", [["S"], ["s"]]),
        (f"{TABLE}<div role=dialog aria-modal=true>{small.format('')}</div>", [["S"], ["s"]]),
        ("<h1>Nothing here</h1>", None),
    ]
    table(ROWS, cases)


def test_the_count_that_a_page_states(table):
    cases = [
        ("<p>Showing 26 to 50 of 2,000 entries", {"from": 26, "rows": 2000}),
        ("<p>Rows per page: 10 <span>1–10 of 57</span>", {"from": 1, "rows": 57}),
        ("<div style=display:flex><b>1</b><b>-</b><b>25</b><b>von</b><b>1.300</b></div>", {"from": 1, "rows": 1300}),
        ("<p>Page <input value=2> of 12", {"page": 2, "pages": 12}),
        ("<p>Showing 2 of 40 results", {"rows": 40}),
        ("<p>Showing 2 of 40 orders", {"rows": 40}),
        ("<p>40 results", {"rows": 40}),
        ("<p>Total 40 items", {"rows": 40}),
        ("<p class=paginator><span>1</span> <a href=?p=2>2</a> 30 orders</p>", {"rows": 30}),
        ("<p>0 of 25 selected<p>25 rows per page<p>Total: 300<p><a href=#c>3 items</a><p>2026-01-05 / 7", {}),
        ("<p>1-50 of 1000+", {}),
    ]
    beside = f"<div>{TABLE.replace('A<', 'Other<')}<p>9 results</div>"
    cases = [(f"<div>{TABLE}{markup}</div>{beside}", stated) for markup, stated in cases]
    table(FACTS, cases, lambda facts: {key: value for key, value in facts["stated"].items() if key != "words"})


def test_the_control_that_turns_the_page(table):
    def numbers(current, holder="class=pagination"):
        items = (f"<li class='{'active' * (n == current)}'><a href=#{n}>{n}</a>" for n in (1, 2, 3))
        return f"<ul {holder}>{''.join(items)}</ul>"

    cases = [
        (numbers(2), "", "3"),
        (numbers(3), "", None),
        (numbers(1), "Next", "2"),
        (numbers(1, "class=steps"), "", None),
        ("<button aria-label='Next page'>›</button>", "", "Next page"),
        ("<button>Next</button>", "", None),
        ("<button>Next</button>", "next", "Next"),
        ("<a href=#2>Next »</a><a href=#2>Next »</a>", "Next", "Next »"),
        ("<a href=#d>Next day delivery</a>", "Next", None),
        ("<button disabled>Next</button>", "Next", None),
        ("<ul><li class='item disabled'><a href=#>Next</a></ul>", "Next", None),
    ]
    cases = [(TABLE.replace("Next", "<a href=#n>Next</a>") + markup, *rest) for markup, *rest in cases]
    table(FACTS, cases, lambda facts: facts["pager"].get("next", {}).get("name"))

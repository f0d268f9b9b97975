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
SWEPT = """
import { elementOf } from "./dom/element_ids.js";
import { tableMethods } from "./tables/table_methods.js";
export async function run() {
  // These grids draw as they are scrolled, so a wait for more is in vain. A fast clock shortens it.
  performance.now = () => 10 * Performance.prototype.now.call(performance);
  const element = elementOf(tableMethods.findTable({}).id);
  tableMethods.beginSweep({ element, mayScroll: true, probes: false, goesOn: false });
  const { rows, fault } = await tableMethods.sweepRows({ millis: 100000, most: 1000 });
  return fault || rows.map((cells) => cells.join(" "));
}
"""
PART = """
import { withPartialGridsNoted } from "./tables/partial_grids.js";
const line = { role: "table", depth: 0, details: { states: [] } };
export const run = () =>
  withPartialGridsNoted([{ ...line, element: document.querySelector("table") }], false).length > 1;
"""
NOTES = """
import { pageLines } from "./snapshot/lines.js";
import { withPartialGridsNoted } from "./tables/partial_grids.js";
export const run = () => withPartialGridsNoted(pageLines(), false).length - pageLines().length;
"""
GUESSED = """
import { elementOf } from "./dom/element_ids.js";
import { tableMethods } from "./tables/table_methods.js";
export async function run() {
  const element = elementOf(tableMethods.findTable({}).id);
  tableMethods.beginSweep({ element, mayScroll: false, probes: false, goesOn: false });
  return (await tableMethods.sweepRows({ millis: 10000, most: 1000 })).hasGuessed ?? false;
}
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
        ("<x-shut id=shut></x-shut><script>shut.attachShadow({mode:'closed'}).append('in')</script>", "in"),
        ("<span style=\"font-family:Arial,'Segoe UI Symbol'\">paid</span>", "paid"),
        ("<span style=\"font-family:'Material Icons'\">done</span> Paid", "Paid"),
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
        (
            "<table><tr><th><th><th>N<tr><td><input type=checkbox title=Select><td><input type=checkbox><td>a",
            [["", "N"], ["false", "a"]],
        ),
        ("<table><tr><th>Name<td>Ada<tr><th>Age<td>36</table>", [["", ""], ["Name", "Ada"], ["Age", "36"]]),
        ("<table><tr><th>A<th>B<tr><td colspan=2>No orders</table>", [["A", "B"], "footer: No orders"]),
        (
            f"<div><table><tr><th>A<th>B</table>{'<div>' * 4}<table><tr><td>1<td>2<tr><td>3<td>4</table></div>",
            [["A", "B"], ["1", "2"], ["3", "4"]],
        ),
        (
            grid(
                row(3, "gridcell", z=3), row(1, "columnheader", A=1, B=2, C=3),
                row(2, "gridcell", y=2), row(2, "gridcell", x=1),
            ),
            [["A", "B", "C"], ["x", "y", ""], ["", "", "z"]],
        ),
        (
            grid(row(1, "columnheader", A=1, B=2), row(1, "columnheader", C=3), row(2, "gridcell", x=1, y=2, z=3)),
            [["A", "B", "C"], ["x", "y", "z"]],
        ),
        (
            "<div role=table><table role=none><thead><tr><th>A<th>B</table><table role=none><tr><td>1<td>2</table>",
            [["A", "B"], ["1", "2"]],
        ),
        (
            "<table role=grid><thead><tr><th aria-colindex=1>C<th aria-colindex=2>D</thead>"
            "<tr><td aria-colindex=3>c<td aria-colindex=4>d</table>",
            [["C", "D"], ["c", "d"]],
        ),
        (
            "<table cellpadding=0><tr><th>A<th>B<tr><td><td><tr><td>1<td>2</table>",
            [["A", "B"], ["1", "2"]],
        ),
    ]  # fmt: skip
    table(ROWS, cases)


def virtual_grid(overflow="auto", columns=2, rows="[top - 2, top + 7]", record="at", beside=""):
    """24 rows of 20 pixels, and columns of 100. `rows` are the first that it draws, and the first that it does not."""
    return f"""<div id=grid role=grid aria-colcount={columns} style="width:220px;height:100px;overflow:{overflow}">
      <div id=canvas style="position:relative;width:{columns}00px;height:480px"></div></div>{beside}<script>
      let lastLeft = 0;
      (grid.onscroll = () => {{
        const [top, left] = [Math.floor(grid.scrollTop / 20), Math.floor(grid.scrollLeft / 100)];
        const goesAcross = left != lastLeft, [from, to] = {rows};
        [lastLeft, canvas.innerHTML] = [left, ""];
        for (let at = Math.max(0, from); at < Math.min(24, to); at++) {{
          const cells = [left, left + 1, left + 2].filter((x) => x < {columns}).map((x) => `<div role=gridcell
            aria-colindex=${{x + 1}} style="position:absolute;width:100px;left:${{x}}00px">${{{record}}}/${{x}}</div>`);
          canvas.innerHTML += `<div role=row aria-rowindex=${{at + 1}}
            style="position:absolute;width:100%;height:20px;top:${{at * 20}}px">${{cells.join("")}}</div>`;
        }}
      }})()</script>"""


def test_a_virtual_grid_gives_all_its_rows_or_a_fault(table):
    def rows(columns):
        return [" ".join(f"{row}/{column}" for column in range(columns)) for row in range(24)]

    pinned = "<div role=table style='margin-top:-100px;width:50px'><div role=row><div role=cell>A-1</div></div></div>"
    cases = [
        (virtual_grid(overflow="hidden"), rows(2)),
        (virtual_grid(columns=5, rows="goesAcross ? [top, top + 5] : [top - 2, top + 7]"), rows(5)),
        (virtual_grid(record="(grid.hasNewRow ||= top) ? at - 1 : at"), "lost_place"),
        (virtual_grid(beside=pinned), "columns_apart"),
    ]
    table(SWEPT, cases)


def test_like_rows_are_counted_rightly_in_a_grid_that_shifts_its_unnumbered_rows(table):
    def shifting(record):
        markup = virtual_grid(record=record).replace("aria-rowindex", "data-at").replace("480px", "460px")
        markup = markup.replace("top:${at * 20}px", "top:${at * 20 - (top ? 20 : 0)}px")
        return markup.replace("[top - 2, top + 7]", "[top - 2, top + 8]")

    def rows(records):
        return [f"{record}/0 {record}/1" for record in records]

    cases = [
        (shifting("at > 5 && at < 10 ? 6 : at"), rows([*range(6), 6, 6, 6, 6, *range(10, 24)])),
        (shifting("at > 2 && at < 20 ? 3 : at"), "like_rows"),
    ]
    table(SWEPT, cases)


def test_only_a_table_that_is_drawn_in_part_is_said_to_be(table):
    def scrolled(markup):
        return f"<div style=height:100px;overflow:auto>{markup}</div>"

    rows, header = "<tr><td>a<td>b" * 5, "<table><tr><th>A<th>B</table>"
    cases = [
        (scrolled(f"<table>{rows}<tr style=height:900px><td colspan=2></table>"), True),
        (scrolled(f"<table>{rows * 3}</table>"), False),
        (scrolled(f"<table>{rows}{'<tr><td><input><td><input>' * 9}</table>"), False),
        (header + scrolled(f"<div style=height:900px>{'<div>a</div>' * 8}</div>"), True),
        (header + scrolled("<div>a</div>" * 20), False),
    ]
    table(PART, cases)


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
        (
            "<div><div><p>1<p>Oslo<p>5</div><div><p>2<p><p>6</div></div>",
            [["", "", ""], ["1", "Oslo", "5"], ["2", "", "6"]],
        ),
        (
            "<div><div><p class='p-1 w-1'>2<p class='p-1 w-3'>6</div>"
            "<div><p class='p-1 w-1'>1<p class='p-1 w-2'>Oslo<p class='p-1 w-3'>5</div></div>",
            [["", "", ""], ["2", "", "6"], ["1", "Oslo", "5"]],
        ),
        (
            f"<div><table><tr><th>A<th>B</table><div>{'<div><i></i><b>x</b></div>' * 3}</div></div>",
            [["A", "B"], *[["", "x"]] * 3],
        ),
        ("<div><table><tr><th>A<th>B</table><div><div><i>1</i><b>x</b></div></div></div>", [["A", "B"], ["1", "x"]]),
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
        ("<div><table data-target><tr><th>S</table><table><tr><td>s</table></div>", [["S"], ["s"]]),
        (f"<section data-target>{small.format('')}</section>{TABLE}", [["S"], ["s"]]),
        (f"{TABLE}<div role=dialog aria-modal=true>{small.format('')}</div>", [["S"], ["s"]]),
        ("<h1>Nothing here</h1>", None),
        (menu, None),
    ]
    table(ROWS, cases)


def test_the_count_that_a_page_states(table):
    cases = [
        ("<p>Showing 26 to 50 of 2,000 entries", {"from": 26, "to": 50, "rows": 2000}),
        ("<p>Rows per page: 10 <span>1–10 of 57</span>", {"from": 1, "to": 10, "rows": 57}),
        (
            "<div style=display:flex><b>1</b><b>-</b><b>25</b><b>von</b><b>1.300</b></div>",
            {"from": 1, "to": 25, "rows": 1300},
        ),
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
        ("<p class=x-pages><button class=x-currentPage>1</button><button>2</button>", "", "2"),
        (f"<p>{'An article goes on. ' * 30}</p>{numbers(1)}", "", None),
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


def test_a_control_that_may_turn_the_page_is_offered(table):
    offered = ["Nästa", "Volgende", "次へ", "Mehr laden", "Nächste Seite ›", "More", "View more"]
    cases = [(f"{TABLE}<button>{name}</button>", name) for name in offered] + [
        (f"{TABLE}<a href=?page=2>Tovább</a>", "Tovább"),
        (f"{TABLE}<a href=?offset=25>Tovább</a>", "Tovább"),
        (f"{TABLE}<ul><li class=pager-next><a href=#a>Tovább</a></ul>", "Tovább"),
        (f"{TABLE}<button id=loadMore>Tovább</button>", "Tovább"),
        (f"{TABLE}<button class=next disabled>Tovább</button>", None),
        (f"{TABLE}<a href=?page=1>Vissza</a><a href=?p=731>A post</a><a href=#a>Learn more</a>", None),
        (f"<button>More</button>{TABLE}<button aria-haspopup=menu>More</button>", None),
    ]
    table(FACTS, cases, lambda facts: facts["pager"].get("maybeNext", {}).get("name"))


def test_it_is_told_when_a_cards_column_is_a_guess(table):
    def cards(*runs):
        return f"<div>{''.join(f'<div>{parts}</div>' for parts in runs)}</div>"

    cases = [
        (cards("<p>1<p>Oslo<p>5", "<p>2<p>6"), True),
        (cards("<p>1<p>Oslo<p>5", "<p>2<p><p>6"), False),
        (cards("<p class='a x'>1<p class='a y'>Oslo<p class='a z'>5", "<p class='a x'>2<p class='a z'>6"), False),
    ]
    table(GUESSED, cases)


def test_a_virtual_list_is_said_to_be_drawn_in_part(table):
    def scrolled(markup):
        return f"<div style=height:100px;overflow:auto>{markup}</div>"

    items = "<div>An item</div>" * 8
    cases = [
        (scrolled(f"<div style=height:900px>{items}</div>"), 1),
        (scrolled(f"<ul style=padding-bottom:900px>{'<li>An item' * 8}</ul>"), 1),
        (scrolled(f"<div style=height:500px></div>{items}<div style=height:500px></div>"), 1),
        (scrolled(items * 3), 0),
        (scrolled("<div style=height:900px><h2>Form</h2><p>a</p><input><div>b</div><button>Go</button></div>"), 0),
        ("<table><tr><th>A<th>B</table>" + scrolled(f"<div style=height:900px>{items}</div>"), 1),
        (scrolled(f"<table>{'<tr><td>a<td>b' * 8}<tr style=height:900px><td colspan=2></table>"), 1),
    ]
    table(NOTES, cases)

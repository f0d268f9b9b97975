"""A row that can be clicked reads as one line, and keeps its refs when its list is drawn again."""

from tests.page_scripts.test_snapshot_lines import ROWS, spelled

REDRAWN = """
import { pageLines } from "./snapshot/lines.js";
export function run(target, markup) {
  const controls = () => pageLines().filter((line) => line.id);
  const before = controls().map((line) => line.id);
  target.innerHTML = markup;
  return controls().map((line) => before.indexOf(line.id));
}
"""
REWRITTEN = REDRAWN.replace(
    "target.innerHTML = markup;",
    """for (const [at, row] of [...target.rows].entries())
      if (!markup[at]) row.remove();
      else markup[at].split(",").forEach((text, cell) => (row.cells[cell].textContent = text));""",
)
NEW = -1


def mail(*parts):
    cells = "".join(part if part.startswith("<") else f"<div>{part}</div>" for part in parts)
    return f"<div onclick=1 style='display: flex; gap: 20px; cursor: pointer'>{cells}</div>"


def test_the_words_of_a_row_stand_on_its_line(table):
    star = "<button>☆</button>"
    cases = [
        (mail("Ada", "Lunch", "9:30"), ['clickable "Ada Lunch 9:30" *']),
        (mail(star, "Ada", "Lunch", "9:30"), ['clickable "Ada" * | "Lunch" | "9:30"', '  button "☆" *']),
        (
            mail("<span onclick=1>☆</span>", "Ada", "Lunch", "9:30"),
            ['clickable "Ada" * | "Lunch" | "9:30"', '  clickable "☆" *'],
        ),
        (
            mail(star, "Ada", "<div><del>Lunch</del></div>", "9:30"),
            ['clickable "Ada" * | "~~Lunch~~" | "9:30"', '  button "☆" *'],
        ),
        (
            "<table><tr><th><input type=checkbox aria-label=All><th>No.<th>Total"
            "<tr onclick=1><td><input type=checkbox aria-label=Pick><td>A-1<td>4.50</table>",
            [
                "table",
                '  row [header] "No." | "Total"',
                '    checkbox "All" *',
                '  row "A-1" * | "4.50"',
                '    checkbox "Pick" *',
            ],
        ),
    ]
    table(ROWS, cases, spelled)


def test_a_name_is_not_taken_from_what_only_stands_near(table):
    cases = [
        (
            "<div style='display: flex; justify-content: space-between'>"
            "<input type=checkbox><span>1-48 of 48</span></div>",
            ['checkbox "" *', '"1-48 of 48"'],
        ),
        ("<main onclick=1><button>Refresh</button><p>Inbox</p></main>", ["main", '  button "Refresh" *', '  "Inbox"']),
    ]
    table(ROWS, cases, spelled)


def rows(*texts, data=""):
    return "".join(f"<div class=row {data}><span>{text}</span> <button>Delete</button></div>" for text in texts)


def redrawn(before, after, places):
    """`places` says, of each control that `after` has, which of the old ones' refs it gets."""
    return f"<div>{before}</div>", after, places


def test_a_row_with_the_same_content_keeps_its_refs(table):
    cases = [
        redrawn(rows("Ada", "Bo", "Cy"), rows("Ada", "Bo", "Cy"), [0, 1, 2]),
        redrawn(rows("Ada", "Bo", "Cy"), rows("Cy", "Ada", "Bo"), [2, 0, 1]),
        redrawn(rows("Ada", "Bo", "Cy"), rows("Ada", "Cy"), [0, 2]),
        redrawn(rows("Ada", "Bo"), rows("Di", "Ada", "Bo"), [NEW, 0, 1]),
        redrawn(f"<h2>Open (3)</h2>{rows('Ada', 'Bo', 'Cy')}", f"<h2>Open (2)</h2>{rows('Bo', 'Cy')}", [1, 2]),
    ]
    table(REDRAWN, cases)


def test_a_ref_follows_its_data_when_a_list_reuses_its_nodes(table):
    def rewritten(before, after, places):
        cells = (text.replace(",", "<td>") for text in before)
        return f"<table>{''.join(f'<tr><td>{one}<td><button>Delete</button>' for one in cells)}</table>", after, places

    cases = [
        rewritten(["Ada", "Bo", "Cy"], ["Bo", "Cy"], [1, 2]),
        rewritten(["A-1", "A-2", "A-3"], ["A-3", "A-2", "A-1"], [2, 1, 0]),
        rewritten(["A-1", "A-2"], ["A-9", "A-1"], [NEW, 0]),
        rewritten(["1,Ada", "2,Bo"], ["1,Bo"], [1]),
        rewritten(["A-1,Ada", "A-2,Bo"], ["A-3,Cy", "A-4,Di"], [NEW, NEW]),
        rewritten(["A-1,Open", "A-2,Open"], ["A-1,Done", "A-2,Open"], [0, 1]),
        rewritten(["Pears: 1", "Figs: 1"], ["Pears: 2", "Figs: 1"], [0, 1]),
    ]
    table(REWRITTEN, cases)


def test_a_ref_never_passes_to_other_data(table):
    cases = [
        redrawn(rows("Ada", "Bo"), rows("Cy", "Di"), [NEW, NEW]),
        redrawn(rows("Ada 4.50", "Bo"), rows("Ada 5.40", "Bo"), [NEW, 1]),
        redrawn(rows("Ada", "Ada", "Bo"), rows("Bo", "Ada"), [2, NEW]),
        redrawn(rows("Ada", data="data-id=1") + rows("Bo"), rows("Bo") + rows("Ada", data="data-id=7"), [1, NEW]),
        redrawn(f"<h2>Invoice 1</h2>{rows('Tax', 'Fee')}", f"<h2>Invoice 2</h2>{rows('Tax', 'Fee')}", [NEW, NEW]),
        redrawn(
            f"<div><b>Ada's order</b></div><div>{rows('Tax', 'Fee')}</div>",
            f"<div><b>Bo's order</b></div><div>{rows('Fee', 'Tax')}</div>",
            [NEW, NEW],
        ),
    ]
    table(REDRAWN, cases)

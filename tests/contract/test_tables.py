"""`browser_table` over pages, virtual grids and lists that grow. What one page gives is in tests/page_scripts."""

import csv
import io
import json
from pathlib import Path

import pytest
from aiohttp import web

from horizon.client import render
from tests.support.driver import refusal
from tests.support.engines import on_one_engine
from tests.support.grids import COLUMNS, GRIDS, grid_page, grid_rows

pytestmark = pytest.mark.mostly_waits
ORDERS = [[f"A-{number}", ["Åse", "=1+1", "-4.50"][number % 3]] for number in range(7)]


def rows_in(result):
    return [*csv.reader(io.StringIO(result["page"]["text"]))]


def table_of(rows):
    return f"<table><tr><th>Order<th>Note{''.join(f'<tr><td>{one}<td>{other}' for one, other in rows)}</table>"


def paged(site, pager, fails_at=0, status=500):
    """Three orders a page. `pager` gives the markup below each."""

    async def answer(request):
        number = int(request.query.get("p", 1))
        if number == fails_at:
            return web.Response(status=status, text="<h1>Sign in</h1>", content_type="text/html")
        return web.Response(
            text=table_of(ORDERS[3 * number - 3 : 3 * number]) + pager(number), content_type="text/html"
        )

    return site.route(answer)


def numbers(current, count=7):
    links = (f"<b>{n}</b>" if n == current else f"<a href=?p={n}>{n}</a>" for n in (1, 2, 3))
    return f"<p>{' '.join(links)} {count} orders"


def only_next(number):
    return f"<p><a href=?p={number + 1}>Next</a>" * (number < 3)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_virtual_grid_is_read_down_and_across(browse, grid):
    count = {"ag-grid": 50, "tabulator": 90}[grid]  # Tabulator draws far more rows ahead.
    page = browse(*grid_page(grid, count))
    page.must("wait", text="Name 3")
    for seen in (page.snapshot(), page.must("read")["page"]["text"]):
        assert "this grid shows only a part of its" in seen
    result = page.must("table")
    assert (result["rows"], result["complete"]) == (count, True)
    assert rows_in(result) == [COLUMNS, *grid_rows(count)]
    assert "Name 3" in page.must("read")["page"]["text"]


def test_a_grid_whose_rows_fail_to_load_is_not_complete(browse):
    markup, files = grid_page("ag-grid", 20, rowModelType="infinite", cacheBlockSize=20, infiniteInitialRowCount=30)
    source = "datasource: {getRows: asked => asked.startRow ? asked.failCallback() : asked.successCallback(data, 30)}"
    result = browse(markup.replace("rowData: data", source), files).must("table")
    assert not result["complete"] and "blank" in result["hint"]


def test_numbered_pages_are_followed_from_the_first_into_a_file(new_panel, site, backend):
    page, name = new_panel(), f"tables/{backend}.csv"
    page.go(paged(site, numbers) + "?p=2")
    result = page.must("table", to=name)
    assert (result["rows"], result["complete"], result["pages"]) == (7, True, 3)
    written = Path(result["path"]).read_bytes()
    assert written.startswith("\ufeffOrder,Note\r\nA-0,Åse\r\nA-1,'=1+1\r\nA-2,-4.50\r\n".encode())
    assert written.count(b"\n") == 8
    clicks = [event for event in page.must("audit")["events"] if event["action"] in ("click", "browser_act")]
    assert clicks and {event["outcome"] for event in clicks} == {"verified"}

    for place, code in ((name, "invalid_input"), (".env.csv", "file_not_allowed"), ("a.sh", "invalid_input")):
        assert refusal(page.call("table", to=place)) == code
    page.go(paged(site, numbers, fails_at=2))
    failed = page.must("table", to=name, overwrite=True)
    assert (failed["rows"], failed["complete"], failed["reason"]) == (3, False, "rejected")
    assert Path(result["path"]).read_bytes() == written


@on_one_engine
def test_a_lone_next_is_followed_only_when_it_is_named(browse, site):
    page, url = browse(), paged(site, only_next)
    page.go(url)
    first = page.must("table")
    assert (first["rows"], first["complete"], first["page"]["next"]) == (3, False, "Next")
    assert not page.must("table", next="Onwards")["complete"]
    assert page.must("table", next="Next", max_rows=4)["reason"] == "max_rows"
    page.go(url)
    result = page.must("table", next="Next", max_rows=7)
    assert result["complete"] and rows_in(result)[1:] == ORDERS


@pytest.mark.parametrize(
    ("pager", "fails_at", "rows", "words"),
    [
        (lambda number: numbers(number, count=8), 0, 7, "states 8 rows"),
        (lambda number: f"<a href=?p={min(number + 1, 2)}>Next</a>", 0, 6, "no new rows"),
        (only_next, 3, 6, "not on the next page"),
    ],
    ids=["another count", "a pager that sticks", "signed out"],
)
@on_one_engine
def test_what_falls_short_is_not_complete(browse, site, pager, fails_at, rows, words):
    page = browse()
    page.go(paged(site, pager, fails_at, status=200))
    result = page.must("table", next="Next")
    assert (result["rows"], result["complete"]) == (rows, False) and words in result["hint"], render(result)


TURNING = """<table><thead><tr><th>Order<tbody id=rows></table><p id=counter></p>
<button onclick=turn(-1) id=back>Previous page</button><button onclick=turn(1) id=on>Next page</button><script>
let page = {start}, orders = {orders};
const draw = () => rows.innerHTML = orders.slice(2 * page, 2 * page + 2).map((one) => `<tr><td>${{one}}`).join('');
async function turn(step) {{
  page += step;
  [counter.textContent, back.disabled, on.disabled] = [`${{2 * page + 1}}-${{2 * page + 2}} of 4`, !page, page == 1];
  if (step > 0) {{ {meanwhile} }}
  draw();
}}
turn(0);
</script>"""


@pytest.mark.parametrize(
    ("start", "meanwhile", "rows"),
    [(1, "", "abbc"), (0, "orders = [...'zabc']", "ab"), (0, "await fetch('/status/500'); return", "ab")],
    ids=["like rows on two pages", "a new row pushes the others on", "only the counter moves"],
)
@on_one_engine
def test_a_row_that_comes_again_is_kept_only_if_it_is_there_twice(browse, start, meanwhile, rows):
    result = browse(TURNING.format(start=start, orders=[*"abbc"], meanwhile=meanwhile)).must("table")
    assert rows_in(result)[1:] == [[one] for one in rows], render(result)
    assert result["complete"] == (len(rows) == 4)


GROWING = """<h1>Feed</h1><div id=feed></div>{end}<script>
let shown = 0;
async function more() {{
  if (shown == 9) return document.querySelector('button')?.remove();
  if (!(await fetch(shown == 6 ? '{last}' : '/delay/100')).ok) return;
  for (const end = shown + 3; shown < end; shown++)
    feed.insertAdjacentHTML('beforeend', `<div style=height:400px><h3>Post</h3><p>Day ${{shown >> 1}}</div>`);
  if (shown == 9) document.querySelector('button')?.remove();
}}
more().then(() => window.edge && new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(edge));
</script>"""


@pytest.mark.parametrize(
    ("end", "last", "rows"),
    [
        ("<hr id=edge>", "/delay/600", 9),
        ("<hr id=edge>", "/status/500", 6),
        ("<button onclick=more()>Load more</button>", "/delay/100", 9),
    ],
    ids=["on scrolling", "until it fails", "on a click"],
)
def test_a_list_that_grows_is_read_to_its_end(browse, end, last, rows):
    page = browse(GROWING.format(end=end, last=last))
    page.must("wait", text="Day 1")
    result = page.must("table", **({"next": "Load more"} if "button" in end else {}))
    assert rows_in(result)[1:] == [["Post", f"Day {number // 2}"] for number in range(rows)]
    assert result["complete"] == (rows == 9), render(result)


@on_one_engine
def test_a_request_that_was_open_before_does_not_hold_up_a_table(browse):
    page = browse(f"{table_of(ORDERS)}<div style=height:2000px></div><script>fetch('/delay/60000')</script>")
    assert page.must("table")["complete"]


def test_a_script_gets_a_framed_table_as_dicts_and_stops_at_a_part(browse, site):
    page = browse()
    page.go(
        site.page(f"<h1>Orders</h1><iframe src={paged(site, only_next).replace(site.origin, site.other)}></iframe>")
    )
    result = page.must("script", code="print(len(table(max_rows=2)))\nprint(json.dumps(table(next='Next')))")
    count, rows = result["page"]["output"].splitlines()
    assert count == "2" and json.loads(rows) == [{"Order": one, "Note": other} for one, other in ORDERS]
    page.go(paged(site, only_next))
    stopped = page.must("script", code="table()")
    assert (stopped["state"], stopped["reason"]) == ("stopped", "incomplete")

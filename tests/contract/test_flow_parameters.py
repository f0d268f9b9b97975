"""Flows that enter records: ticks, choices and files as parameters, outputs, downloads, and targets in any row."""

import asyncio
from pathlib import Path

import pytest
from aiohttp import web

from horizon.client import render
from tests.support.driver import refusal
from tests.support.engines import on_one_engine
from tests.support.order_desk import OrderDesk

pytestmark = pytest.mark.mostly_waits


def test_ticks_choices_and_files_are_parameters_and_values_and_files_come_back(browse, site, app):
    desk, driver = OrderDesk(site), browse()
    path = Path(desk.record(driver, app.project))
    driver.click("Get the receipt")
    driver.must("downloads", operation="save", to=f"{driver.panel_id}/A-1.txt")
    given = ["number=A-1", "status=Paid", "urgent=true", "size=L", "scan=scans/first.txt"]
    driver.must("flow", operation="save", path=path, parameters=given)

    given = ["number=B/2", "status=New", "urgent=no", "size=S", "scan=scans/second.txt"]
    result = driver.must("flow", operation="run", path=path, parameters=given)
    assert (result["state"], result["page"]["outputs"]) == ("passed", {"receipt": "R2"}), render(result)
    saved = Path(result["downloads"][0]["path"])
    assert (saved.name, saved.read_text()) == ("B_2.txt", "Receipt 2")
    code = f"print(flow({path.name!r}, number='C-3', urgent=True, scan=''))"
    assert driver.must("script", code=code)["page"]["output"] == "{'receipt': 'R3'}\n"
    assert desk.orders[1:] == [("B/2", "New", False, "S", "second.txt"), ("C-3", "Paid", True, "L", "")]

    desk.session = "two"
    path.write_text(f"timeout_millis = 1500\n{path.read_text()}")
    result = driver.must("flow", operation="run", path=path)
    assert (result["reason"], "submitted" in result) == ("signed_out", False)


STOCK = """<h1>Stock</h1><table><tr><th>Code<th>Plant<th>Count<th>Price<th>Order</table><p id=said role=status><script>
log = [];
for (const [code, plant, count, price] of [['K-1', 'Fern', 12, 5], ['K-2', 'Moss', 0, 6], ['K-3', 'K-9', 'none', 7]]) {
  const row = document.querySelector('table').insertRow();
  row.innerHTML = `<td><a href=#${code}>${code}</a><td>${plant}<td style=cursor:pointer>${count}<td>${price}.00
    <td><button aria-label="Reorder ${plant}">+</button>`;
  const note = (what) => { log.push(`${what} ${code}`); said.textContent = `${what} done` };
  row.querySelector('a').onclick = () => note('Open');
  row.querySelector('button').onclick = () => note('Reorder');
  row.cells[2].onclick = ({target: cell}) => {
    if (cell.localName != 'td') return;
    cell.innerHTML = `<input aria-label=Count value=${cell.textContent}>`;
    cell.firstChild.onchange = ({target}) => { cell.textContent = target.value; note(`Count ${target.value}`) };
  };
}</script>"""


@on_one_engine
def test_a_row_that_a_parameter_names_is_not_tied_to_its_other_cells(browse, site):
    driver = browse(STOCK)
    driver.must("flow", operation="start")
    steps = "click('K-1'); click('12', row='K-1'); fill('Count', '45', submit=True); click('Reorder Fern')"
    assert driver.must("script", code=steps)["state"] == "done"
    driver.must("flow", operation="output", name="price", selector="tr:nth-child(2) td:nth-child(4)")
    path = driver.must("flow", operation="save", path=f"{driver.panel_id}.toml", parameters=["code=K-1", "count=45"])[
        "path"
    ]
    driver.go(site.page("Elsewhere"))
    result = driver.must("flow", operation="run", path=path, parameters=["code=K-2", "count=8"])
    assert result["state"] == "passed", render(result) + Path(path).read_text()
    assert result["page"]["outputs"] == {"price": "6.00"}
    assert driver.value("log") == ["Open K-2", "Count 8 K-2", "Reorder K-2"]

    path = Path(path)
    head, opening, _, *rest = path.read_text().split("[[step]]")
    path.write_text("[[step]]".join([f"timeout_millis = 800\n{head}", opening, *rest[:1]]))
    assert driver.must("flow", operation="run", path=path, parameters=["code=K-3"])["state"] == "passed"
    assert driver.must("flow", operation="run", path=path, parameters=["code=K-9"])["reason"] == "target_not_found"


QUOTE = """<h1>Quote</h1><input aria-label=Count><input aria-label=Name><p>Total: <b id=total>120</b><script>
const count = document.querySelector('input'), show = (text) => total.textContent = text;
const ask = () => fetch(`{url}?count=${count.value}`).then((answer) => answer.text()).then(show);
const now = () => show(count.value * 120);
// It is quick for the value that is recorded.
count.oninput = () => count.value == 3 ? now() : {late};</script>"""


@on_one_engine
@pytest.mark.parametrize(
    ("late", "seconds", "outcome"),
    [
        ("setTimeout(now, 2500)", 0, {"total": "600"}),
        ("setTimeout(ask, 1500)", 4, {"total": "600"}),
        ("ask()", 60, "unproven"),
    ],
)
def test_an_output_that_the_page_works_out_late_is_never_the_old_one(browse, site, late, seconds, outcome):
    async def total(request):
        await asyncio.sleep(seconds)
        return web.Response(text=str(int(request.query["count"]) * 120))

    driver = browse(QUOTE.replace("{url}", site.route(total)).replace("{late}", late))
    driver.must("flow", operation="start")
    driver.fill("Count", "3")
    driver.fill("Name", "Test")
    driver.must("flow", operation="output", name="total", selector="#total")
    path = Path(driver.must("flow", operation="save", path=f"{driver.panel_id}.toml", parameters=["count=3"])["path"])
    if outcome == "unproven":
        path.write_text(f"timeout_millis = 1000\n{path.read_text()}")
    result = driver.must("flow", operation="run", path=path, parameters=["count=5"])
    assert (result.get("reason") or result["page"]["outputs"]) == outcome, render(result) + path.read_text()


@on_one_engine
def test_a_custom_list_with_two_options_of_one_name_takes_neither(place):
    options = "".join(f"<li role=option onclick='window.chosen = 1'>{name}" for name in ("Dunn", "Cole", "Dunn"))
    page = place(f"<ul role=listbox aria-label=Customer tabindex=0>{options}</ul>")
    assert refusal(page.act("select", "Customer", value="Dunn")) == "ambiguous_option"
    assert page.value("window.chosen ?? 0") == 0

"""A job with every kind of step in it."""

SHOP = """<title>Shop</title><h1>Shop</h1><p id=clock></p><p id=said role=status></p>
<form onsubmit="log.push(word.value); said.textContent = `Signed in at ${time()}`; return false">
<input id=word type=password aria-label=Password></form>
<select aria-label=Size onchange="log.push(value)"><option>Small<option>Large</select>
<label><input type=checkbox> Gift</label><button>Dead</button>
<table><tr><td>Apple<td><button>Delete</button><tr><td>Pear<td><button>Delete</button></table>
<label>Photo <input type=file onchange="log.push(files[0].name)"></label>
<iframe title=Help srcdoc="<button onclick='parent.log.push(`framed`); this.after(`Thanks`)'>Rate</button>"></iframe>
<a href=/download/bill.txt>Bill</a> <a href=terms.html target=_blank>Terms</a>
<button id=token>Token</button> <button onmouseup="log.push('dropped'); this.after('Dropped')">Bin</button>
<form onsubmit="log.push(item.value); list.append(`Order ${Date.now()} has ${item.value}`); return false">
<input id=item aria-label=Item></form><p id=list></p><script>
log = []; time = () => new Date().toLocaleTimeString(); setInterval(() => clock.textContent = time(), 300);
for (const row of document.querySelectorAll('tr')) row.querySelector('button').onclick = () => {
  if (confirm(`Delete ${row.cells[0].textContent}?`)) { log.push(`deleted ${row.cells[0].textContent}`); row.remove() }
};</script>"""


def shop_job(driver, site, project):
    (project / "a.txt").write_text("A")
    driver.go(site.page(SHOP, {"terms.html": "<h1>Terms of sale</h1>"}))
    driver.fill("Password", "hunter-22", submit=True)
    driver.must(
        "act", steps=[{"action": "select", "name": "Size", "value": "Large"}, {"action": "check", "name": "Gift"}]
    )
    driver.click("Dead", timeout_millis=100)
    driver.act("click", selector="tr + tr button")
    driver.must("dialog", accept=True)
    driver.act("set_files", "Photo", files=["a.txt"])
    driver.click("Rate")
    driver.click("Bill")
    driver.must("downloads", operation="save", to=f"{driver.panel_id}-out.txt")
    driver.click("Terms")
    driver.must("tabs", operation="close")
    driver.act("drag", "Token", to_ref=driver.ref("Bin"))
    driver.fill("Item", "Quince", submit=True)
    driver.must("flow", operation="expect", text="has Quince")

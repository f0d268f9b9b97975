"""Forms for the trial of changed pages. Their server takes or refuses each entry, and says so in many ways."""

import html
import json

from aiohttp import web

NAMES = ["Fern", "Palm", "Salt & pepper", "Ann Lee", "Error log", "Moss no. 7", "Thé vert"]
KINDS = ["green", "tall", "rare", "small", "spotted"]
BUTTONS = ["Save", "Save and add another", "Add", "Go", "Import"]
# `{kind}` and `{price}` are the entry's own data, and `{count}` differs from run to run.
SUCCESSES = [
    "<p>The entry “{name}” was added successfully.",
    "<ul class=notes><li>Added {name}, {kind}, {price}</ul>",
    "<p role=status>Added</p><table><tr><td>{name}<td>{kind}<td>{price}</table>",
    "<table><tr><td>{name}<td>{kind}<td>{price}</table>",
    "<p>{count} rows imported, 0 rejected",
    "<h2>Import finished</h2><table><tr><th>Imported<td>{count}<tr><th>Skipped<td>0</table>",
    "<p role=alert>{name} is in your basket",
    "<p>Receipt {count} is on its way",
]
REFUSALS = {
    "an invalid field": "<p role=alert>Pick another</p><script>entry.ariaInvalid = true</script>",
    "a list of errors": "<ul class=errorlist><li>{name} ist vergeben</ul>",
    "out of stock": "<p role=status>Out of stock</p><table><tr><td>{name}<td>{kind}<td>{price}</table>",
    "a row that says no": "<table><tr><td>{name}<td>Sold out<td>{price}</table>",
    "other words": "<p>{name} is on the waiting list",
    "nothing imported": "<p>0 rows imported, {count} rejected",
    "all skipped": "<h2>Import finished</h2><table><tr><th>Imported<td>0<tr><th>Skipped<td>{count}</table>",
    "silence": "",
    "a server error": None,
}
SCRIPT = """<script>form.onsubmit = (event) => {
  event.preventDefault();
  fetch('', {method: 'POST', body: new URLSearchParams(new FormData(form))}).then(one => one.text())
    .then(text => setTimeout(() => out.replaceChildren(document.createRange().createContextualFragment(text)), DELAY));
}</script>"""


def new_form(chance):
    look = {"button": chance.choice(BUTTONS), "way": chance.choice(["page", "redirect", "fetch"]), "wraps": 0}
    answer = {"success": chance.choice(SUCCESSES), "refusal": None, "count": 12, "delay": 0}
    return {"name": chance.choice(NAMES), "banner": "", "fields": ["Name", "Note"], **look, **answer}


def harmless(form, chance):
    return {
        "another value": lambda: form.update(name=chance.choice([one for one in NAMES if one != form["name"]])),
        "another count": lambda: form.update(count=chance.choice([1, 7, 250])),
        "fields swap": form["fields"].reverse,
        "wrappers": lambda: form.update(wraps=2),
        "a banner": lambda: form.update(banner="<aside role=alert class=error>The weather could not be loaded</aside>"),
        "a slow answer": lambda: form.update(delay=150),
    }


class FormServer:
    def __init__(self):
        self.form, self.stored, self._flash = None, [], ""

    def _page(self, answer):
        form = self.form
        ids = {"Name": "entry", "Note": "note"}
        fields = "".join(f"<p><label>{one} <input id={ids[one]} name={ids[one]}></label>" for one in form["fields"])
        inner = f"{'<div>' * form['wraps']}{fields}<p><button>{form['button']}</button>{'</div>' * form['wraps']}"
        script = SCRIPT.replace("DELAY", json.dumps(form["delay"])) if form["way"] == "fetch" else ""
        body = f"<h1>New entry</h1>{form['banner']}<form id=form method=post>{inner}</form><div id=out>{answer}</div>"
        return web.Response(text=f"<!doctype html>{body}{script}", content_type="text/html")

    async def serve(self, request):
        form = self.form
        if request.method == "GET":
            flash, self._flash = self._flash, ""
            return self._page(flash)
        name = (await request.post())["entry"]
        if (template := REFUSALS[form["refusal"]] if form["refusal"] else form["success"]) is None:
            return web.Response(status=500, text="")
        self.stored += [] if form["refusal"] else [name]
        data = {"kind": KINDS[len(name) % len(KINDS)], "price": f"{len(name)}.50", "count": form["count"]}
        answer = template.format(name=html.escape(name), **data)
        if form["way"] == "redirect":
            self._flash = answer
            raise web.HTTPSeeOther(request.path)
        return web.Response(text=answer, content_type="text/html") if form["way"] == "fetch" else self._page(answer)

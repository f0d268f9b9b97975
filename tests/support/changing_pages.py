"""Records a click or an entry in a form, changes the page at random, and sees what a replay makes of it.

`python -m tests.support.changing_pages [COUNT SEED]` prints the rates that docs/flows.md gives.
"""

import copy
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from aiohttp import web

from tests.support import changing_forms
from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.site import Site

ITEMS = ["Fern", "Fern pot", "Palm", "Moss", "Ivy", "Invoice 1041", "Invoice 1042", "Ann Lee", "Ann Leeds", "Cactus"]
TITLES = ["Billing", "Shipping", "Team", "Archive", "Drafts", "Devices"]
# A label, a rewording that does the same, and look-alikes that do something else.
LABELS = [
    ("Save", "Save changes", ["Save as draft", "Save and close", "Don't save"]),
    ("Delete", "DELETE", ["Delete all", "Undelete", "Delete forever"]),
    ("Subscribe", "Subscribe now", ["Unsubscribe", "Subscribed"]),
    ("Sign in", "Log in", ["Sign out", "Sign up"]),
    ("Add to cart", "Add to basket", ["Add to wishlist", "Remove from cart"]),
    ("Enable alerts", "Enable my alerts", ["Disable alerts", "Enable all alerts"]),
    ("Page 2", "Page 2 »", ["Page 3", "Page 20"]),
    ("Edit", "Edit…", ["Exit", "Edit copy"]),
    ("Share", "Send to others", ["Share publicly", "Unshare"]),
]
SHAPES = {
    "table": ("<table>{}</table>", "<tr class={c}><td>{item}</td><td>{extra}</td><td>{buttons}</td></tr>"),
    "list": ("<ul>{}</ul>", "<li class={c}><span>{item}</span> <small>{extra}</small> {buttons}</li>"),
    "lines": (
        "<div>{}</div>",
        "<div class={c} style='display:flex;gap:9px'><b>{item}</b><i>{extra}</i>{buttons}</div>",
    ),
    "cards": ("<div>{}</div>", "<div class={c} style='float:left'><p>{item}</p><p>{extra}</p><p>{buttons}</p></div>"),
}
CONTROLS = ["<button {}>{}</button>", "<a href=#x {}>{}</a>", "<span role=button tabindex=0 {}><span>{}</span></span>"]
SCRIPT = """<script>clicked = []; clock.textContent = new Date().toLocaleTimeString();
onclick = (event) => {
  event.preventDefault();
  const key = event.target.closest('[data-key]')?.dataset.key;
  clicked.push(key);
  if (EFFECT) setTimeout(() => out.append(EFFECT.replace('ID', Math.ceil(Math.random() * 1e5))), DELAY);
}</script>"""
OUTCOMES = {
    (True, True): "harmless passed",
    (True, False): "harmless stopped",
    (False, True): "false pass",
    (False, False): "harmful stopped",
}


def new_page(chance):
    """Its target is the button with the key `it`."""
    labels = chance.sample(LABELS, 2)

    def buttons():
        return [{"label": label[0], "key": "other"} for label in labels]

    sections = [
        {
            "title": title,
            "rows": [{"item": item, "buttons": buttons()} for item in chance.sample(ITEMS, chance.randint(1, 4))],
        }
        for title in chance.sample(TITLES, chance.randint(1, 3))
    ]
    for section in sections:
        section["buttons"] = [{"label": LABELS[(LABELS.index(labels[0]) + 4) % len(LABELS)][0], "key": "other"}]
    section = chance.choice(sections)
    chance.choice(chance.choice([section, *section["rows"] * 2])["buttons"])["key"] = "it"
    look = {"shape": chance.choice([*SHAPES]), "control": 0, "wraps": 0, "class": "a", "banner": "", "age": 2}
    return {"sections": sections, "effect": "Request ID is complete", "delay": 0, **look}


def markup(page):
    def buttons(some):
        made = " ".join(CONTROLS[page["control"]].format(f"data-key={one['key']}", one["label"]) for one in some)
        return "<span>" * page["wraps"] + made + "</span>" * page["wraps"]

    def section(one):
        whole, row = SHAPES[page["shape"]]
        rows = (
            row.format(
                c=page["class"], item=its["item"], extra=f"{page['age']} minutes ago", buttons=buttons(its["buttons"])
            )
            for its in one["rows"]
        )
        inner = f"{whole.format(''.join(rows))}<p style=clear:both>{buttons(one['buttons'])}</p>"
        return f"<section><h2>{one['title']}</h2>{'<div>' * page['wraps']}{inner}{'</div>' * page['wraps']}</section>"

    script = SCRIPT.replace("EFFECT", json.dumps(page["effect"])).replace("DELAY", str(page["delay"]))
    sections = "".join(map(section, page["sections"]))
    return f"<!doctype html><h1>Admin</h1><p id=clock></p>{page['banner']}{sections}<p id=out></p>{script}"


def found(page):
    """The target's section, what holds it, and itself."""
    holders = ((section, holder) for section in page["sections"] for holder in (section, *section["rows"]))
    return next(
        (section, holder, one) for section, holder in holders for one in holder["buttons"] if one["key"] == "it"
    )


def plain(part):
    return json.loads(json.dumps(part).replace('"it"', '"other"'))


def harmless(page, chance):
    section, holder, button = found(page)
    spare = [item for item in ITEMS if all(item != row["item"] for row in section["rows"])]
    entry = next(one for one in LABELS if one[0] == button["label"])

    def reword():
        for one in (one for part in page["sections"] for its in (part, *part["rows"]) for one in its["buttons"]):
            one["label"] = entry[1] if one["label"] == entry[0] else one["label"]

    return {
        "rows move": lambda: chance.shuffle(section["rows"]),
        "sections move": lambda: chance.shuffle(page["sections"]),
        "a row comes": lambda: section["rows"].insert(0, {**plain(section["rows"][0]), "item": chance.choice(spare)}),
        "other rows go": lambda: section.update(rows=[row for row in section["rows"] if row is holder]),
        "buttons swap": holder["buttons"].reverse,
        "wrappers": lambda: page.update(wraps=chance.randint(1, 2)),
        "classes": lambda: page.update({"class": f"css-{chance.randrange(10**6)}"}),
        "other markup": lambda: page.update(shape=chance.choice([*SHAPES]), control=chance.randrange(3)),
        "a banner": lambda: page.update(
            banner="<aside><h3>News</h3><p>We use cookies</p><button>Accept</button></aside>"
        ),
        "time passes": lambda: page.update(age=chance.randint(3, 50)),
        "a slow answer": lambda: page.update(delay=150),
        "reworded": reword,
    }


def harmful(page, chance):
    section, holder, button = found(page)
    spare = [item for item in ITEMS if all(item != row["item"] for row in section["rows"])]
    others = next(one for one in LABELS if one[0] == button["label"])[2]
    title = chance.choice([one for one in TITLES if all(one != part["title"] for part in page["sections"])])
    changes = {
        "the button goes": lambda: holder["buttons"].remove(button),
        "a look-alike": lambda: button.update(label=chance.choice(others), key="other"),
        "two of it": lambda: holder["buttons"].insert(0, plain(button)),
        "the section goes": lambda: page["sections"].remove(section),
        "another section": lambda: section.update(plain(section), title=title),
        "it is dead": lambda: page.update(effect=""),
        "an error": lambda: page.update(effect="Error ID: something went wrong"),
        "another answer": lambda: page.update(effect="Request ID is on hold"),
    }
    of_rows = {
        "the row goes": lambda: section["rows"].remove(holder),
        "another row": lambda: holder.update(plain(holder), item=chance.choice(spare)),
        "a twin row": lambda: section["rows"].insert(0, plain(holder)),
    }
    return changes | (of_rows if holder is not section else {})


class ClickCase:
    """One click on a page of rows and look-alikes."""

    def __init__(self, driver, site, chance):
        self._driver, self._chance, self._recorded = driver, chance, new_page(chance)
        self._now, self.parameters = markup(self._recorded), []
        driver.go(site.route(self._serve))
        driver.must("flow", operation="start")
        assert driver.act("click", selector="[data-key=it]")["verified"]

    async def _serve(self, _):
        return web.Response(text=self._now, content_type="text/html")

    def change(self, is_harmless):
        page, chance = copy.deepcopy(self._recorded), self._chance
        names = [chance.choice([*harmless(page, chance)][: None if is_harmless else -1])]
        harmless(page, chance)[names[0]]()
        if not is_harmless:
            names.append(chance.choice([*(changes := harmful(page, chance))]))
            changes[names[1]]()
        self._now = markup(page)
        return [*names, self._recorded["shape"], page["shape"]]

    def has_gone_astray(self, _):
        return self._driver.value("clicked") not in ([], ["it"])


class FormCase:
    """An entry in a form, judged by what its server stored."""

    def __init__(self, driver, site, chance):
        self._chance, self._server = chance, changing_forms.FormServer()
        self._server.form = self._recorded = changing_forms.new_form(chance)
        self.parameters = [f"name={self._recorded['name']}"]
        driver.go(site.route(self._server.serve))
        driver.must("flow", operation="start")
        fill = {"action": "fill", "name": "Name", "value": self._recorded["name"]}
        result = driver.must("act", steps=[fill, {"action": "click", "role": "button"}])
        assert result["verified"] and "rejected" not in result, result

    def change(self, is_harmless):
        self._server.form, self._server.stored = (form := copy.deepcopy(self._recorded)), []
        name = self._chance.choice([*(changes := changing_forms.harmless(form, self._chance))])
        changes[name]()
        form["refusal"] = None if is_harmless else self._chance.choice([*changing_forms.REFUSALS])
        self.parameters = [f"name={form['name']}"]
        return [name, form["refusal"], form["way"], form["name"]]

    def has_gone_astray(self, passed):
        form = self._server.form
        return self._server.stored not in ([], [form["name"]]) or (
            passed and not form["refusal"] and not self._server.stored
        )


def trial(driver, site, project, seed, count):
    """Counts by outcome, and what went wrong. Every other page is a form."""
    chance, counts, faults = random.Random(seed), Counter(), []
    file = project / f"changing-{driver.panel_id}.toml"
    for number in range(count):
        if number % 5 == 0:
            case = (FormCase if number % 10 else ClickCase)(driver, site, chance)
            driver.must("flow", operation="save", path=file.name, parameters=case.parameters)
            file.write_text(f"timeout_millis = 700\n{file.read_text()}")
        # A harmful change comes with a harmless one.
        changes = case.change(is_harmless := number % 2 == 0)
        result = driver.must("flow", operation="run", path=file.name, parameters=case.parameters)
        passed = result["state"] == "passed"
        outcome = "wrong input" if case.has_gone_astray(passed) else OUTCOMES[is_harmless, passed]
        counts[outcome] += 1
        if outcome not in ("harmless passed", "harmful stopped"):
            told = result.get("reason"), result["page"].get("actual") if "page" in result else None
            faults.append((outcome, changes, *told, file.read_text().split("[[step]]")[-1]))
    return counts, faults


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Site() as site, RunningApp(Path(folder)) as app:
        how_many, seed = map(int, sys.argv[1:] or (500, 1))
        counts, faults = trial(Driver.create(app.start().client()), site, app.project, seed, how_many)
        print(*faults, dict(counts), sep="\n")

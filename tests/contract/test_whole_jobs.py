"""A job in few calls, on a hand-made application: the first look, `find`, candidates and scripts."""

import re
import tomllib
from pathlib import Path

import pytest

from horizon.client import render
from tests.support.driver import refusal, shown
from tests.support.engines import on_one_engine
from tests.support.panels import DEFAULT_SIZE

TICKETS = (Path(__file__).parent / "pages/tickets.html").read_text("utf-8")


def ran(page, code, **arguments):
    result = page.must("script", code=code, **arguments)
    assert result["state"] == "done", render(result)
    return result


def test_a_navigation_gives_a_first_look_and_the_first_snapshot_is_still_whole(browse, site):
    page, url = browse(), site.page(TICKETS.replace("length: 12", "length: 100"))
    first = page.must("navigate", url=url)
    assert len(render(first).encode()) <= 4000
    assert all(words in shown(first) for words in ('"T-1"', 'heading "Archive"')) and '"T-100"' not in shown(first)
    assert '"T-100"' in shown(page.must("snapshot", cursor=first["cursor"], max_bytes=100_000))
    assert {"T-1", "T-100"} <= set(re.findall(r"T-\d+", page.must("snapshot", max_bytes=100_000)["page"]["snapshot"]))

    found = page.must("snapshot", find="topic 77")
    assert found["total"] == 1 and set(re.findall(r"T-\d+", shown(found))) == {"T-77"}
    assert page.must("act", action="click", ref=re.search(r'"Delete" \[ref=(e\d+)', shown(found))[1])["verified"]
    assert 'heading "Delete T-77?"' in shown(page.must("snapshot", within="dialog"))
    assert page.must("read", within="Archive")["page"]["text"].endswith("Nothing yet.")
    assert "snapshot" not in page.must("navigate", url=url, wait="dispatched").get("page", {})


def test_a_ref_outlasts_a_second_load_only_if_it_was_never_used(browse, site):
    page, url = browse(), site.page("<button>Save</button><button>Delete</button><button>Delete</button>")
    first, second = (re.findall(r"ref=(e\d+)", shown(page.go(url))) for _ in range(2))
    assert set(first) & set(second) == {first[0]} and page.ref("Save") == first[0]
    page.go(url)
    assert refusal(page.call("act", action="click", ref=first[0])) == "stale_reference"


def test_a_miss_and_an_ambiguity_give_candidates_with_their_rows(browse):
    page = browse(TICKETS)
    several = page.call("act", action="click", name="Delete")
    assert refusal(several) == "ambiguous_selector" and "T-2 | Topic 2" in several["page"]["candidates"][1]
    missed = page.call("act", action="click", name="Delte", row="T-7")
    assert refusal(missed) == "no_such_element" and "T-7 | Topic 7" in (best := missed["page"]["candidates"][0])
    assert "Delete T-7?" in shown(page.must("act", action="click", ref=re.search(r"ref=(e\d+)", best)[1]))


def test_a_list_that_is_drawn_again_gives_only_the_row_that_changed(browse):
    page = browse(TICKETS)
    last = page.ref("T-12")
    page.must("act", action="click", name="Delete", row="T-3")
    deleted = page.must("act", action="click", name="Delete", within="dialog")
    assert set(re.findall(r"^[-+].*(T-\d+)", shown(deleted), re.MULTILINE)) == {"T-3"}
    assert page.must("act", action="click", ref=last)["verified"] and page.value("opened") == "T-12"


@pytest.mark.mostly_waits
def test_a_script_works_widgets_that_have_no_roles(browse):
    page = browse(TICKETS)
    result = ran(
        page,
        """
for number in (2, 5):
    check(row=f"T-{number}")
check(row="T-2", checked=False)
select("Owner", "Grace")
click("Assign", expect="Assigned 1")
click("Delete", row="T-1")
click("Delete")
click("Topic 9")
print(find("Grace", within="main"))
""",
    )
    assert result["steps_verified"] == 8 and set(re.findall(r"T-\d+", result["page"]["output"])) == {"T-5"}
    assert page.value("[tickets.length, tickets.filter(t => t.owner == 'Grace').map(t => t.id), opened]") == [
        11,
        ["T-5"],
        "T-9",
    ]
    # T-1 is gone, and "T-10" is not it.
    for code, reason in [
        ('click("Delete", row="T-1")', "no_such_element"),
        ('select("Owner", "Nobody")', "no_such_element"),
        ('select("Owner", "On leave")', "not_verified"),
        ('check(row="T-12")', "not_verified"),
        ('select("Assign", "Grace")', "invalid_input"),
        ('click("Assign")', "rejected"),
    ]:
        assert page.must("script", code=code).get("reason") == reason, code
    assert page.value("[tickets.length, assignments]") == [11, 2]


@pytest.mark.mostly_waits
def test_a_choice_that_becomes_a_tag_is_verified_and_a_hint_is_no_name(place):
    page = place("""<section><p id=tags></p><div style="position: relative">
        <div onclick="list.hidden = !list.hidden">Add a role ▾</div>
        <div id=list hidden style="position: absolute; background: white; cursor: pointer" onclick="hidden = true">
          <div onclick="tags.innerHTML += '<span>Cook</span>'">Cook</div><div onclick=0>Pilot</div>
        </div></div></section>
        <button class=saved style="margin: 90px; height: 20px" onclick="this.remove()"></button>""")
    assert [
        page.must("act", action="select", name="Add a role", value=one)["verified"] for one in ("Cook", "Pilot")
    ] == [True, False]
    assert refusal(page.call("act", action="click", name="Saved")) == "no_such_element"
    assert page.must("act", action="click", name="saved")["verified"]


LOOKS_DONE = {
    "an old message": (
        """<input id=n aria-label=Name><p id=m></p>
        <button onclick="if (n.value != 'Cy') m.textContent = 'Saved'; n.value = ''">Save</button>""",
        "for name in ('Ada', 'Bo', 'Cy'): fill('Name', name); click('Save', expect='Saved', timeout_millis=300)",
        ("not_verified", 5),
    ),
    "red words in a dialog": (
        """<p style="height: 700px">Stock</p><div style="position: fixed; inset: 0; background: #0008">
        <input aria-label=Count><div><p id=m></p></div>
        <button onclick="m.innerHTML = '<span style=color:red>Only 10 left</span>'">Save</button></div>""",
        "click('Save')",
        ("rejected", 0),
    ),
    "a longer option": (
        """<div id=box></div><script>draw = (plan, isOpen) => {
          const items = ['Pro', 'Pro Plus', 'Team']
            .map(one => `<p onclick="draw('${one.replace(/o$/, 'o Plus')}')">${one}`);
          box.innerHTML = `<div onclick="draw('${plan}', ${!isOpen})">${plan} ▾</div>`
            + (isOpen ? `<div style="position: absolute; background: white">${items.join('')}</div>` : '');
        }; draw('Free')</script>""",
        "select('Free', 'Team'); assert not find('Pro'); select('Team', 'Pro')",
        ("not_verified", 1),
    ),
    "a mention in another row": (
        "<table><tr><td>A-3<td>Duplicate of A-7<td><button onclick=this.remove()>Delete</button></table>",
        "click('Delete', row='A-7')",
        ("no_such_element", 0),
    ),
    "a node that holds another record by now": (
        """<ul><li><b id=a>Ada</b> <button onclick=this.remove()>Delete</button>
        <li><b>Bo</b> <button>Delete</button></ul>
        <script>onkeydown = () => a.textContent = 'Cy'</script>""",
        r"ref = re.search(r'e\d+', find('Delete'))[0]; press('x'); click(ref)",
        ("stale_reference", 1),
    ),
}


def test_what_only_looks_done_stops_a_script(place):
    for name, (html, code, ending) in LOOKS_DONE.items():
        result = place(html).must("script", code=code)
        assert (result.get("reason"), result["steps_verified"]) == ending, f"{name}: {render(result)}"


def test_a_card_answers_to_each_of_its_texts_and_a_row_to_a_domain(place):
    card = "<div onclick=this.remove()><div>May {}</div><div>Check-up</div><div>ada@{}.example</div></div>"
    page = place(card.format(1, "north") + card.format(2, "north-west"))
    left = ran(page, "click('Check-up', row='north'); read()")["page"]
    assert "May 1" not in left["output"] and "May 2" in left["output"]
    assert "ada@north.example" in left["matched_rows"][0]


@on_one_engine
def test_a_script_is_told_when_a_cards_column_is_a_guess(place):
    page = place("<div><div><p>1<p>Oslo<p>5</div><div><p>2<p>6</div></div>")
    assert "lack a part" in ran(page, "table()")["table_hint"]


def test_the_last_of_several_chips_can_be_checked(place):
    page = place("""<style>.on-blue { background: blue; color: white }</style>
        <p><b class="chip on-blue" onclick=1>S</b> <b class=chip onclick="classList.toggle('on-blue')">M</b></p>""")
    assert ran(page, "check('M'); check('M'); check('M', False)")["steps_verified"] == 3


def test_a_script_loads_rows_answers_dialogs_and_saves_what_it_read(browse, site, app, backend):
    form = """<input id=n aria-label=Name><button onclick="confirm('Sure?') && done.append(n.value + '. ')">Add</button>
        <h2>Added</h2><p id=done>"""
    folder = app.project / f"job-{backend}"
    folder.mkdir()
    (folder / "in.csv").write_text("Name;Town\nÅse;Oslo\n=Bo;Lund\n", "utf-8-sig")
    (folder / "job.py").write_text(f"""
goto(parameters["url"])
for row in load("{folder.name}/in.csv"):
    fill("Name", row["Name"])
    click("Add")
    dialog(True)
    assert row["Name"] in changes()
save("{folder.name}/out.csv", [{{"Added": name}} for name in re.findall(r"(\\S+)\\.", read("Added"))])
""")
    page = browse("")
    page.must("resize", **DEFAULT_SIZE)
    page.must("flow", operation="start")
    result = page.must("script", path=f"{folder.name}/job.py", parameters=[f"url={site.page(form)}"])
    assert (result["state"], result["steps_verified"]) == ("done", 7), render(result)
    assert (folder / "out.csv").read_text("utf-8-sig").split() == ["Added", "Åse", "'=Bo"]

    page.must("flow", operation="save", path=f"{folder.name}/job.toml", parameters=["first=Åse"])
    steps = tomllib.loads((folder / "job.toml").read_text("utf-8"))["step"]
    assert [step["action"] for step in steps if step["action"] != "navigate"] == ["fill", "click", "dialog"] * 2
    assert "Cy. =Bo." in ran(page, f"flow('{folder.name}/job.toml', first='Cy')\nread()")["page"]["output"]


@on_one_engine
def test_a_script_fills_a_secret_and_never_learns_it(limited, site):
    page = limited(f'[secrets."shop.key"]\norigins = ["{site.origin}"]\nenv = "TEST_SECRET"\n')
    page.go(site.page("<input aria-label=Key oninput='echo.textContent = value'><p id=echo>"))
    code = "fill('Key', '$shop.key')\nprint(list(read() + snapshot() + changes()), find('4821'))"
    output = ran(page, code)["page"]["output"]
    assert "$shop.key" in (letters := re.sub(r"', '", "", output)) and "4821" not in letters

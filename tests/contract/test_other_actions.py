"""Select, check, hover, drag, scroll, files, history, and the arguments that apply to every action."""

import pytest

from tests.support.driver import refusal, shown

TOWNS = """<select id=s aria-label=Town onchange="window.heard = value"><option value="">Choose<option value=b>Bergen
    <option value=n1>Newport<option value=n2>Newport<option disabled>Closed</select>"""


def test_select_by_label_or_value(place):
    page = place(TOWNS)
    assert 'value="Bergen"' in shown(page.act("select", "Town", value="Bergen"))
    assert page.act("select", "Town", value="n2")["verified"]
    assert page.value("heard") == "n2"


def test_select_never_guesses(place):
    page = place(TOWNS)
    twice = page.act("select", "Town", value="Newport")
    assert refusal(twice) == "ambiguous_option"
    assert [option["value"] for option in twice["page"]["options"]] == ["n1", "n2"]
    assert refusal(page.act("select", "Town", value="Oslo")) == "no_such_element"
    assert refusal(page.act("select", "Town", value="Closed")) == "element_disabled"
    assert page.value("s.value") == ""


@pytest.mark.mostly_waits
def test_select_several_and_a_choice_that_is_undone(place):
    page = place("""<select id=m multiple aria-label=Many><option selected>A<option>B<option>C</select>
        <select aria-label=Stubborn onchange="selectedIndex = 0"><option>A<option>B</select>""")
    assert page.act("select", "Many", values=["B", "C"])["verified"]
    assert page.value("[...m.selectedOptions].map(one => one.value)") == ["B", "C"]
    assert not page.act("select", "Stubborn", value="B")["verified"]


@pytest.mark.mostly_waits
def test_check_is_idempotent_and_read_back(place):
    page = place("""<label><input id=c type=checkbox onclick="(window.log ??= []).push(event.isTrusted)">News</label>
        <label><input type=checkbox onclick="this.after('!'); return false">Stubborn</label>""")
    assert [page.act("check", "News")["attempts"] for _ in range(2)] == [1, 0]
    assert page.act("check", "News", checked=False)["verified"]
    assert page.value("[c.checked, log]") == [False, [True, True]]
    assert not page.act("check", "Stubborn")["verified"]


def test_hover_opens_a_menu_that_styles_alone_draw(browse):
    page = browse("""<style>nav a { display: none } nav:hover a { display: block }</style><p style=height:300px></p>
        <nav><button>Menu</button><a href=#in>Settings</a></nav>""")
    result = page.act("hover", "Menu")
    assert result["verified"]
    assert 'link "Settings"' in shown(result)
    assert page.click("Settings")["verified"]


def test_drag_by_pointer(place):
    page = place("""<p id=a onpointerdown="window.held = true">Card</p><p style=height:200px></p>
        <p onpointerup="window.held && this.after('Dropped')">Column</p>""")
    assert "Dropped" in shown(page.act("drag", "Card", to_ref=page.ref("Column")))


def test_html5_drag_drops_or_is_refused(place):
    page = place("""<p draggable=true ondragstart="event.dataTransfer.setData('text', 'Moved')">Card</p>
        <p id=to style=height:90px ondragover="return false"
           ondrop="this.after(event.dataTransfer.getData('text')); return false">Column</p>""")
    [goal] = page.must("query", selector="#to")["page"]["nodes"]
    result = page.act("drag", "Card", to_ref=goal["ref"])
    if page.must("panel")["capabilities"]["html5_drag"]:
        assert "Moved" in shown(result)
    else:
        assert refusal(result) == "unsupported_backend"


@pytest.mark.mostly_waits
def test_scroll_reports_distance_and_end(browse):
    page = browse("""<body style=margin:0><div id=r aria-label=List style="height:100px;overflow:auto">
        <div style=height:400px>Rows</div></div><div style=height:1700px></div>""")

    def scroll(*name, **by):
        result = page.act("scroll", *name, **by)
        return result["verified"], result["moved_y"], result["at_end"]

    assert scroll("List", delta_y=80) == (True, 80, False)
    assert scroll("List", delta_y=900) == (True, 220, True)
    assert scroll("List", delta_y=80) == (False, 0, True)
    assert page.value("scrollY") == 0
    assert scroll(delta_y=300) == (True, 300, False)
    assert scroll(delta_y=5000) == (True, 900, True)
    assert scroll(delta_y=-5000) == (True, -1200, True)


def test_scroll_brings_what_an_endless_list_loads(browse):
    page = browse("""<div style=height:1200px></div><p id=end>End</p><script>new IntersectionObserver(([seen]) =>
        seen.isIntersecting && fetch('/delay/100').then(() =>
        end.insertAdjacentHTML('beforebegin', '<p style=height:1500px>More rows</p>'))).observe(end)</script>""")
    page.snapshot()
    assert "More rows" in shown(page.act("scroll", delta_y=2000))


def test_set_files_on_an_input_and_through_a_chooser(place, app):
    (app.project / "ä b.txt").write_text("content")
    page = place("""<input type=file aria-label=Direct id=f><button>Attach</button><script>
        const say = async e => document.body.append(`${e.target.files[0].name}: ${await e.target.files[0].text()};`);
        f.onchange = say; document.querySelector('button').onclick = () =>
          Object.assign(window.kept = document.createElement('input'),
            {type: 'file', onchange: say}).click()</script>""")
    for count, name in enumerate(("Direct", "Attach"), 1):
        assert page.act("set_files", name, files=["ä b.txt"])["verified"]
        page.until(f"document.body.innerText.split('ä b.txt: content').length === {count + 1}")
    assert page.click("Attach")["file_chooser"]


def test_set_files_gives_a_folder(place, app, backend):
    album = app.project / f"{backend} album"
    (album / "trip").mkdir(parents=True)
    for name in ("a.txt", "trip/b.txt", ".env"):
        (album / name).write_text(name)
    (album / "c.txt").symlink_to("a.txt")
    page = place("""<input type=file webkitdirectory aria-label=Direct id=f><input type=file aria-label=Plain>
        <button>Attach</button><p id=o><script>
        const say = e => o.append([...e.target.files].map(f => `${f.webkitRelativePath}:${f.size}`).sort() + ';');
        f.onchange = say; document.querySelector('button').onclick = () => Object.assign(
          window.kept = document.createElement('input'), {type: 'file', webkitdirectory: true, onchange: say}).click()
        </script>""")
    listed = f"{album.name}/a.txt:5,{album.name}/c.txt:5,{album.name}/trip/b.txt:10;"
    for count, name in enumerate(("Direct", "Attach"), 1):
        assert refusal(page.act("set_files", name, files=[f"{album.name}/a.txt"])) == "invalid_input"
        given = page.act("set_files", name, files=[album.name])
        assert given.get("verified") and f'"{listed * count}"' in shown(given), given
    assert refusal(page.act("set_files", "Plain", files=[album.name])) == "invalid_input"


def test_set_files_keeps_to_the_project(place, app, backend):
    (app.project / backend).symlink_to(app.home / "endpoint.json")
    page = place("<input type=file aria-label=File>")
    for name, code in (
        ("../home/endpoint.json", "file_not_allowed"),
        (backend, "file_not_allowed"),
        ("no", "invalid_input"),
    ):
        assert refusal(page.act("set_files", "File", files=[name])) == code


@pytest.mark.mostly_waits
def test_back_forward_and_reload(browse):
    page = browse("<a href=two.html>First</a>", {"two.html": "Second"})
    page.click("First")
    assert "First" in shown(page.act("back"))
    assert "Second" in shown(page.act("forward"))
    assert page.act("reload")["evidence"] == ["navigation"]
    assert not page.act("forward")["verified"]


def test_steps_stop_at_the_first_failure_and_give_one_diff(browse):
    page = browse(f"<input id=a><input id=b readonly><input id=c><p>{'Words. ' * 40}</p>")
    page.snapshot()
    result = page.call("act", steps=[{"action": "fill", "selector": f"#{name}", "value": name} for name in "abc"])
    assert not result["verified"]
    assert [step.get("verified", refusal(step)) for step in result["steps"]] == [True, "element_not_editable"]
    assert 'value="a"' in result["page"]["diff"]
    assert page.value("c.value") == ""


def test_a_repeated_key_does_nothing(place):
    page = place("""<button onclick="this.after('.'); window.n = (window.n|0) + 1">Pay</button>""")
    ref = page.ref("Pay")
    first, second = (page.act("click", ref=ref, idempotency_key=f"pay-{ref}") for _ in range(2))
    assert first == second
    assert page.value("n") == 1


def test_an_observation_must_be_the_latest(place):
    page = place("""<button onclick="this.after('.')">Go</button>""")
    earlier, latest = (page.must("snapshot")["observation_id"] for _ in range(2))
    assert refusal(page.act("click", selector="button", observation_id=earlier)) == "stale_observation"
    assert page.act("click", selector="button", observation_id=latest)["verified"]

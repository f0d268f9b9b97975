"""A ref names one node for life, and diffs and pages lose nothing."""

import random
import re

import pytest

from horizon.client import render
from tests.support.diffs import apply_diff
from tests.support.driver import Driver, refusal, shown

FILLER = "".join(f"<p>Paragraph {number} of the page.</p>" for number in range(20))


def test_a_ref_survives_changes_around_it(place):
    page = place("""<p id=p onclick="this.after(event.target.textContent + ' hit')"><button>A</button><button>B""")
    ref = page.ref("B")
    page.value("p.insertAdjacentHTML('afterbegin', '<button>B</button>')")
    page.snapshot()
    page.value("p.lastChild.id = 'mine', p.onmousedown = e => window.id = e.target.id, 0")
    assert page.act("click", ref=ref)["verified"]
    assert page.value("window.id") == "mine"


@pytest.mark.parametrize(
    "change",
    [
        "b.remove()",
        "b.replaceWith(b.cloneNode(true))",
        "b.textContent = 'Delete invoice 97'",
        "b.textContent = 'Keep'",
        "b.role = 'link'",
    ],
)
def test_a_ref_never_acts_on_something_else(place, change):
    page = place("<p onclick='window.hit = true'><button id=b>Delete invoice 12</button><button>Delete invoice 12")
    ref = page.ref("Delete invoice 12")
    page.value(change)
    assert refusal(page.act("click", ref=ref)) == "stale_reference"
    assert page.value("window.hit") is None


def test_a_name_that_changes_by_itself_keeps_its_ref(browse):
    page = browse("""<button id=b onclick="this.after('Skipped')">Skip in 900</button>
        <script>window.left = 900; setInterval(() => b.textContent = `Skip in ${--left}`, 100)</script>""")
    ref = re.search(r"ref=(e\d+)", page.snapshot())[1]
    page.until(f"left < {page.value('left') - 2}")
    assert "Skipped" in shown(page.act("click", ref=ref))


def test_refs_are_not_reused_by_the_next_document(browse):
    page = browse("<button>Same</button>")
    ref = page.ref("Same")
    page.act("reload")
    assert refusal(page.act("click", ref=ref)) == "stale_reference"
    assert refusal(page.act("click", ref="e99999999")) == "no_such_element"


def test_whole_then_diff_then_unchanged(browse):
    page = browse(f"{FILLER}<p id=p>Before</p>")
    first = page.must("snapshot")
    page.value("p.textContent = 'After'")
    second, third = page.must("snapshot"), page.must("snapshot")
    assert first["page"]["snapshot"].endswith('"Before"')
    assert (second["page"]["diff"], second["since"]) == ('-"Before"\n+"After"', first["observation_id"])
    assert "full" in second["hint"]
    assert third["unchanged"]
    # At three bytes a token, which such text does not fall below.
    assert len(render(third)) < 40 * 3
    assert page.must("snapshot", since=first["observation_id"])["page"]["diff"] == second["page"]["diff"]
    assert "snapshot" in page.must("snapshot", since="o0")["page"]


def test_a_small_page_gives_a_diff_unless_most_of_it_changed(browse):
    page = browse("".join(f"<p>Line number {n} of a short page</p>" for n in range(10)))
    page.must("snapshot")
    page.value("document.querySelector('p').textContent = 'Changed'")
    assert shown(page.must("snapshot")) == '-"Line number 0 of a short page"\n+"Changed"'
    page.value("document.body.innerHTML = '<p>Nothing else</p>'")
    assert page.must("snapshot")["page"]["snapshot"].endswith('"Nothing else"')


def test_each_agent_has_a_baseline_of_its_own(browse, app):
    page = browse(f"{FILLER}<p id=p>Before</p>")
    other = Driver(app.client("kept", agent="reader"), page.panel_id)
    page.must("snapshot")
    assert "snapshot" in other.must("snapshot")["page"]
    page.value("p.textContent = 'After'")
    assert shown(page.must("snapshot")) == shown(other.must("snapshot")) == '-"Before"\n+"After"'


def test_scoped_reads_leave_the_baseline_alone(browse):
    page = browse(f"{FILLER}<form id=f><button>Old</button> Words</form>")
    page.must("snapshot")
    page.value("f.firstChild.textContent = 'New'")
    assert "Paragraph" not in page.snapshot(selector="#f", full=False)
    assert re.fullmatch(r'button "New" \[ref=e\d+\]', page.snapshot(interactive=True, full=False))
    page.must("query", role="button")
    assert '+button "New"' in page.must("snapshot")["page"]["diff"]


def read_all(page, result, max_bytes):
    parts = [result]
    while parts[-1].get("truncated"):
        parts.append(page.must("snapshot", cursor=parts[-1]["cursor"], max_bytes=max_bytes))
    assert all(len(render(part).encode()) <= max_bytes for part in parts)
    return "\n".join(map(shown, parts))


def test_a_long_page_is_paged_from_one_frozen_observation(browse):
    page = browse("".join(f"<p>Größe {number} <a href=#>Link {number}</a></p>" for number in range(300)))
    whole = page.snapshot()
    first = page.must("snapshot", full=True, max_bytes=2000)
    assert first["lines_left"] > 400
    page.value("document.body.replaceChildren()")
    assert read_all(page, first, 2000) == whole


def test_what_was_cut_from_a_diff_comes_with_the_next(browse):
    page = browse(FILLER * 10)
    known = page.snapshot()
    page.value("document.body.insertAdjacentHTML('beforeend', Array.from(Array(90), (_, n) => `<p>New ${n}`).join(''))")
    replies = 0
    while not (result := page.must("snapshot", max_bytes=700)).get("unchanged"):
        known, replies = apply_diff(known, result["page"]["diff"]), replies + 1
    assert replies > 1
    assert known == page.snapshot()


CHANGES = """<h1>Changes</h1><div id=root></div><script>
let serial = 0;
const kinds = ['button', 'button', 'p', 'ul', 'li', 'nav', 'input', 'h2', 'div'];
function change(what, first, second) {
  const all = [...root.querySelectorAll('*')];
  const node = all[first % all.length];
  const holders = [root, ...root.querySelectorAll('ul, nav, div')], holder = holders[second % holders.length];
  const place = one => holder.insertBefore(one, holder.children[first % (holder.children.length + 1)] ?? null);
  if (what < 5 || !node) {
    const made = place(document.createElement(kinds[second % kinds.length]));
    made.id = `n${++serial}`;
    if (made.localName === 'input') made.ariaLabel = made.id;
    else made.textContent = made.localName === 'button' ? made.id : `Text ${first % 3}`;
  } else if (what === 5) node.remove();
  else if (what === 6) node.contains(holder) || place(node);
  else if (what === 7) node.hidden = !node.hidden;
  else node.localName === 'input' ? node.value = second : node.disabled = !node.disabled;
}</script>"""


@pytest.mark.parametrize("seed", range(3))
def test_the_last_snapshot_plus_the_diff_is_the_new_snapshot(browse, seed):
    chance, page = random.Random(seed), browse(CHANGES)
    known, nodes, diffs = page.snapshot(), {}, 0
    for turn in range(30):
        count = chance.randint(1, 6) if turn else 90
        changes = [[chance.randrange(9), chance.randrange(999), chance.randrange(999)] for _ in range(count)]
        page.value(f"{changes}.forEach(one => change(...one))")
        reply = page.must("snapshot").get("page", {})
        diffs += "diff" in reply
        known = apply_diff(known, reply["diff"]) if "diff" in reply else reply.get("snapshot", known)
        assert known == page.snapshot()
        for node, ref in re.findall(r'"(n\d+)" \[ref=(e\d+)\]', known):
            assert nodes.setdefault(ref, node) == node
    assert len(set(nodes.values())) == len(nodes)
    assert diffs > 10

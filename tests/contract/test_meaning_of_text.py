"""What is read means what the page shows: values keep their columns, and struck text is told from text that holds."""

import re

from tests.support.driver import refusal, shown

SPANS = """<table><thead><tr><th rowspan=2>Depot<th colspan=2>Crates<th rowspan=2>Note<tr><th>In<th>Out</thead>
<tbody><tr><td>North<td rowspan=0>40<td>3<td rowspan=2>late<tr hidden><td>No<tr><td>South<td>7
<tr><td>East<td style=visibility:hidden>8<td>fine</tbody>
<tr><td colspan=2>Total<td>10<td>all<tr><td colspan=99>Nothing more</table>
<div role=table><div role=row><p role=cell aria-rowspan=2>a<p role=cell aria-colspan=2>b<p role=cell>c</div>
<div role=row><p role=cell>d<p role=cell>e<p role=cell>f</div>
<div role=row><p role=cell aria-colindex=2>g<p role=cell aria-colindex=4>h</div></div>
<div role=table><div role=row><p role=cell aria-colindex=31>i<p role=cell aria-colindex=32>j</div></div>"""
SPANNED_ROWS = [
    ["Depot", "Crates", "←", "Note"],
    ["↑", "In", "Out", "↑"],
    ["North", "40", "3", "late"],
    ["South", "↑", "7", "↑"],
    ["East", "↑", "", "fine"],
    ["Total", "←", "10", "all"],
    ["Nothing more"],
    ["a", "b", "←", "c"],
    ["↑", "d", "e", "f"],
    ["", "g", "", "h"],
    ["i", "j"],
]


def lines(text):
    return [re.sub(r" \[ref=e\d+\]", "", line.strip()) for line in text.splitlines()]


def test_values_keep_their_columns(place):
    page = place(SPANS)
    rows = [re.findall(r'"(.*?)"', line) for line in lines(page.snapshot()) if line.startswith("row")]
    assert rows == SPANNED_ROWS
    assert page.must("read")["page"]["text"].splitlines() == [" | ".join(row) for row in SPANNED_ROWS]
    assert lines(page.snapshot(selector="thead tr + tr")) == ['row "In" cells="↑" | "In" | "Out" | "↑"']

    page = place("""<table><tr><td><img alt=Pear width=9 height=9><td><td>2.40<td rowspan=2><p>a|b<p>c<td>1
        <tr><td><button>Add</button><td><td>3.10<td>2
        <tr><td><h2>Sale</h2><td><td>9.00</table>""")
    assert page.must("read")["page"]["text"].splitlines() == [
        r"Image: Pear |  | 2.40 | a\|b; c | 1",
        "Add |  | 3.10 | ↑ | 2",
        *("## Sale", "|", "| 9.00"),
    ]
    assert 'button "Add"\ncell\ncell "3.10"\ncell "↑"\ncell "2"' in "\n".join(lines(page.snapshot()))


def test_struck_text_is_marked(place):
    page = place("""<style>.old, :checked + label { text-decoration: line-through }</style>
        <p><del>25.00</del> <ins>29.00</ins> <s>a <b>b</b></s> <s style=text-decoration:none>c</s>
        <div class=old><p>Gone <span style=display:inline-block>stays</span></p></div>
        <h2>Kettle <s>49</s> 39</h2><a href=#a>Now <s>5</s> 4</a> <a href=#b class=old>Old offer</a>
        <a href=#c aria-label=Buy><s>77.00</s></a><p onclick="">Pick <s>me</s></p>
        <table><tr class=old><td>Pears<td>2<tr><td>Figs<td><s>3</s> 1</table>
        <ul><li><input type=checkbox id=milk><label for=milk>Buy milk</label><li class=old>Call</ul>""")
    assert lines(page.snapshot()) == [
        '"~~25.00~~ 29.00 ~~a b~~ c"',
        '"~~Gone~~ stays"',
        'heading "Kettle ~~49~~ 39" [level=2]',
        'link "Now ~~5~~ 4"',
        'link "Old offer" [struck]',
        *('link "Buy"', '"~~77.00~~"'),
        'clickable "Pick ~~me~~"',
        *("table", 'row "~~Pears~~" | "~~2~~"', 'row "Figs" | "~~3~~ 1"'),
        *("list", 'checkbox "Buy milk"', 'listitem "~~Call~~"'),
    ]
    text = page.must("read")["page"]["text"]
    for part in ("~~25.00~~ 29.00", "## Kettle ~~49~~ 39", "Now ~~5~~ 4 ~~Old offer", "Figs | ~~3~~ 1", "- ~~Call~~"):
        assert part in text
    ref = page.ref("Buy milk")
    assert "[checked] [struck]" in shown(page.must("act", action="check", ref=ref))
    assert page.must("act", action="check", ref=ref, checked=False)["verified"]
    for name in ("Now 5 4", "Now ~~5~~ 4"):
        assert refusal(page.call("act", action="hover", role="link", name=name, timeout_millis=0)) is None


def test_a_name_that_is_cut_keeps_its_characters_whole(browse):
    page = browse(f"""<button onclick="o.append(1)">é{"😀" * 150}</button><button id=b onclick="o.append(2)"></button>
        <p id=o></p><script>b.textContent = 'Cut by the page 😀'.slice(0, -1); document.title = 'é' + '😀'.repeat(300)
        </script>""")
    seen = page.must("snapshot", full=True)["page"]
    assert "😀…" in seen["snapshot"] and "\ufffd" not in seen["title"]
    for ref in re.findall(r"ref=(e\d+)", seen["snapshot"]):
        assert page.must("act", action="click", ref=ref)["verified"]

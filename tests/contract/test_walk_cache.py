"""A long page's walk reuses the lines of its prose. Whatever changes, it must say what a fresh walk says."""

import random

from tests.support.driver import shown
from tests.support.panels import DEFAULT_SIZE

SECTION = """<section id=s{n}><h2>Part {n}</h2><input type=checkbox aria-label="Fold {n}">
<div class=body><p>Words <code><span>of {n}</span></code> and <a href=#s{n}><span>link {n}</span></a>.
<span class=extra>More <b>on</b> {n}</span></p><ul><li><p>One <em>a</em><li><p>Two <em>b</em></ul>
<div class=sample><div><pre><span>first</span>\n<span>second</span>\n<span>third line of {n}</span></pre></div></div>
<div><p>Tip <span popover>shown {n}</span><b>a</b><b>b</b></p></div></div>
<table><tr><td>a<td>b<td><s>c</s><tr><td>d<td>e</table></section>"""
# Text tags that are more than their words, by their markup, their style or their parent's.
ODD = """<section><h2>Odd ones</h2>
<p>a<span hidden>b</span>c<span style="display: block">d</span>e<b onclick="">f</b><i role=button>g</i></p>
<p>a<span class=block>b</span>c<u class=float>d</u>e<s class=gone>f<b>g</b></s>h<em class=hand>i</em>x<sup>2</sup></p>
<p>a<span class=said>b</span><code class=lines>c\n d</code><span class=unseen>e<b class=seen>f</b></span></p>
<div class=row><span>a</span><span>b</span></div><div class=grid><span>a</span><span>b</span></div>
<p class=away>a <b>b</b></p><p class=pulled>c <b>d</b></p><p class=nested>a<b>b</b><i>c</i><time>d</time></p>
<p>a<span class=lined>b<b>c</b></span><s>d</s><del>e</del></p><p class=lined>f <b>g</b></p>
<p>a<span><span class=faded>b</span></span></p><details><summary>a <b>b</b></summary><b>c</b></details></section>"""
PAGE = """<style>
.block, h6 { display: block } .float { float: left } s.gone { display: var(--gone, none) } .hand { cursor: pointer }
.said::after { content: "said" } .lines { white-space: pre } .unseen { visibility: hidden }
.seen { visibility: visible } .row { display: flex } .grid { display: grid } .faded { opacity: 0 }
.away { position: absolute; left: -9999px } .pulled { margin-left: -9999px; width: 99px }
.lined, :checked + .body li { text-decoration: line-through } :focus ~ table s { text-decoration: none }
.nested { & > i { display: none } } p > time { all: initial; display: block }
:checked + .body .extra, .folded em, section:target li:first-child, section:has(> input:focus) b { display: none }
.body:hover code { display: block } pre { overflow: auto } .sample { visibility: var(--seen, visible) }
@media (width < 900px) { em { visibility: hidden } }
@keyframes go { to { visibility: hidden } }
</style><style id=late></style><style id=off media="not all">a { display: none }</style><main>SECTIONS</main>"""
# Only a page of 2,000 elements has a cache. These count, and cost nothing to read.
PADDING = f"<div hidden>{'<br>' * 2000}</div>"
CHANGES = (
    "at('input').checked ^= true",
    "at('input').focus()",
    "location.hash = part.id",
    "part.classList.toggle('folded')",
    "at('.extra').firstChild.data += ' again'",
    "at('em').style.cursor = 'pointer'",
    "at('li').remove()",
    "at('td').rowSpan = 2",
    "at('.body').classList.add('lined')",
    "{ const list = at('ul'); list.remove(); list.lastChild.textContent = 'Changed away'; at('.body').append(list) }",
    "at('b').addEventListener('click', () => {})",
    "at('.body').onclick = () => {}",
    "at('.extra').shadowRoot ?? (at('.extra').attachShadow({mode: 'open'}).textContent = 'In a shadow')",
    "at('[popover]').togglePopover()",
    "at('.extra').animate({opacity: [0, 0]}, {duration: 1, fill: 'both'}).finish()",
    "document.getAnimations().forEach(one => one.cancel())",
    "late.sheet.insertRule(`#${part.id} code { display: none }`)",
    "late.sheet.cssRules[0]?.style.setProperty('display', 'inline')",
    "late.sheet.insertRule(`#${part.id} pre { height: 20px }`)",
    "part.style.width = '40px'",
    "part.style.setProperty('--seen', 'hidden')",
    "off.sheet.media.mediaText = off.sheet.media.mediaText ? '' : 'not all'",
    "(document.adoptedStyleSheets = [new CSSStyleSheet()])[0].replaceSync(`#${part.id} b { opacity: 0 }`)",
    "CSS.registerProperty({name: '--seen', syntax: 'hidden|visible', inherits: true, initialValue: 'hidden'})",
    "hover",
    "resize",
)


def test_after_any_change_the_page_reads_as_it_does_afresh(browse):
    sections = "".join(SECTION.format(n=n) for n in range(len(CHANGES)))
    driver = browse(PAGE.replace("SECTIONS", ODD + sections) + PADDING)
    driver.must("resize", **DEFAULT_SIZE)

    def lines(**scope):
        found = shown(driver.must("snapshot", full=True, max_bytes=1_000_000, **scope))
        return [line.strip().replace(" [focused]", "") for line in found.splitlines()][1:]

    # The walk of one element reuses nothing, and asks every element for its style.
    assert lines() == lines(selector="main")
    for number, change in enumerate(random.Random(7).sample(CHANGES, len(CHANGES))):
        if change == "hover":
            driver.call("act", action="hover", selector=f"#s{number} .body", timeout_millis=0)
        elif change == "resize":
            driver.must("resize", width=800, height=600)
        else:
            driver.value(f"{{ const part = s{number}, at = css => part.querySelector(css); {change}; }} 0")
        assert lines() == lines(selector="main"), change

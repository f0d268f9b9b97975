"""The Markdown of a piece of markup."""

from horizon._page.lines import make_line
from horizon._page.markdown import as_markdown

ROWS = """
import { rowOf } from "./snapshot/line_details.js";
import { pageLines } from "./snapshot/lines.js";
export const run = () => pageLines("markdown").map(rowOf);
"""


def markdown(rows):
    lines = [make_line(depth, role, name, "", details or {}) for depth, role, name, _, details in rows]
    return "\n".join(line.text for line in as_markdown(lines, str))


def test_text_links_and_lists(table):
    cases = [
        ("<h2>A <a href=http://a/>title</a></h2><p>One\n  <b>two</b></p>", "## A [title](http://a/)\n\nOne two"),
        ("<p>Hi!<a href='http://a/(b)'>x <code>y</code> </a>z", "Hi\\![x `y`](http://a/%28b%29) z"),
        ("<a href=http://a/><div>One</div><div>Two</div></a>", "[One](http://a/)\n\n[Two](http://a/)"),
        ("<a href=http://a/><img alt=Logo width=9 height=9></a>", "[Image: Logo](http://a/)"),
        ("<a href=javascript:go()>Go</a> <del>10</del> 8", "Go ~~10~~ 8"),
        (
            "<p># No *title* in snake_case<p>1. No list<p>-5.00",
            "\\# No \\*title\\* in snake_case\n\n1\\. No list\n\n-5.00",
        ),
        ("<ol start=9><li>A<ul><li>B</ul><li hidden>No<li>C<li value=3>D</ol>", "9. A\n   - B\n10. C\n3. D"),
        ("<ol reversed><li><p>A<p>B<li>C</ol>", "2. A\n\n   B\n1. C"),
        ("<blockquote><p>A<p>B</blockquote>", "> A\n>\n> B"),
        ("<p style=white-space:pre-line>A\n- B", "A  \n\\- B"),
        ("Seen<p hidden>No<pre style=opacity:0>No</pre><a href=/ style=visibility:hidden>No</a>", "Seen"),
        ("<details><summary>More</summary>No</details><input type=password value=No>", "More"),
    ]
    table(ROWS, cases, markdown)


def test_code_keeps_its_white_space(table):
    cases = [
        ("<pre><code class=language-py>if <b>a</b>:\n\n\tb  *c\n</code></pre>", "```py\nif a:\n\n\tb  *c\n```"),
        ("<pre>  ```\nx</pre>", "````\n  ```\nx\n````"),
        ("<pre><div>a</div><div><br></div><div>  b</div></pre>", "```\na\n\n  b\n```"),
        ("<ul><li>Run<pre>a\n b</pre></ul>", "- Run\n\n  ```\n  a\n   b\n  ```"),
        ("<div style=white-space:pre>a  b\nc  d</div>", "```\na  b\nc  d\n```"),
    ]
    table(ROWS, cases, markdown)


def test_tables(table):
    head = "| A | B |\n| --- | --- |\n"
    cases = [
        ("<table><tr><th>A<th>B<tr><td>a|b<td class=c><p>c</p><code>|</code></table>", head + "| a\\|b | c<br>`\\|` |"),
        ("<table><tr><th>A<th>B<tr><td rowspan=2>a<td>b<tr><td>c</table>", head + "| a | b |\n| ↑ | c |"),
        (
            "<table><tr><th colspan=2>A<th>B<tr><td><td>b<td>c</table>",
            "| A | ← | B |\n| --- | --- | --- |\n|  | b | c |",
        ),
        ("<table><caption>Sum</caption><tr><th>Net<td>5</table>", "Sum\n\n|  |  |\n| --- | --- |\n| Net | 5 |"),
        ("<table><tr><td>Menu<td><table><tr><th>A<th>B</table></table>", "Menu\n\n" + head.rstrip()),
        ("<table><tr><td><h1>Letter</h1><p>Text</table>", "# Letter\n\nText"),
    ]
    table(ROWS, cases, markdown)


def test_a_very_deep_page_is_read_as_far_as_the_stack_allows(table):
    deep = """<div id=d></div><script>{ let at = d;
        for (let i = 0; i < 700; i++)
          (at = at.appendChild(document.createElement(i % 2 ? 'li' : 'ul'))).append('x') }</script>"""
    table(
        ROWS,
        [(deep, "[A part was not read: nested more than 600 deep.]")],
        lambda rows: markdown(rows).split("\n")[-1].strip(),
    )

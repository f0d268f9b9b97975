"""What has no control's role gets a ref only if a person could use it."""

REFS = """
import { pageLines } from "./snapshot/lines.js";
export const run = () => pageLines().filter((line) => line.id).map((line) => `${line.role} ${line.name}`);
"""


def test_what_gets_a_ref(table):
    cases = [
        ("<div>Open</div>", []),
        ("<div onclick=''>Open</div>", ["clickable Open"]),
        ("<div style=cursor:pointer><p>Open <b>now</b></p></div>", ["clickable Open now"]),
        ("<div draggable=true>Card</div>", ["clickable Card"]),
        ("<div tabindex=-1>Notice</div>", []),
        ("<div onclick='' style=visibility:hidden>Open</div>", []),
        ("<div onclick='' style=height:20px></div>", []),
        ("<div onclick=''><button>Save</button></div>", ["button Save"]),
        ("<nav onclick=''>Menu</nav>", []),
        ("<ul onclick=''><li>One<li>Two</ul>", ["listitem One", "listitem Two"]),
        ("<ul><li>One<li>Two</ul>", []),
        ("<table onclick=''><tr><th>Name<tr><td>Ada</table>", ["row Ada"]),
        ("<main onclick=''><div class=a>One</div><div class=a>Two</div></main>", ["clickable One", "clickable Two"]),
        ("<main onclick=''><p>One</p><p>Two</p></main>", []),
    ]
    table(REFS, cases)

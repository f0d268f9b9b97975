"""Wherever a page puts a secret, the cut of a long text leaves no part of it."""

import json
import re

from tests.support.app import eventually
from tests.support.driver import shown

# Each text is as long as takes its limit into the secret's second word.
ECHOES = """<input id=f aria-label=Key><button onclick="tell(f.value)">Tell</button><div id=o></div>
<p role=status id=s></p><button onclick="alert(around(2000))">Alert</button><script>
const around = (limit, key = f.value) => 'é'.repeat(limit - 10) + key + ' and the rest of a long text';
const add = (tag, text) => Object.assign(o.appendChild(document.createElement(tag)), {textContent: text});
function tell(key) {
  add('button', around(200)).onclick = () => add('p', 'Clicked');
  add('h2', around(200)); add('p', around(1500)); add('textarea', around(2000));
  add('select', '').add(new Option(around(200)));
  document.title = around(500);
  s.textContent = around(300); setTimeout(() => s.textContent = '', 20);
  console.log(around(2000)); console.log({key: around(50) + '.'.repeat(50)});
  const address = (start, limit) => (location.origin + start).padEnd(limit - 14, 'x') + encodeURIComponent(key);
  fetch(address('/status/500?', 200));
  history.pushState(0, '', address('/?', 2000));
  throw Error(around(293));
}</script>"""


def test_no_cut_parts_a_secret(browse_under, site):
    page = browse_under(f'[secrets."shop.secret"]\norigins = ["{site.origin}"]\nenv = "TEST_SECRET"', ECHOES)
    page.fill("Key", "$shop.secret")
    told = page.click("Tell")
    assert {"errors", "failed_requests"} <= told["page"].keys()
    logged = eventually(lambda: [one for one in page.must("console")["page"]["lines"] if "{key: " in one["text"]])
    assert "$shop.secret and the rest" in logged[0]["text"]
    long_named = re.search(r'button "é+…" \[ref=(e\d+)', shown(told))[1]
    replies = [told, page.must("act", action="click", ref=long_named)]
    assert "Clicked" in shown(replies[-1])
    replies += [page.must(tool) for tool in ("snapshot", "read", "console", "panel", "audit", "check")]
    replies += [page.must("query", selector="#o *"), page.must("network", operation="recent")]
    replies += [page.click("Alert"), page.must("dialog", accept=True)]
    for reply in replies:
        assert not re.search(r"Sés|S%C3|4821\\\\|& more", json.dumps(reply, ensure_ascii=False)), reply

"""`browser_check`."""

import base64
import json

from tests.support.driver import refusal

# Its second line is line 7 of the source.
MAP = base64.b64encode(
    json.dumps({"version": 3, "sources": ["src/cart.ts"], "mappings": "AAAA;AAMA"}).encode()
).decode()
SCRIPT = (
    f"fetch('/status/500'); fetch('/status/500');\nnull.total;\n//# sourceMappingURL=data:application/json;base64,{MAP}"
)
SOUND = "<html lang=en><title>Shop</title><main><h1>Shop</h1><p id=words>Ferns</p>"
FAULTY = f"""{SOUND}<script src=app.js></script><img src=gone.png alt=Fern>
<div id=wide style="width:2000px"><p>Wide</div><div style="overflow:auto" tabindex=0><p style="width:3000px">Held</div>
<button id=bare></button><iframe title=Form src="{{other}}/inner.html"></iframe>"""


def test_findings_are_grouped_worst_first_with_sources_and_refs(browse):
    policy = {"Content-Security-Policy": "script-src 'self'"}
    driver = browse(FAULTY, {"app.js": SCRIPT, "inner.html": "<input id=unnamed>"}, policy)
    result = driver.must("check", only=["errors", "layout", "accessibility"])
    findings = result["page"]["findings"]
    kinds = ["error", "failed_request", "failed_request", "broken_image", "overflow", "accessibility", "accessibility"]
    assert [one["kind"] for one in findings] == kinds and "unchecked" not in result, result
    assert findings[0]["source"].endswith("/src/cart.ts:7")
    assert sorted(one.get("count", 1) for one in findings[1:3]) == [1, 2]
    assert [[named.split()[1] for named in one["elements"]] for one in findings[4:]] == [
        ["#wide"],
        ["#bare"],
        ["#unnamed"],
    ]
    assert driver.act("fill", ref=findings[-1]["ref"], value="Fern")["verified"]
    assert driver.value("typeof axe") == "undefined"


def test_a_sound_page_has_none_and_a_baseline_shows_what_changed(browse, app):
    driver = browse(SOUND)
    baseline = driver.must("screenshot")["path"]
    result = driver.must("check", baseline=baseline, only=["errors", "layout", "accessibility"])
    assert (result["page"]["findings"], result["changed_ratio"]) == ([], 0)
    assert driver.must("check", only=["speed"])["lcp_millis"] > 0
    driver.value("words.style = 'position: fixed; margin: 0; inset: 50% 50% 0 0; background: black'")
    assert 0.25 <= driver.must("check", baseline=baseline, only=["errors"])["changed_ratio"] < 0.26
    (app.project / "text.png").write_text("No picture")
    assert refusal(driver.call("check", baseline="text.png")) == "invalid_input"

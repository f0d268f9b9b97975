"""Puts a case's markup into the page that is loaded, which costs a fraction of a load."""

import json

_HOLDER = """<p>No case yet</p><script>
const ownNames = new Set(Object.keys(window));
function showCase(markup) {
  for (const name of Object.keys(window)) if (!ownNames.has(name)) delete window[name];
  document.body = document.createElement("body");
  document.body.innerHTML = markup;
  scrollTo(0, 0);
  // Parsed scripts do not run, but new ones do. The braces let cases reuse a name.
  for (const parsed of document.body.querySelectorAll("script"))
    parsed.replaceWith(Object.assign(document.createElement("script"), { text: `{${parsed.text}\\n}` }));
  return true;
}</script>"""


def put_in_place(driver, site, html):
    """Only the body and the globals are renewed. Leave no timer, and no listener on the window or the document."""
    showing = f"window.showCase?.({json.dumps(html)})"
    if not driver.call("evaluate", expression=showing).get("page", {}).get("value"):
        driver.go(site.page(_HOLDER))
        assert driver.value(showing)

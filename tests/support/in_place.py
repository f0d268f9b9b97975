"""Puts a case's markup into the page that is loaded, which costs a fraction of a load."""

import json

_HOLDER = """<p>No case yet</p><script>
const ownNames = new Set(Object.keys(window));
function showCase(markup) {
  for (const name of Object.keys(window)) {
    if (!ownNames.has(name)) delete window[name];
    else if (name.startsWith("on") && window[name]) window[name] = null;
  }
  const [root, head, body] = ["html", "head", "body"].map((tag) => document.createElement(tag));
  root.append(head, body);
  body.innerHTML = markup;
  // Parsed scripts do not run, but new ones do. The braces let cases reuse a name.
  for (const parsed of body.querySelectorAll("script"))
    parsed.replaceWith(Object.assign(document.createElement("script"), { text: `{${parsed.text}\\n}` }));
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  // A root that stayed would count as changing by itself, and an action would be credited with less below it.
  document.documentElement.replaceWith(root);
  return true;
}</script>"""


def put_in_place(driver, site, html):
    """Only the elements and the window's properties are renewed.

    So a case must leave no timer, and add no listener to the window or the document. Its scripts' declarations are
    their own: assign what an inline handler needs to a global.
    """
    showing = f"window.showCase?.({json.dumps(html)})"
    if not driver.call("evaluate", expression=showing).get("page", {}).get("value"):
        driver.go(site.page(_HOLDER))
        assert driver.value(showing)

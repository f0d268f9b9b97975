"""JavaScript for the tables that judge mutations."""

RECORDS_OF = """
function recordsOf(change) {
  const observer = new MutationObserver(() => {});
  observer.observe(document.body, {
    subtree: true, childList: true, characterDataOldValue: true, attributeOldValue: true,
  });
  const named = [...document.querySelectorAll("[id]")];
  new Function(...named.map((element) => element.id), change)(...named);
  const records = observer.takeRecords();
  observer.disconnect();
  return records;
}
"""
"""`recordsOf(change)` runs a script, in which each id names its element, and returns the mutations that it made."""

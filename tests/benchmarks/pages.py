"""Pages that the benchmarks share."""

TODO = """<style>body { font: 24px sans-serif; width: 550px; margin: auto } input { font: inherit }</style>
<h1>todos</h1><form><input class="new-todo" aria-label="New"></form><ul></ul><p id="left"></p><script>
document.forms[0].onsubmit = event => {
  event.preventDefault();
  const item = document.querySelector('ul').appendChild(document.createElement('li'));
  item.innerHTML = '<label><input type="checkbox"></label>';
  item.firstChild.append(event.target[0].value);
  event.target.reset();
  left.textContent = `${document.querySelectorAll('li').length} left`;
};
</script>"""


def manual(sections):
    """A reference page of 17 elements a section, with a search box."""
    section = """<section><h2>Method {0}</h2><p>Returns a <em>copy</em> of <code><span>item</span></code> number {0};
        see <a href="#m{0}"><code><span>other{0}()</span></code></a>.</p><ul><li><p>First point</p><li>Second</ul>
        <pre><span>call</span><span>(</span><span>{0})</span></pre></section>"""
    return "<input aria-label=Search>" + "".join(map(section.format, range(sections)))

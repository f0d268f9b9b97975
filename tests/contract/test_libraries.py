"""Real libraries, worked by role and name alone. tests/libraries pins them."""

from pathlib import Path

import pytest

from tests.support.driver import shown

MODULES = Path(__file__).parent.parent / "libraries" / "node_modules"
CODE = 'def f(x):\n    if x["a"]:\n        return (1\n\nprint("done")'


@pytest.fixture
def library(browse):
    def load(files, html, script):
        served = {Path(name).name: (MODULES / name).read_bytes() for name in files}
        tags = (
            f"<link rel=stylesheet href={n}>" if n.endswith(".css") else f"<script src={n}></script>" for n in served
        )
        return browse(f"{''.join(tags)}{html}<script>{script}</script>", served)

    return load


def test_a_code_editor_takes_its_whole_text_exactly(library):
    files = ["lib/codemirror.js", "lib/codemirror.css", "mode/python/python.js", "addon/edit/closebrackets.js"]
    page = library(
        [f"codemirror/{name}" for name in files],
        "<div id=host></div>",
        "editor = CodeMirror(host, {value: 'old', lineNumbers: true, autoCloseBrackets: true, "
        "screenReaderLabel: 'Code'})",
    )
    assert page.act("fill", role="textbox", value=CODE)["verified"]
    assert page.value("editor.getValue()") == CODE
    assert page.snapshot().count("return (1") == 1
    assert r"\n        return (1\n\nprint" in page.snapshot()
    long = "\n".join(f"line_{number} = {number}" for number in range(400))
    assert page.act("fill", role="textbox", value=long)["verified"]
    assert page.value("editor.getValue()") == long


def test_a_terminal_runs_a_command_once(library):
    page = library(
        ["@xterm/xterm/lib/xterm.js", "@xterm/xterm/css/xterm.css"],
        "<div id=host></div>",
        r"""ran = []; let line = ''; const terminal = new Terminal({rows: 6}); terminal.open(host);
        terminal.write('$ ');
        terminal.onData(keys => { if (keys != '\r') return line += keys, terminal.write(keys);
          ran.push(line); terminal.write(`\r\nran ${ran.length}\r\n$ `); line = '' })""",
    )
    for action in ("type", "fill"):
        result = page.act(action, role="textbox", value="echo hi", submit=True)
        assert result["verified"] and "submitted" not in result, result
    assert page.value("ran") == ["echo hi", "echo hi"]
    assert "ran 2" in shown(result)


def test_a_rich_editor_keeps_a_fill_in_its_own_document(library):
    page = library(
        ["trix/dist/trix.umd.min.js", "trix/dist/trix.css"],
        "<label for=e>Story</label><input id=kept type=hidden value='<b>Old</b>'><trix-editor id=e "
        "input=kept></trix-editor>",
        "",
    )
    assert page.fill("Story", "First line\nSecond line")["verified"]
    assert page.value("e.editor.getDocument().toString()") == "First line\nSecond line\n"


def test_select_and_tags_in_a_custom_list(library):
    page = library(
        ["tom-select/dist/js/tom-select.complete.min.js", "tom-select/dist/css/tom-select.min.css"],
        """<label for=town>Town</label><select id=town><option>Oslo<option>Bergen<option>Bodø</select>
        <label for=tags>Tags</label><input id=tags>""",
        "new TomSelect(town); new TomSelect(tags, {create: true})",
    )
    assert page.snapshot().count("combobox") == 2
    assert page.act("select", "Town", value="Bodø")["verified"]
    assert page.act("type", "Tags", value="sea,sky,")["verified"]
    assert page.value("[town.value, tags.value]") == ["Bodø", "sea,sky"]


def test_a_sortable_list(library):
    page = library(
        ["sortablejs/Sortable.min.js"],
        "<ul id=list style='line-height:40px'><li>Wash<li>Dry<li>Fold</ul>",
        "Sortable.create(list, {forceFallback: true, delay: 100})",
    )
    assert page.act("drag", "Wash", to_ref=page.ref("Fold"), delta_y=10, hold_millis=300)["verified"]
    assert page.value("list.innerText").split() == ["Dry", "Fold", "Wash"]

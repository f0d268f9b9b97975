"""The page scripts go into every frame, so the bundler drops their comments, and must touch nothing else."""

import pytest

from horizon._page.bundle import ENCODE, page_scripts, rare_methods
from horizon.assets.bundler import without_comments


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("// The file's job.\nrun();", "run();"),
        ("one();\n  // Why, with a ` in it.\n  // And more.\ntwo(`x`);", "one();\ntwo(`x`);"),
        ("/** @param {string} text */\nexport const f = (text) => text;", "export const f = (text) => text;"),
        ('one();\n/**\n * It\'s "so".\n * @type {A}\n */\ntwo();', "one();\ntwo();"),
        ("f(/** @type {A} */ (a), /** @type {B} */ (b));", "f((a), (b));"),
        ("f(`at ${/** @type {{ b: B }} */ (a).b}`);", "f(`at ${(a).b}`);"),
        ("one(); // Why.\n/** @type {A} */ (a).two();", "one(); // Why.\n(a).two();"),
        ('const quote = /["(]/;\n// Why.\nf("x");', 'const quote = /["(]/;\nf("x");'),
    ],
)
def test_comment_lines_and_jsdoc_are_dropped(source, code):
    assert without_comments(source).strip() == code


@pytest.mark.parametrize(
    "code",
    [
        'const address = "http://example.test/**/*.js";',
        'const text = "say \\" /** this */";',
        "const text = '/** this */';",
        "const sheet = `\n  // a line\n  /** another */\n`;",
        "const slashes = /^https?:\\/\\//.test(address);",
    ],
)
def test_code_that_looks_like_a_comment_is_kept(code):
    assert without_comments(code).strip() == code


def test_no_bundle_carries_a_comment_line_or_a_type():
    scripts = page_scripts()
    lines = f"{scripts.probe}\n{scripts.library}\n{rare_methods()}\n{ENCODE}".splitlines()
    assert [line for line in lines if line.lstrip().startswith("//") or "/** " in line] == []


def test_a_bundle_is_ascii_and_keeps_its_other_letters_as_escapes():
    library = page_scripts().library + rare_methods()
    assert library.isascii() and r"p\u00e1gina" in library


def test_the_rare_methods_share_the_librarys_modules_and_bring_no_second_copy():
    library, rare = page_scripts().library, rare_methods()
    assert ("function pageLines(" in library, "function pageLines(" in rare) == (True, False)
    assert ("class Sweep " in library, "class Sweep " in rare) == (False, True)

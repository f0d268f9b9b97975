"""What a page wrote stays text in Markdown, and is redacted before it is escaped."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from horizon._page.lines import Line
from horizon._page.markdown import as_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SIGNS = [*"\\`*_~[]()<>!#-+=|:&;. a1", "amp", "1. ", "---", "http://a"]


def text(*pieces, depth=0):
    pieces = [(one, "", False, False) if isinstance(one, str) else one for one in pieces]
    return Line("", "", "".join(piece[0] for piece in pieces), depth=depth, details={"pieces": pieces})


def written(lines, redact=str):
    return "\n".join(line.text for line in as_markdown(lines, redact))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SIGNS), min_size=1, max_size=7).map("".join).map(str.strip).filter(bool))
def test_page_text_comes_back_from_a_parser_as_it_was(words):
    cell = [Line("", "columnheader", depth=1), text(words, depth=2)]
    heading = [Line("", "heading", details={"level": 2}), text(words, depth=1)]
    item = [Line("", "listitem"), text(words, depth=1)]
    marked = [text((words, "http://a/(b)", False, False)), text((words, "", True, False))]
    tokens = PARSER.parse(written([text(words), *heading, *item, Line("", "row"), *cell, *cell, *marked]))
    found = [[(part.type, part.content) for part in token.children] for token in tokens if token.type == "inline"]
    plain = [("text", words)]
    assert found == [*[plain] * 5, [("link_open", ""), *plain, ("link_close", "")], [("code_inline", words)]]


def test_a_secret_is_found_whatever_marks_or_blocks_part_it():
    def redact(words):
        return words.replace("pa*ss (w)", "$key").replace("top\nbottom", "$pem")

    lines = [
        text("Is pa*", ("ss (w)", "http://a/", False, False)),
        text(("Link", "http://a/?pa*ss (w)", False, False)),
        text("A top"),
        text("bottom."),
        text("End"),
    ]
    assert written(lines, redact) == "Is $key\n\n[Link](http://a/?$key)\n\nA $pem.\n\nEnd"

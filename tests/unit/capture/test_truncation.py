"""No cut leaves a part of a secret."""

from urllib.parse import quote

import pytest

from horizon._page.line_redaction import redacted
from horizon._page.lines import make_line
from horizon._page.script_truncation import ScriptCuts
from horizon._redaction.redactors import Redactors
from horizon._redaction.store import SecretStore
from horizon.capture.truncation import cut

PHRASE = "correct horse battery staple"


@pytest.fixture
def redact():
    store = SecretStore()
    store.typed_by_person["w"].note("field", PHRASE)
    return Redactors(store, "w").for_person


@pytest.mark.parametrize("secret", [PHRASE, quote(PHRASE), "4111 1111 1111 1111"])
def test_a_cut_comes_before_a_secret_or_after_it(redact, secret):
    text = f"Key: {secret} and more"
    assert {cut(text, length) for length in range(5, 6 + len(secret))} == {"Key: ", f"Key: {secret}"}


def test_text_that_only_begins_as_a_secret_does_is_cut_as_any_other(redact):
    """Or an agent could spell a secret out, by what is cut of its own guesses."""
    assert cut("Key: correct horse shoe", 18) == "Key: correct horse"


def test_the_scripts_cuts_are_moved(redact):
    cuts = ScriptCuts()
    cuts.note([("Key: correct horse", " battery staple"), ("Key: correct", " horse…"), ("Plain", " words")])
    reply = {"rows": [["a | Key: correct horse…", "Key: ~~correct~~ horse…"]], "short": "Key: correct…", "b": "Plain…"}
    assert cuts.moved(reply) == {"rows": [["a | Key: …", "~~Key: …~~"]], "short": "Key: …", "b": "Plain…"}


def test_a_secret_is_masked_across_the_lines_of_one_text_and_across_marks(redact):
    lines = [
        make_line(0, "", "First", ""),
        make_line(0, "", "Key: correct horse", "", {"joint": " "}),
        make_line(0, "", "battery sta", "", {"joint": " "}),
        make_line(0, "", "ple.", "", {"joint": ""}),
        make_line(0, "", "Last", "", {"joint": " "}),
        make_line(0, "link", PHRASE, "e1", {"marked": "correct ~~horse~~ battery staple"}),
    ]
    shown = ['"First"', '"Key: [password]."', '"Last"', 'link "~~[password]~~" [ref=e1]']
    assert [line.text for line in redacted(lines, redact)] == shown

import pytest

from horizon._page.acting.readback import gained, holds, moved_out, was_inserted


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("5550109999", "(555) 010-9999"),
        ("5550109999", "+1 555 010 9999"),
        ("4111111111111111", "4111 1111 1111 1111"),
        ("1234.5", "$1,234.50"),
        ("1234.5", "1.234,50 €"),
        ("0327", "03/27"),
        ("de89 3704", "DE89 3704"),
        ("  padded ", "padded"),
        ("12", "12 kg"),
        ("", ""),
        ("", "(___) ___-____"),
    ],
)
def test_reformatted_text_is_held(written, read):
    assert holds(written, read)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("ABCDEFGH", "ABCD"),
        ("AB12", "12"),
        ("12.5", "125"),
        ("12.5", "12"),
        ("-5", "5"),
        ("150", "100"),
        ("5", "50"),
        ("5", "50 kg"),
        ("Ann Lee", "AnnLee"),
        ("a@b.example", "ab.example"),
        ("Tromsø", "Troms"),
        ("done.", "done"),
        ("text", ""),
        ("", "still here"),
        ("Os", "Oslo"),
    ],
)
def test_cut_changed_or_rejected_text_is_not(written, read):
    assert not holds(written, read)


def test_text_added_to_the_old_value_is_not_a_replacement():
    assert not holds("new", "old words new", before="old words")


@pytest.mark.parametrize(
    "read", ["if x:\n    y\n    z", "IF x:\n    y\nz", "if x\n    y\nz", "if x: y z", "if x:\n    y\nz)"]
)
def test_nothing_counts_as_reformatting_in_several_lines(read):
    assert not holds("if x:\n    y\nz", read)


def test_spaces_that_no_display_shows_do_not_count():
    assert holds("if x: \r\n    y\n", "if x:\n\u00a0\u00a0\u00a0\u00a0y")


def test_typed_text_must_be_there_once_more_than_before():
    assert was_inserted("f(", "a f()", "a ")
    assert not was_inserted("f(", "a f()", "a ", alone=True)
    assert not was_inserted("a", "a", "a")


def test_a_terminal_may_wrap_a_line_but_an_earlier_run_of_it_is_no_proof():
    assert gained("echo hello", "$ echo he\nllo", "$")
    assert not gained("ls", "$ ls\n$", "$ ls\n$")


def test_text_may_become_tags():
    assert moved_out("sea, sky,", "", ["sea ×", "sky ×"])
    assert moved_out("sea,sk", "sk", ["sea"])
    assert not moved_out("sea, sky,", "", ["sea"])
    assert not moved_out("sea", "", ["sea is not allowed"])

import pytest

from horizon._page.readback import gained, holds, moved_out, survives, was_inserted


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
        ("2.5 ml", "2,50 ml"),
        ("-3", "−3 °C"),
        ("-1234.5", "($1,234.50)"),
        ("-5", "-$5.00"),
        ("$5", "5.00"),
        (".5", "0.50"),
        ("1,000", "1000"),
        ("100.000", "100.000,00 €"),
        ("100000", "100.000"),
        ("1234567", "12,34,567"),
        ("3/10/2026", "03/10/2026"),
        ("03/10/2026", "03.10.2026"),
        ("10032026", "10.03.2026"),
        ("9:05", "09:05"),
        ("12/27", "12 / 27"),
        ("555.010.9999", "(555) 010-9999"),
        ("555-010-9999", "5550109999"),
        ("06 12 34 56 78", "0612345678"),
        ("612345678", "+33 612 345 678"),
        ("4111-1111-1111-1111", "4111 1111 1111 1111"),
        ("12345678909", "123.456.789-09"),
        ("123456789", "123-45-6789"),
        ("sw1a1aa", "SW1A 1AA"),
        ("example.org", "https://example.org"),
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
        ("2.5 ml", "25 ml"),
        ("take 2.5 ml daily", "take 25 ml daily"),
        ("1250 EUR", "12.50 EUR"),
        ("-3 C", "3 C"),
        ("3 C", "-3 C"),
        ("from -3 to 5", "from 3 to 5"),
        ("(5)", "5"),
        ("5%", "5"),
        ("5 kg", "5 lb"),
        ("$5", "€5"),
        ("3/10/2026", "31/0/2026"),
        ("3/10/2026", "31/02/026"),
        ("3/10/2026", "10/03/2026"),
        ("2026-3-10", "2026-31-0"),
        ("1.3.2026", "13.20.26"),
        ("1:30", "13:0"),
        ("1 1/2", "11/2"),
        ("10-20", "1020"),
        ("100.000", "100,00"),
        ("1,500", "1.50"),
        ("1.500", "1500"),
        ("1.000", "1,000"),
        ("1.05 x 2", "1.5 x 2"),
        ("01234", "1234"),
        ("192.168.100.1", "192.168.10.01"),
        ("5", "+15"),
        ("12", "12 5"),
        ("A1", "1A"),
        ("212555", "(212) 555-____"),
        ("10/03/26", "10/03/26yy"),
        ("a1.b@x.example", "a1b@x.example"),
    ],
)
def test_cut_changed_or_rejected_text_is_not(written, read):
    assert not holds(written, read)


@pytest.mark.parametrize(
    ("written", "read", "in_english", "in_german"),
    [("100.000", "100.00", True, False), ("100.000", "100000", False, True), ("100", "100.000", True, False)],
)
def test_the_language_of_the_page_reads_a_number_that_has_two_meanings(written, read, in_english, in_german):
    assert [holds(written, read, decimal_sign=sign) for sign in ".,"] == [in_english, in_german]


@pytest.mark.parametrize(
    ("filled", "kept", "lost"),
    [
        ("50", "50.00", "10"),
        ("3/1/26", "2026-03-01", "03/03/2026"),
        ("1042", "Fern Ltd", ""),
        ("9:30", "9:30 AM", "NaN"),
    ],
)
def test_a_field_that_is_left_may_spell_its_number_anew_but_not_change_or_drop_it(filled, kept, lost):
    assert survives(filled, kept, ".") and not survives(filled, lost, ".")


@pytest.mark.parametrize(
    ("filled", "shown", "is_kept"),
    [
        ("03/10/2026", "10/03/2026", False),
        ("3.10.26", "10.03.2026", False),
        ("2026-03-10", "2026-10-03", False),
        ("03/10/2026 09:30", "10/03/2026 09:30", False),
        ("3/10/26", "03/10/2026", True),
        ("3/3/2026", "03/03/2026", True),
        # Another format may have another order.
        ("03/10/2026", "10.03.2026", True),
        ("03/10/2026", "2026-10-03", True),
        ("2026-03-10", "10-03-2026", True),
        ("2003-03-10", "03-10-2003", True),
        ("03/10/12", "12/03/10", True),
        # There is no month 25, so both are the same day.
        ("25/03/2026", "03/25/2026", True),
    ],
)
def test_a_date_is_not_kept_if_its_day_and_month_change_places_within_one_format(filled, shown, is_kept):
    assert survives(filled, shown, ".") == is_kept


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

import pytest

from horizon._page.acting.readback import holds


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

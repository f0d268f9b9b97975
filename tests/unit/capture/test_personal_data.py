"""Which numbers are masked as personal."""

import pytest

from horizon.capture.personal_data import redact


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111111111111111", "[card]"),
        ("Card: 4111 1111 1111 1111.", "Card: [card]."),
        ("5555-5555-5555-4444 12 27", "[card] 12 27"),
        ("7,5555 5555 5555 4444,12", "7,[card],12"),
        ("2026 4111 1111 1111 1111", "2026 [card]"),
        ("3782 822463 10005", "[card]"),
        (r'"a\n4111111111111111"', r'"a\n[card]"'),
        ("DE89 3704 0044 0532 0130 00 BIC", "[IBAN] BIC"),
        ("BE68 5390 0754 7034 BANK", "[IBAN] BANK"),
        ("GB82WEST12345698765432", "[IBAN]"),
        ("SSN 123-45-6789", "SSN [national id]"),
        ("AB 12 34 56 C", "[national id]"),
        ("12345678Z", "[national id]"),
    ],
)
def test_personal_numbers_are_masked(text, masked):
    assert redact(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "4111111111111112", "1766690000006", "0.4111111111111111", "2026-12-25", "+1 555-010-9999", "1,234,567.89",
        "DE00 3704 0044 0532 0130 00", "Order 123456789", "12345678A", "978-3-16-148410-0", "2020 2021 2022 2023",
    ],
)  # fmt: skip
def test_ordinary_numbers_are_not(text):
    assert redact(text) == text

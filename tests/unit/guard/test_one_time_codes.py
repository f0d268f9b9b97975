import pytest

from horizon._guard.secrets import one_time_code

# The key and the codes are RFC 6238's.
KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


def test_a_key_gives_its_code_however_it_was_copied():
    assert one_time_code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n", 40) == ("287082", 0)
    assert one_time_code(f"otpauth://totp/Shop:me?secret={KEY}&digits=8", 1234567890) == ("89005924", 0)


def test_a_code_that_is_about_to_expire_waits_for_the_next():
    assert one_time_code(KEY, 28) == ("287082", 2)


@pytest.mark.parametrize("key", ["not a key!", f"otpauth://hotp/a?secret={KEY}", "otpauth://totp/a"])
def test_what_is_no_key_is_refused(key):
    with pytest.raises(ValueError):
        one_time_code(key, 0)

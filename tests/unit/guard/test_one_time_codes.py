import base64

import pytest

from horizon._guard.one_time_codes import one_time_code

# The key and the codes are RFC 6238's.
KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


def test_a_key_gives_its_code_however_it_was_copied():
    assert one_time_code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n", 40) == ("287082", 0)
    assert one_time_code(f"otpauth://totp/Shop:me?secret={KEY}&digits=8", 1234567890) == ("89005924", 0)


def test_a_code_that_is_about_to_expire_waits_for_the_next():
    assert one_time_code(KEY, 28) == ("287082", 2)


@pytest.mark.parametrize(
    "address",
    [
        f"otpauth://totp/Shop%20Inc:me?secret={KEY}&issuer=shop.example",
        f"otpauth://totp/https://shop.example:8443:me@a.test?issuer=A&issuer=B&secret={KEY}",
        f"otpauth://totp/C# Shop? Yes:me?secret={KEY}&algorithm=sha1&digits=6&period=30",
        f"OTPAUTH://TOTP/SHOP?SECRET={KEY}&ALGORITHM=SHA-1",
        f"otpauth://totp/a?image=https://a.test/logo.png?digits=8&secret={KEY.lower()}&lock=false&digits=",
        "otpauth://totp/a?secret=GEZD%20GNBV+GY3T QOJQ-GEZDGNBVGY3TQOJQ%3D%3D&algorithm=HmacSHA1",
        f"otpauth://totp/a?issuer=Shop&amp;secret={KEY}",
    ],
)
def test_an_address_is_taken_as_providers_write_it(address):
    assert one_time_code(address, 40) == ("287082", 0)


@pytest.mark.parametrize(
    ("algorithm", "size", "code"), [("sha1", 20, "89005924"), ("sha256", 32, "91819424"), ("Sha512", 64, "93441116")]
)
def test_each_algorithm_gives_its_code_with_and_without_padding(algorithm, size, code):
    key = base64.b32encode((b"1234567890" * 7)[:size]).decode()
    for secret in (key, key.rstrip("=")):
        assert one_time_code(f"otpauth://totp/a?secret={secret}&algorithm={algorithm}&digits=8", 1234567890)[0] == code


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("not a key!", "base32"),
        ("123456", "base32"),
        (f"otpauth://hotp/a?secret={KEY}", "otpauth://totp"),
        ("otpauth-migration://offline?data=a", "otpauth://totp"),
        ("otpauth://totp/a", "missing"),
        (f"otpauth://totp/a?secret={KEY}&secret={KEY[:16]}", "two values for secret"),
        (f"otpauth://totp/a?secret={KEY}&algorithm=md5", "algorithm"),
        (f"otpauth://totp/a?secret={KEY}&period=0", "period"),
        (f"otpauth://totp/a?secret={KEY}&digits={KEY}", "digits"),
    ],
)
def test_what_is_no_key_is_refused_with_the_cause(key, cause):
    with pytest.raises(ValueError, match=cause) as refused:
        one_time_code(key, 0)
    assert KEY[:8].lower() not in str(refused.value).lower()

"""Time-based one-time codes (RFC 6238), from a key as providers show it: in base32, or in an `otpauth://` address."""

from __future__ import annotations

import base64
import hashlib
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

if TYPE_CHECKING:
    import pyotp

_CODE_SECONDS = 5
_LONGEST_PERIOD = 600
_DIGESTS = {"sha1": hashlib.sha1, "sha256": hashlib.sha256, "sha512": hashlib.sha512}
_DECISIVE = ("secret", "algorithm", "digits", "period", "encoder")


def _settings(key: str) -> dict[str, str]:
    """The label and the issuer do not bear on the code, and providers write them as they like. So they are not read."""
    if not key.lower().startswith("otpauth"):
        return {"secret": key}
    if not key.lower().startswith("otpauth://totp"):
        raise ValueError("its address does not begin with otpauth://totp")
    settings: dict[str, str] = {}
    # A label may have a bare ? or #, and an address that was copied from a page's markup has &amp;.
    query = re.search(r"\?&?(\w+=.*)", key, re.DOTALL)
    for name, value in parse_qsl(re.sub("&amp;|#", "&", query[1] if query else "")):
        name, value = name.lower(), value.strip().lower()
        if name in _DECISIVE and settings.setdefault(name, value) != value:
            raise ValueError(f"its address has two values for {name}")
    return settings


def _number(settings: dict[str, str], name: str, default: int, least: int, most: int) -> int:
    written = settings.get(name, str(default))
    if not (written.isdecimal() and least <= int(written) <= most):
        raise ValueError(f"{name} must be a number from {least} to {most}")
    return int(written)


def _maker(settings: dict[str, str]) -> pyotp.TOTP:
    import pyotp  # Few secrets are keys.

    secret = re.sub(r"[\s-]", "", settings.get("secret", "")).rstrip("=")
    try:
        size = len(base64.b32decode(secret + "=" * (-len(secret) % 8), casefold=True))
    except ValueError:
        raise ValueError("its key is not whole base32, which has the letters A to Z and the digits 2 to 7") from None
    if size < 10:
        raise ValueError("its key is missing, or has under 16 characters")
    digest = _DIGESTS.get(settings.get("algorithm", "sha1").replace("-", "").removeprefix("hmac"))
    if digest is None:
        raise ValueError("algorithm must be SHA1, SHA256 or SHA512")
    period = _number(settings, "period", 30, 1, _LONGEST_PERIOD)
    if settings.get("encoder") == "steam":
        return pyotp.contrib.Steam(secret, interval=period)
    return pyotp.TOTP(secret, digits=_number(settings, "digits", 6, 6, 10), digest=digest, interval=period)


def one_time_code(key: str, now: float) -> tuple[str, float]:
    """The code, and the seconds until it holds. One that would expire on its way is passed over.

    Raises ValueError, which says what is wrong and quotes nothing of the key.
    """
    maker = _maker(_settings(key.strip()))
    left = maker.interval - now % maker.interval
    wait = left if left < min(_CODE_SECONDS, maker.interval / 2) else 0
    return maker.generate_otp(int(now // maker.interval) + bool(wait)), wait

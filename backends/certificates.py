"""Reads the certificates that the user trusts from PEM files."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_LARGEST_FILE = 1024 * 1024


class Certificate(NamedTuple):
    der: str
    """In Base64."""
    hosts: tuple[str, ...]
    """The hosts that a server's certificate is valid for. An authority's certificate has none."""


def read_certificates(files: Iterable[Path]) -> tuple[Certificate, ...]:
    """Blocks. Raises ValueError, whose message names the file."""
    return tuple(one for file in files for one in _read(file))


def _read(file: Path) -> list[Certificate]:
    from cryptography import x509  # Slow to import.
    from cryptography.hazmat.primitives.serialization import Encoding

    def described(one: x509.Certificate) -> Certificate:
        lists = (part.value for part in one.extensions if isinstance(part.value, x509.SubjectAlternativeName))
        hosts = (
            str(name.value) for names in lists for name in names if isinstance(name, x509.DNSName | x509.IPAddress)
        )
        return Certificate(base64.b64encode(one.public_bytes(Encoding.DER)).decode(), tuple(hosts))

    try:
        with file.open("rb") as opened:
            return [*map(described, x509.load_pem_x509_certificates(opened.read(_LARGEST_FILE)))]
    except OSError as error:
        raise ValueError(f"{file} cannot be read: {error.strerror}") from None
    except ValueError:
        raise ValueError(f"{file} holds no PEM certificate; name the certificate, not its key") from None

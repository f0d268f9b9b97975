"""Ed25519 keys, digests, and the files that hold them."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Annotated

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid, refusing_os_errors
from horizon.capture.files import private_folder

Hex32 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
"""A SHA-256 digest, or a public key."""
Signature = Annotated[str, Field(pattern=r"^[0-9a-f]{128}$")]
_LARGEST_FILE = 1024 * 1024
_LOCK_SECONDS = 10


class StrictModel(BaseModel):
    """What is signed is read with no coercion and nothing left over."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def canonical(purpose: str, value: object) -> bytes:
    """The bytes to sign. With the purpose in front, a signature is good for nothing else."""
    return f"horizon-task-{purpose}\n{json.dumps(value, sort_keys=True, separators=(',', ':'))}".encode()


def stored(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, indent=2).encode() + b"\n"


def holds(key: str, signature: str, content: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), content)
    except InvalidSignature:
        return False
    return True


def read_file(path: Path, code: str = "invalid_input", most: int = _LARGEST_FILE) -> bytes:
    with refusing_os_errors(f"{path} cannot be read", code):
        if path.exists() and not path.is_file():
            raise Refusal(code, f"{path} is not a file.")
        with path.open("rb") as file:
            content = file.read(most + 1)
    if len(content) > most:
        raise Refusal(code, f"{path} is over {most:,} bytes. Is it the right file?")
    return content


def write_new(path: Path | str, content: bytes, folder: int | None = None) -> None:
    """O_EXCL also refuses a link, even one that leads nowhere."""
    with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600, dir_fd=folder), "wb") as file:
        file.write(content)


def public_path(path: Path) -> Path:
    return Path(f"{path}.pub")


def public_of(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def make_key(path: Path) -> None:
    if taken := next(filter(os.path.lexists, (path, public_path(path))), None):
        raise invalid(f"{taken} exists, and a key is never replaced. Choose another name.")
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    with refusing_os_errors(f"{path} cannot be written"):
        private_folder(path.parent)
        write_new(path, key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        write_new(
            public_path(path), key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        )


def load_private(path: Path) -> Ed25519PrivateKey:
    with contextlib.suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_private_key(read_file(path), None), Ed25519PrivateKey):
            return key
    raise invalid(f"{path} is no unencrypted Ed25519 private key. `horizon task keygen KEY` makes one.")


def load_public(path: Path) -> str:
    with contextlib.suppress(ValueError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_public_key(read_file(path)), Ed25519PublicKey):
            return key.public_bytes_raw().hex()
    raise invalid(f"{path} is no Ed25519 public key. Give the file that ends in .pub.")


def launcher_key(home: Home) -> Ed25519PrivateKey:
    """This home's launcher key. It is made when it is first needed."""
    path = home.state / "tasks" / "launcher.key"
    try:
        private_folder(path.parent)
        with FileLock(path.with_suffix(".lock"), _LOCK_SECONDS):
            if not path.exists():
                make_key(path)
    except OSError as error:
        raise invalid(f"The launcher's key cannot be kept in {path.parent}: {error}.") from None
    return load_private(path)

"""A task policy, and the signature file beside it."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import AfterValidator, Field, ValidationError

from horizon._arguments import explain
from horizon._guard.origin_list import can_be_listed
from horizon._task.signing import Hex32, Signature, StrictModel, canonical, digest, holds, read_file, stored
from horizon._wire.results import Refusal
from horizon._wire.toml_text import parse_toml
from horizon.backends.origins import parsed

MOST_TEXT_BYTES = 4 * 1024 * 1024
MOST_LAUNCHERS = 100
Name = Annotated[str, Field(min_length=1, max_length=200)]


def _origin(given: str) -> str:
    url = parsed(given)
    # A path or a wildcard would promise a limit that nothing enforces.
    if url is None or url.href != f"{url.origin}/" or "*" in url.origin:
        raise ValueError("write an origin alone, as https://shop.example, with no path or wildcard")
    if not can_be_listed(given):
        raise ValueError("of the private addresses, only loopback can be listed")
    return url.origin


class TaskPolicy(StrictModel):
    version: Literal[1] = 1
    id: Name
    allowed_origins: list[Annotated[str, AfterValidator(_origin)]] = Field(min_length=1, max_length=200)
    runtime_classes: list[Name] = Field(min_length=1, max_length=20)
    max_runtime_seconds: int = Field(ge=1, le=3_600)
    max_text_bytes: int = Field(ge=1, le=MOST_TEXT_BYTES)
    browser_build: Name | None = None


class _SignatureFile(StrictModel):
    version: Literal[1]
    policy_signature: Signature
    launchers: list[Hex32] = Field(max_length=MOST_LAUNCHERS)
    launchers_signature: Signature


class SignedPolicy(NamedTuple):
    rules: TaskPolicy
    launchers: list[str]
    content: bytes
    signature: bytes


def signature_path(policy: Path) -> Path:
    return Path(f"{policy}.sig")


def _parse(content: bytes) -> TaskPolicy:
    try:
        return TaskPolicy.model_validate(parse_toml(content.decode("utf-8-sig")))
    except ValidationError as error:
        raise Refusal("invalid_policy", f"In the policy: {explain(error, TaskPolicy)}") from None
    except ValueError as error:
        raise Refusal("invalid_policy", f"The policy is not TOML in UTF-8: {error}.") from None


def _trust_in(launchers: list[str], content: bytes) -> bytes:
    return canonical("launchers", {"launchers": launchers, "policy_sha256": digest(content)})


def sign(content: bytes, key: Ed25519PrivateKey, launchers: list[str]) -> bytes:
    """The signature file."""
    _parse(content)
    signed = _SignatureFile(
        version=1,
        policy_signature=key.sign(content).hex(),
        launchers=launchers,
        launchers_signature=key.sign(_trust_in(launchers, content)).hex(),
    )
    return stored(signed.model_dump())


def authentic(content: bytes, signature: bytes, trusted_key: str) -> SignedPolicy:
    try:
        signed = _SignatureFile.model_validate_json(signature)
    except ValidationError:
        raise Refusal("policy_not_authentic", "The signature file is damaged, or of another version.") from None
    if not holds(trusted_key, signed.policy_signature, content):
        words = "The policy changed after it was signed, or its signature is not by the key under --trust."
        raise Refusal("policy_not_authentic", words)
    if not holds(trusted_key, signed.launchers_signature, _trust_in(signed.launchers, content)):
        raise Refusal("policy_not_authentic", "The signature's list of launchers changed after it was signed.")
    return SignedPolicy(_parse(content), signed.launchers, content, signature)


def load(path: Path, trusted_key: str) -> SignedPolicy:
    content, beside = read_file(path, "invalid_policy"), signature_path(path)
    if not beside.exists():
        raise Refusal("policy_not_authentic", f"There is no signature at {beside}. Run `horizon task sign`.")
    return authentic(content, read_file(beside, "policy_not_authentic"), trusted_key)

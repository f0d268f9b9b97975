"""Secrets: an agent writes `$namespace.key`, and the value stays inside Horizon."""

from __future__ import annotations

import asyncio
import os
import re
import time
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from horizon._guard.one_time_codes import one_time_code
from horizon._wire.results import Refusal
from horizon.backends.origins import origin_of
from horizon.backends.tasks import in_time

NAME = r"[A-Za-z][A-Za-z0-9_-]*\.[A-Za-z](?:[A-Za-z0-9_-]*[A-Za-z0-9_])?"
KEYRING_SERVICE = "horizon"
LONGEST_VALUE = 8_000
NO_KEYRING = 'Put the value in an environment variable, and name that with env = "VARIABLE" in the secret\'s table.'
_REFERENCE = re.compile(rf"\$({NAME})")
_KEYRING_SECONDS = 20
_WINDOWS_CREDENTIAL_BYTES = 2_560


def _origin(given: str) -> str:
    if origin := origin_of(given.strip()):
        return origin
    raise ValueError("write an origin with its scheme, as https://shop.example")


def checked_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError('name a secret as namespace.key, in quotes: [secrets."shop.password"]')
    return name


Origin = Annotated[str, AfterValidator(_origin)]
SecretName = Annotated[str, AfterValidator(checked_name)]


class Secret(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    origins: tuple[Origin, ...]
    env: str | None = Field(None, min_length=1)
    totp: bool = False
    """The value is a key, and the reference stands for its current one-time code."""


def references(text: str, declared: Mapping[str, Secret]) -> list[str]:
    """The secrets that the text names. What looks like a mistyped one is refused; other dollar signs are text."""
    namespaces = {name.partition(".")[0] for name in declared}
    names = _REFERENCE.findall(text)
    for name in names:
        if name not in declared and (text == f"${name}" or name.partition(".")[0] in namespaces):
            raise Refusal(
                "unknown_secret", f"config.toml declares no secret ${name[:100]}. Ask the person for its name."
            )
    return [name for name in names if name in declared]


def _from_keyring(name: str) -> str | None:
    import keyring  # Slow to import.

    try:
        return keyring.get_password(KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:
        raise Refusal("unknown_secret", f"The system keyring cannot be read, for ${name}. {NO_KEYRING}") from None


def fits_the_keyring(value: str, platform: str) -> bool:
    return platform != "win32" or len(value.encode("utf-16-le", "replace")) <= _WINDOWS_CREDENTIAL_BYTES


async def _value_of(name: str, secret: Secret) -> str:
    if secret.env:
        value, cure = os.environ.get(secret.env), f"Start Horizon with {secret.env} set."
    else:
        cure = f"Run `horizon secret set {name}`."
        try:
            value = await in_time(asyncio.to_thread(_from_keyring, name), _KEYRING_SECONDS)
        except TimeoutError:
            value, cure = None, "Unlock the system keyring."
    if not value or len(value) > LONGEST_VALUE:
        raise Refusal("unknown_secret", f"${name} has no usable value. {cure}")
    if not secret.totp:
        return value
    try:
        code, wait = one_time_code(value, time.time())
    except ValueError as fault:
        raise Refusal("unknown_secret", f"${name} gives no one-time code: {fault}. {cure}") from None
    await asyncio.sleep(wait)
    return code


async def values_named(text: str, declared: Mapping[str, Secret], origin: str) -> dict[str, str]:
    """The value of each secret that the text names, if it may go to that origin."""
    names = references(text, declared)
    for name in names:
        if origin not in declared[name].origins:
            message = f"${name} is only for {', '.join(declared[name].origins) or 'no origin'}."
            raise Refusal("secret_origin_refused", message, {"target_origin": origin})
    return {name: await _value_of(name, declared[name]) for name in names}


def filled_in(text: str, values: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda found: values.get(found[1], found[0]), text)

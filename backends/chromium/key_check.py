"""Finds out whether Chromium can have a profile's key from the system keyring, without opening that profile.

Chromium drops the cookies that it cannot decrypt. So the profile keeps a sample: a cookie database with one made-up
cookie, encrypted with the same key. A browser that is thrown away tries a copy of it first. Horizon never sees the key.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import json
import os
import sqlite3
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import NamedTuple

from horizon.backends.chromium import system_keyring
from horizon.backends.conditions import Cookie
from horizon.backends.contract import KEY_SAMPLE, BrowserUnavailable, Context

SAMPLE_FORMAT = 1
# The person may be typing the keyring's password meanwhile.
_KEY_SECONDS = 20
_DATABASES = ("Default/Cookies", "Default/Network/Cookies")
# Windows keeps the key in the first, encrypted for the user.
_FILES = ("Local State", *_DATABASES)
# With no expiry, as Chromium would cut any to 400 days.
_COOKIE = Cookie(
    name="sample", value="readable", domain="horizon.invalid", path="/", expires=-1, httpOnly=False, secure=False
)
_UNCHANGED = "The profile was not opened, and is unchanged."
_WITHOUT = "make a profile without it: `horizon sign-in --no-keyring`, or browser.keyring = false in config.toml"
_LOCKED = "the system keyring is locked, or did not give the browser its key"


class Trial(NamedTuple):
    """A running browser that uses the keyring, in a folder of its own."""

    context: Context
    folder: Path
    version: str


Files = Mapping[str, bytes]
StartTrial = Callable[[Files], AbstractAsyncContextManager[Trial]]


def uses_keyring(profile: Path | None) -> bool:
    """Blocks."""
    return profile is not None and (profile / KEY_SAMPLE).exists()


def _read(profile: Path) -> tuple[str, Files]:
    """The version of the browser that made the sample, and its files."""
    file = profile / KEY_SAMPLE
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(file.read_bytes())
        if kept["version"] == SAMPLE_FORMAT:
            files = kept["files"]
            return kept["browser"], {name: base64.b64decode(files[name]) for name in _FILES if name in files}
    raise BrowserUnavailable(f"{file} is damaged or from a newer Horizon. Upgrade, or use another profile.")


def _write(profile: Path, trial: Trial) -> None:
    found = [name for name in _FILES if (trial.folder / name).exists()]
    files = {name: base64.b64encode((trial.folder / name).read_bytes()).decode() for name in found}
    with (new := profile / f"{KEY_SAMPLE}.new").open("w", encoding="utf-8") as file:
        json.dump({"version": SAMPLE_FORMAT, "browser": trial.version, "files": files}, file)
        file.flush()
        os.fsync(file.fileno())
    new.replace(profile / KEY_SAMPLE)


def _is_encrypted(folder: Path) -> bool:
    """With no key, Linux falls back on a fixed one, whose mark is v10. Other systems store no encrypted value."""
    for file in filter(Path.exists, (folder / name for name in _DATABASES)):
        with contextlib.closing(sqlite3.connect(file)) as database:
            for (mark,) in database.execute("SELECT substr(CAST(encrypted_value AS BLOB), 1, 3) FROM cookies"):
                if mark and (mark != b"v10" or sys.platform in ("darwin", "win32")):
                    return True
    return False


async def _gets_a_key(trial: Trial) -> bool:
    """Ends the trial's browser, which then writes its cookies out."""
    await trial.context.set_cookies([_COOKIE])
    await trial.context.close()
    return await asyncio.to_thread(_is_encrypted, trial.folder)


async def make_sample(profile: Path, start: StartTrial) -> None:
    """For a new profile. It gets none where the browser has no keyring. Raises BrowserUnavailable."""
    state = await asyncio.to_thread(system_keyring.state, os.environ)
    if state == "absent":
        return
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_KEY_SECONDS), start({}) as trial:
            if await _gets_a_key(trial):
                await asyncio.to_thread(_write, profile, trial)
                return
            if state == "open" and sys.platform == "linux":
                return  # This browser is kept from the keyring, as a Snap may be.
    raise BrowserUnavailable(f"The profile was not made, as {_LOCKED}. Unlock it, or {_WITHOUT}.")


async def require_key(profile: Path, environment: Mapping[str, str], start: StartTrial) -> None:
    """Raises BrowserUnavailable, unless a browser with these variables can decrypt the profile's cookies."""
    made_by, files = await asyncio.to_thread(_read, profile)
    if await asyncio.to_thread(system_keyring.state, environment) == "absent":
        raise BrowserUnavailable(
            f"This profile's key is in the system keyring, and no keyring can be reached from here. {_UNCHANGED} "
            f"Start Horizon in your desktop session. For unattended jobs, {_WITHOUT}."
        )
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_KEY_SECONDS), start(files) as trial:
            if any(one["value"] == _COOKIE["value"] for one in await trial.context.cookies()):
                # Chromium reads old databases only for so long.
                if trial.version != made_by and await _gets_a_key(trial):
                    await asyncio.to_thread(_write, profile, trial)
                return
            if await _gets_a_key(trial):
                raise BrowserUnavailable(
                    "The system keyring gives this browser a different key than the profile was made with. "
                    f"{_UNCHANGED} Go back to that keyring and that browser (chromium_path), or use a new profile."
                )
    raise BrowserUnavailable(f"This profile's cookies are encrypted, and {_LOCKED}. {_UNCHANGED} Unlock the keyring.")

"""Reads cookies and local storage from copies of a Firefox profile's files, while Firefox runs or not."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl

import cramjam

from horizon.backends import scratch
from horizon.backends.conditions import Cookie, Partition
from horizon.backends.contract import BackendError
from horizon.backends.origins import origin_of
from horizon.backends.own_browser.sites import Site, SiteData, host_of, is_wanted

_RUNNING_SESSION, _ENDED_SESSION = "sessionstore-backups/recovery.jsonlz4", "sessionstore.jsonlz4"
_SESSION_MAGIC = b"mozLz40\0"
_LARGEST_SESSION = 512 * 1024 * 1024
# Firefox writes local storage 5 seconds after a change, and its session up to 17 seconds after.
STORAGE_SECONDS, SESSION_SECONDS = 7.0, 19.0
_LOOK_SECONDS = 0.2
_COPY_ATTEMPTS = 5
# Older versions count expiry in seconds and newer ones in milliseconds. As seconds, this is the year 5138.
_LEAST_MILLIS = 10**11
_SAME_SITE: dict[int, Literal["None", "Lax", "Strict"]] = {0: "None", 1: "Lax", 2: "Strict"}
# The scheme, the top-level site, perhaps a port, and `f` for a frame of that site within one of another.
_PARTITION = re.compile(r"\(([^,]+),([^,]+)(?:,\d+)?(,f)?\)")
_COOKIES = """SELECT host, path, name, value, expiry, isSecure AS secure, isHttpOnly AS httponly, sameSite,
    originAttributes FROM moz_cookies"""
Record = Mapping[str, Any]
"""A cookie, as the session file spells it."""


def _stamp(file: Path) -> tuple[float, int] | None:
    try:
        facts = file.stat()
    except FileNotFoundError:
        return None
    return facts.st_mtime, facts.st_size


def _rows(database: Path, query: str) -> list[sqlite3.Row]:
    """Opening the database itself would write beside it, and a running Firefox has it locked."""
    files = [database.with_name(database.name + ending) for ending in ("", "-wal", "-journal")]
    for _ in range(_COPY_ATTEMPTS):
        before, folder = [*map(_stamp, files)], scratch.make("signin")
        try:
            with contextlib.suppress(FileNotFoundError):  # A journal may end at any time.
                for file in (file for file, stamp in zip(files, before, strict=True) if stamp):
                    shutil.copyfile(file, folder / file.name)
            if [*map(_stamp, files)] == before:
                with contextlib.closing(sqlite3.connect(folder / database.name)) as copy:
                    copy.row_factory = sqlite3.Row
                    copy.text_factory = lambda text: text.decode(errors="surrogateescape")
                    return copy.execute(query).fetchall()
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    raise BackendError(f"Firefox keeps changing {database.name}. Try again, or close it first.")


def _session_cookies(profile: Path) -> list[Record]:
    files = [file for name in (_RUNNING_SESSION, _ENDED_SESSION) if (file := profile / name).is_file()]
    if not files:
        return []
    file = max(files, key=lambda one: one.stat().st_mtime)
    block = file.read_bytes().removeprefix(_SESSION_MAGIC)
    if int.from_bytes(block[:4], "little") > _LARGEST_SESSION:
        raise ValueError(f"{file.name} is damaged, or over 512 MiB")
    return list(json.loads(bytes(cramjam.lz4.decompress_block(block))).get("cookies", []))


def _lasting_cookies(profile: Path) -> Iterator[Record]:
    database = profile / "cookies.sqlite"
    for row in _rows(database, _COOKIES) if database.exists() else ():
        expires = row["expiry"] / (1000 if row["expiry"] >= _LEAST_MILLIS else 1)
        if expires > time.time():
            attributes = dict(parse_qsl(row["originAttributes"].removeprefix("^")))
            yield {**row, "expires": expires, "originAttributes": attributes}


def _cookie(record: Record) -> Cookie:
    cookie = Cookie(
        name=record.get("name") or "",
        value=record.get("value") or "",
        domain=record["host"],
        path=record.get("path") or "/",
        expires=record.get("expires", -1),
        httpOnly=bool(record.get("httponly")),
        secure=bool(record.get("secure")),
    )
    if same_site := _SAME_SITE.get(record.get("sameSite", 0)):
        cookie["sameSite"] = same_site
    if found := _PARTITION.fullmatch(record.get("originAttributes", {}).get("partitionKey", "")):
        top = found[2].replace("+", ":")
        is_foreign = bool(found[3]) or not Site(top).has_host(host_of(cookie))
        cookie["partition"] = Partition(topLevelSite=f"{found[1]}://{top}", hasCrossSiteAncestor=is_foreign)
    return cookie


def _add_cookies(profile: Path, sites: Sequence[Site], data: SiteData) -> None:
    found, in_containers = {}, set()
    # The database is written sooner than the session, so of two cookies of one name it has the newer.
    for record in (*_session_cookies(profile), *_lasting_cookies(profile)):
        cookie, attributes = _cookie(record), record.get("originAttributes", {})
        if not is_wanted(cookie, sites):
            continue
        if int(attributes.get("userContextId", 0)) or int(attributes.get("privateBrowsingId", 0)):
            in_containers.add(host_of(cookie))
        elif re.search("[\ud800-\udfff]", cookie["name"] + cookie["value"] + cookie["path"]):
            data.leave_out_unreadable(cookie)
        else:
            found[cookie["domain"], cookie["path"], cookie["name"], attributes.get("partitionKey", "")] = cookie
    data.cookies += found.values()
    data.left_out += [f"the cookies of {host} in container tabs" for host in sorted(in_containers)]


def _item(row: sqlite3.Row) -> tuple[str, str]:
    value = bytes(cramjam.snappy.decompress_raw(row["value"])) if row["compression_type"] else row["value"]
    encoding = "utf-8" if row["conversion_type"] else "utf-16-le"
    return row["name"].decode(errors="surrogatepass"), value.decode(encoding, "surrogatepass")


def _add_local_storage(profile: Path, sites: Sequence[Site], data: SiteData) -> None:
    query = (
        "SELECT CAST(key AS BLOB) AS name, CAST(value AS BLOB) AS value, conversion_type, compression_type FROM data"
    )
    for database in sorted(profile.glob("storage/default/http*/ls/data.sqlite")):
        name = database.parents[1].name
        # After a ^ stands a container or a partition.
        origin = None if "^" in name else origin_of(name.replace("+++", "://", 1).replace("+", ":"))
        if origin and any(site.has_origin(origin) for site in sites):
            data.local_storage[origin] = [*map(_item, _rows(database, query))]


def _read(profile: Path, sites: Sequence[Site]) -> SiteData:
    data = SiteData()
    _add_cookies(profile, sites, data)
    _add_local_storage(profile, sites, data)
    return data


async def _next_save(session: Path) -> None:
    """A sign-in of the last few seconds is not on disk yet, and what was there before it would be copied."""
    if last := _stamp(session):
        began = time.monotonic()
        await asyncio.sleep(STORAGE_SECONDS)
        while time.monotonic() < began + SESSION_SECONDS and _stamp(session) == last:
            await asyncio.sleep(_LOOK_SECONDS)


async def read(profile: Path, sites: Sequence[Site]) -> SiteData:
    """Raises BackendError."""
    try:
        await _next_save(profile / _RUNNING_SESSION)
        return await asyncio.to_thread(_read, profile, sites)
    except (OSError, ValueError, KeyError, RecursionError, sqlite3.Error, cramjam.DecompressionError) as error:
        raise BackendError(f"The Firefox profile {profile} cannot be read ({error}).") from None

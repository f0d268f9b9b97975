"""A container's cookies, in the contract's spelling."""

from __future__ import annotations

import time

from horizon.backends.conditions import Cookie
from horizon.backends.firefox.connection import Connection, Json, text
from horizon.backends.firefox.http_detail import bytes_of


def _partition(user_context: str) -> Json:
    return {"type": "storageKey", "userContext": user_context}


def _cookie(found: Json) -> Cookie:
    cookie = Cookie(
        name=found["name"],
        value=bytes_of(found["value"]).decode(errors="replace"),
        domain=found["domain"],
        path=found["path"],
        expires=found.get("expiry", -1),
        httpOnly=found["httpOnly"],
        secure=found["secure"],
    )
    if found["sameSite"] != "default":
        cookie["sameSite"] = found["sameSite"].title()
    return cookie


async def read(connection: Connection, user_context: str) -> list[Cookie]:
    found = await connection.send("storage.getCookies", partition=_partition(user_context))
    return [*map(_cookie, found["cookies"])]


async def write(connection: Connection, user_context: str, cookie: Cookie) -> None:
    given: Json = {"name": cookie["name"], "domain": cookie["domain"], "path": cookie["path"]}
    if 0 <= cookie["expires"] < time.time():
        await connection.send("storage.deleteCookies", filter=given, partition=_partition(user_context))
        return
    given |= {"value": text(cookie["value"]), "httpOnly": cookie["httpOnly"], "secure": cookie["secure"]}
    given |= {"sameSite": cookie.get("sameSite", "default").lower()}
    given |= {"expiry": round(cookie["expires"])} if cookie["expires"] >= 0 else {}
    await connection.send("storage.setCookie", cookie=given, partition=_partition(user_context))

"""Playwright's storage-state file: cookies, and each origin's local storage and IndexedDB."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from horizon._arguments import explain
from horizon._guard.secrets import Origin
from horizon._json import Json, parse_json
from horizon._wire.atomic_write import replace_file
from horizon._wire.results import invalid, refusing_os_errors
from horizon.backends.conditions import Cookie
from horizon.backends.origins import parsed
from horizon.capture.files import private_folder

LARGEST_FILE = 64 * 1024 * 1024


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class SavedCookie(_Part):
    name: str
    value: str
    domain: str = Field(min_length=1)
    path: str = "/"
    expires: float = -1
    httpOnly: bool = False
    secure: bool = False
    sameSite: Literal["Strict", "Lax", "None"] = "Lax"
    partitionKey: str | None = None
    """A partitioned cookie is sent only under this top-level site."""
    has_cross_site_ancestor: bool | None = Field(None, alias="_crHasCrossSiteAncestor")

    @model_validator(mode="before")
    @classmethod
    def _by_address(cls, given: Any) -> Any:
        """Playwright takes a `url` in the place of the domain and the path."""
        if isinstance(given, dict) and isinstance(given.get("url"), str) and (url := parsed(given["url"])):
            folder = url.pathname[: url.pathname.rindex("/") + 1]
            return {"domain": url.hostname, "path": folder, "secure": url.protocol == "https:"} | given
        return given

    @classmethod
    def of(cls, cookie: Cookie) -> SavedCookie:
        facts: Json = dict(cookie)
        if partition := cookie.get("partition"):
            facts["partitionKey"] = partition["topLevelSite"]
            facts["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"]
        return cls.model_validate(facts)

    def cookie(self) -> Cookie:
        cookie = cast(Cookie, self.model_dump(exclude={"partitionKey", "has_cross_site_ancestor"}))
        cookie["path"] = self.path or "/"
        if self.sameSite == "None" and not self.secure:
            del cookie["sameSite"]  # Playwright writes this for Firefox's default, and no browser takes it back.
        if self.partitionKey:
            is_foreign = self.has_cross_site_ancestor is not False
            cookie["partition"] = {"topLevelSite": self.partitionKey, "hasCrossSiteAncestor": is_foreign}
        return cookie


class Item(_Part):
    name: str
    value: str


class _Keyed(_Part):
    name: str
    keyPath: str | None = None
    keyPathArray: list[str] | None = None


class Index(_Keyed):
    multiEntry: bool = False
    unique: bool = False


class Store(_Keyed):
    autoIncrement: bool = False
    indexes: list[Index] = []
    records: list[Json] = []
    """Each has `value` or `valueEncoded`, and with no key path `key` or `keyEncoded`; see structured_clone.js."""


class Database(_Part):
    name: str
    version: int = Field(ge=1)
    stores: list[Store]


class SiteStorage(_Part):
    origin: Origin
    localStorage: list[Item] = []
    indexedDB: list[Database] | None = None
    opfs: list[Json] | None = None
    """Playwright's copy of the origin's private files. It is read only to say that it is left out."""


class StorageState(_Part):
    cookies: list[SavedCookie] = Field([], max_length=10_000)
    origins: list[SiteStorage] = Field([], max_length=1_000)


def read_state(path: Path) -> StorageState:
    """Blocks. Raises Refusal."""
    if path.stat().st_size > LARGEST_FILE:
        raise invalid(f"{path.name} is over 64 MiB.")
    wrong = f"{path.name} is no storage state."
    try:
        # Pydantic's own parser refuses half a surrogate pair, which sites that compress their storage write.
        state = StorageState.model_validate(parse_json(path.read_bytes()))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise invalid(f"{path.name} is not {error.encoding.upper()} text at line {line}. Save it as UTF-8.") from None
    except ValidationError as error:
        raise invalid(f"{wrong} {explain(error, StorageState)}") from None
    except ValueError as error:
        raise invalid(f"{wrong} Invalid JSON: {error}.") from None
    if not state.model_fields_set:
        raise invalid(f"{wrong} It has neither cookies nor origins.")
    return state


def write_state(path: Path, state: StorageState, drafts: Path | None = None) -> None:
    """It replaces no other kind of file. `drafts` is a folder outside the project. Blocks. Raises Refusal."""
    has_databases = any(site.indexedDB for site in state.origins)  # Indenting those is slow, and triples their size.
    content = json.dumps(state.model_dump(by_alias=True, exclude_none=True), indent=None if has_databases else 2)
    if len(content) > LARGEST_FILE:
        raise invalid("The storage state is over 64 MiB. Clear some of it.")
    with refusing_os_errors(f"{path} cannot be written"):
        if path.is_dir():
            raise invalid(f"{path} is a folder. Name a file.")
        if path.exists() and path.stat().st_size:
            read_state(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        if drafts:
            private_folder(drafts)
        replace_file(path, content.encode(), drafts=drafts)

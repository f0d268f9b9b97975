"""Emulates a device, a locale, a theme or a network in one panel."""

from __future__ import annotations

import asyncio
import re
import zoneinfo
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from horizon._arguments import Arguments, Counted, Items, Shown
from horizon._browsing.contexts import SharedContext
from horizon._browsing.tabs import Tabs
from horizon._conditions.devices import device_named
from horizon._json import Json, if_set, only
from horizon._wire.results import Refusal, invalid
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.conditions import Emulation
from horizon.backends.contract import BackendError, Size
from horizon.backends.origins import origin_of

# Only the person can grant the camera, the microphone and reading the clipboard.
_GRANTABLE = ("geolocation", "notifications", "clipboard-write")
_DEFAULTS = {"reduced_motion": False, "network": "online", "permissions": []}
_MOST_ORIGINS = 200


def _locale(given: str) -> str:
    if not re.fullmatch(r"(?:[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?)?", tag := given.replace("_", "-"), re.I):
        raise ValueError("write a language tag, such as de-DE")
    return tag


def _permission(given: str) -> str:
    if given not in _GRANTABLE:
        raise ValueError(f"an agent can grant only {', '.join(_GRANTABLE)}")
    return given


class Settings(Arguments):
    """An empty text resets its setting."""

    device: Shown[str | None] = Field(None, max_length=100, description="Playwright's name, such as Pixel 7")
    color_scheme: Shown[Literal["light", "dark"] | None] = None
    reduced_motion: Shown[bool | None] = None
    locale: Shown[Annotated[str, AfterValidator(_locale)] | None] = None
    timezone: Shown[str | None] = Field(None, max_length=100)
    latitude: Shown[float | None] = Field(None, ge=-90, le=90)
    longitude: Shown[float | None] = Field(None, ge=-180, le=180)
    permissions: Shown[Items[Annotated[str, AfterValidator(_permission)]] | None] = None
    network: Shown[Literal["online", "offline", "slow"] | None] = None
    user_agent: Counted[str | None] = Field(None, max_length=1_000, pattern=r"^[ -~]*$")
    reset: Shown[bool] = False


async def _timezone_named(name: str) -> str:
    known = {one.casefold(): one for one in await asyncio.to_thread(zoneinfo.available_timezones)}
    if name.casefold() not in known:
        raise invalid("There is no such timezone. Write its IANA name, such as Europe/Berlin.")
    return known[name.casefold()]


class PanelEmulation:
    def __init__(
        self, shared: SharedContext, tabs: Tabs, resize: Callable[[Size], Awaitable[None]], changed: Callable[[], None]
    ) -> None:
        self._changed = changed
        self.in_force: Json = {}
        """The current emulation, as the arguments that would set it."""
        self._shared, self._tabs, self._resize = shared, tabs, resize
        self._plain_size = tabs.size
        self._granted = BoundedDict[tuple[str, str], None](_MOST_ORIGINS * len(_GRANTABLE))
        self._turn = asyncio.Lock()

    async def change(self, given: Settings) -> None:
        """If it raises Refusal, nothing has changed."""
        async with self._turn:
            news = given.model_dump(include={*Settings.model_fields} - {"reset"}, exclude_none=True)
            merged = ({} if given.reset else self.in_force) | news
            wanted = {key: value for key, value in merged.items() if value not in ("", _DEFAULTS.get(key))}
            if ("latitude" in wanted) != ("longitude" in wanted):
                raise invalid("Give both latitude and longitude.")
            if given.timezone:
                wanted["timezone"] = await _timezone_named(given.timezone)
            await self._apply(wanted, keeps_size=not given.device)
            self._changed()

    async def _apply(self, wanted: Json, keeps_size: bool) -> None:
        tabs, had_device = self._tabs, "device" in self.in_force
        device = await device_named(wanted["device"]) if "device" in wanted else None
        plain = ("color_scheme", "reduced_motion", "locale", "timezone", "network", "user_agent")
        facts = {name: getattr(device, name) for name in ("screen", "pixel_ratio", "touch", "user_agent") if device}
        facts |= only(wanted, *plain)
        if "latitude" in wanted:
            facts["position"] = wanted["latitude"], wanted["longitude"]
        earlier = tabs.emulation
        try:
            await tabs.emulate(Emulation(**facts))
        except BackendError as error:
            await tabs.emulate(earlier)
            raise Refusal("invalid_input", "The browser refused that emulation.", {"reason": str(error)}) from None
        self.in_force = wanted | if_set(device=device and device.name)
        if not had_device:
            self._plain_size = tabs.size
        if device and not keeps_size:
            await self._resize(device.viewport)
        elif had_device and not device:
            await self._resize(self._plain_size)
        for origin, name in [one for one in self._granted if one[1] not in self._permissions]:
            del self._granted[origin, name]
            await self._shared.forget_permission(origin, name)
        for page in tabs.all:
            await self.grant(page.url)

    @property
    def _permissions(self) -> set[str]:
        implied = ["geolocation"] if "latitude" in self.in_force else []
        return {*self.in_force.get("permissions", ()), *implied}

    async def grant(self, url: str) -> None:
        """Firefox grants a permission only to one origin at a time."""
        if not (origin := origin_of(url)):
            return
        for name in self._permissions:
            if (origin, name) not in self._shared.permissions:
                self._granted[origin, name] = None
                await self._shared.set_permission(origin, name, True)

"""The devices that a panel can emulate, from Playwright's list."""

from __future__ import annotations

import asyncio
import difflib
import functools
from typing import NamedTuple

from horizon._wire.results import invalid
from horizon.backends.contract import Size


class EmulatedDevice(NamedTuple):
    name: str
    viewport: Size
    screen: Size
    pixel_ratio: float
    touch: bool
    user_agent: str


@functools.cache
def _devices() -> dict[str, EmulatedDevice]:
    from playwright.sync_api import sync_playwright  # It starts a process.

    with sync_playwright() as playwright:
        listed = dict(playwright.devices)
    return {
        name.casefold(): EmulatedDevice(
            name,
            Size(**its["viewport"]),
            Size(**its.get("screen", its["viewport"])),
            its["device_scale_factor"],
            its["has_touch"],
            its["user_agent"],
        )
        for name, its in listed.items()
    }


async def device_named(name: str) -> EmulatedDevice:
    """Raises Refusal."""
    devices, key = await asyncio.to_thread(_devices), " ".join(name.casefold().split())
    if key not in devices:
        close = [devices[one].name for one in difflib.get_close_matches(key, devices, 5, 0.5)]
        raise invalid(f"There is no such device. Try {', '.join(close or ('Pixel 7', 'iPhone 15', 'iPad Mini'))}.")
    return devices[key]

"""What grids and device clouds say: why they opened no session, and on which device they opened one."""

from __future__ import annotations

import contextlib
import json
import re
from dataclasses import replace
from typing import Any, Literal

from horizon._json import Json
from horizon.backends.contract import BackendError, Device
from horizon.backends.webdriver.server import CommandFailed, NotReached, Server
from horizon.backends.webdriver.session import Session

Cause = Literal["unreachable", "authentication", "entitlement", "device", "request", "unknown"]
_WORDS: dict[Cause, str] = {
    "authentication": r"authori[sz]ation required|unauthori[sz]ed|authentication (error|failed)|invalid credentials"
    r"|(username|access ?key)\b.{0,40}\b(invalid|missing|incorrect)|invalid (username|access ?key)",
    "entitlement": r"NOT_AVAILABLE_IN_CURRENT_PLAN|TIER_LIMIT_EXCEEDED|ALL_PARALLELS_IN_USE|QUEUE_SIZE_EXCEEDED"
    r"|concurrency limit|exceeded queue limit|testing[ _]time|upgrade your (plan|account)|abuse job",
    "device": r"INVALID_DEVICE|DEPRECATED_DEVICE|INVALID_OS_VERSION|FAILED_TO_START_BROWSER"
    r"|(not|unable to) find (a |any )?(matching )?device|no matching device|device\b.{0,40}\b(not |un)available"
    r"|failed to start the browser or device|combination of browser, version",
}
_VIRTUAL = re.compile(r"emulator|simulator|sdk_gphone", re.IGNORECASE)
_PHYSICAL_FLAGS = ("realMobile", "isRealMobile", "realDevice")
_LIST_SECONDS = 15
_LONGEST_FACT = 100


def cause_of(error: BackendError) -> Cause:
    """Why a request for a session failed. `unknown` unless the answer rules out that one was opened."""
    if not isinstance(error, CommandFailed):
        return "unreachable" if isinstance(error, NotReached) else "unknown"
    if error.status == 401:
        return "authentication"
    for cause, words in _WORDS.items():
        if re.search(words, error.told, re.IGNORECASE):
            return cause
    if error.status in (402, 403, 429):
        return "entitlement"
    if error.code == "session not created":
        return "device"
    return "request" if error.status // 100 == 4 and error.status != 408 else "unknown"


def _flat(capabilities: Json) -> Json:
    """The capabilities without vendors' prefixes, and with their `options` tables spread out."""
    flat: Json = {}
    for name, value in capabilities.items():
        spread = value if name.lower().endswith(":options") and isinstance(value, dict) else {name: value}
        flat |= {key.rpartition(":")[2]: one for key, one in spread.items()}
    return flat


def _text(told: Json, *names: str) -> str | None:
    return next((told[name][:_LONGEST_FACT] for name in names if told.get(name) and isinstance(told[name], str)), None)


def _flag(value: object) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


async def _extension(session: Session, script: str) -> Json:
    """The answer to a script that the provider takes for a command of its own."""
    told: Any = None
    with contextlib.suppress(BackendError, ValueError):
        told = await session.command("w3cExecuteScript", script=script, args=[])
        told = json.loads(told) if isinstance(told, str) else told
    return told if isinstance(told, dict) else {}


async def _listed_as_real(api: Server, device: Device) -> bool | None:
    """BrowserStack marks real devices in its list of browsers, and not in a session's details."""
    with contextlib.suppress(BackendError, TypeError, KeyError):
        listed = await api.once(lambda connection: connection.fetch("/automate/browsers.json"), _LIST_SECONDS)
        marks = [
            _flag(one["real_mobile"])
            for one in listed
            if one["device"] == device.name and one["os_version"].split(".")[0] == str(device.os_version).split(".")[0]
        ]
        return all(marks) if marks else None
    return None


async def device_of(session: Session, asked: Json, browserstack: bool, api: Server | None) -> Device:
    told, wished = _flat(session.granted), _flat(asked)
    if browserstack:
        told |= await _extension(session, 'browserstack_executor: {"action": "getSessionDetails"}')
    device = Device(
        name=_text(told, "testobject_device_name", "device", "deviceModel", "deviceName"),
        os=_text(told, "os", "platformName"),
        os_version=_text(told, "os_version", "platformVersion"),
        browser=_text(told, "browserName"),
        browser_version=_text(told, "browserVersion"),
        physical=None,
    )
    # Servers repeat what they were asked, so a wish for a real device that comes back confirms nothing.
    signs = [
        _flag(told.get(name)) for name in _PHYSICAL_FLAGS if not (_flag(wished.get(name)) and _flag(told.get(name)))
    ]
    if told.get("testobject_device_name") and "testobject_device_name" not in wished:
        signs.append(True)
    if _flag(told.get("useSimulator")) or _VIRTUAL.search(f"{device.name} {told.get('deviceUDID')}"):
        signs.append(False)
    if str(told.get("automationName")).lower() == "xcuitest":
        simulator = _flag((await _extension(session, "mobile: deviceInfo")).get("isSimulator"))
        signs.append(None if simulator is None else not simulator)
    if api and device.name:
        signs.append(await _listed_as_real(api, device))
    known = [sign for sign in signs if sign is not None]
    return replace(device, physical=all(known) if known else None)

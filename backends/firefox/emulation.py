"""The BiDi commands that put a tab under an emulation. The rest is `emulate` in privileged.js."""

from __future__ import annotations

from horizon._json import Json
from horizon.backends.conditions import Emulation


def _commands(wanted: Emulation) -> dict[str, Json]:
    place, screen = wanted.position, wanted.screen
    return {
        "setUserAgentOverride": {"userAgent": wanted.user_agent},
        "setLocaleOverride": {"locale": wanted.locale},
        "setTimezoneOverride": {"timezone": wanted.timezone},
        "setGeolocationOverride": {"coordinates": place and {"latitude": place[0], "longitude": place[1]}},
        "setScreenSettingsOverride": {"screenArea": screen and {"width": screen[0], "height": screen[1]}},
        "setNetworkConditions": {"networkConditions": {"type": "offline"} if wanted.network == "offline" else None},
    }


def changes(old: Emulation, new: Emulation) -> dict[str, Json]:
    return {f"emulation.{name}": given for name, given in _commands(new).items() if given != _commands(old)[name]}

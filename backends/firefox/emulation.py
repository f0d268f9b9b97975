"""The BiDi commands that put a tab under an emulation. The rest is in privileged/emulation.js."""

from __future__ import annotations

from typing import TYPE_CHECKING

from horizon._json import Json
from horizon.backends.conditions import Emulation

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi_methods


def _commands(wanted: Emulation) -> dict[bidi_methods.Command, Json]:
    place, screen = wanted.position, wanted.screen
    return {
        "emulation.setUserAgentOverride": {"userAgent": wanted.user_agent},
        "emulation.setLocaleOverride": {"locale": wanted.locale},
        "emulation.setTimezoneOverride": {"timezone": wanted.timezone},
        "emulation.setGeolocationOverride": {"coordinates": place and {"latitude": place[0], "longitude": place[1]}},
        "emulation.setScreenSettingsOverride": {"screenArea": screen and {"width": screen[0], "height": screen[1]}},
        "emulation.setNetworkConditions": {
            "networkConditions": {"type": "offline"} if wanted.network == "offline" else None
        },
    }


def changes(old: Emulation, new: Emulation) -> dict[bidi_methods.Command, Json]:
    before = _commands(old)
    return {method: params for method, params in _commands(new).items() if params != before[method]}

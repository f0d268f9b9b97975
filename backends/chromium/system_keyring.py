"""Whether this desktop has a keyring in which Chromium could keep a key. No secret is read here."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping
from typing import Literal

State = Literal["absent", "locked", "open"]
_ANSWER_SECONDS = 5


def _secret_service(bus: str) -> State:
    from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    name = "org.freedesktop.secrets"
    service = DBusAddress("/org/freedesktop/secrets", name, "org.freedesktop.Secret.Service")
    # The last two are for an address that names no bus.
    unreachable = contextlib.suppress(OSError, DBusErrorResponse, RuntimeError, ValueError)
    with unreachable, open_dbus_connection(bus) as connection:
        question = new_method_call(service, "ReadAlias", "s", ("default",))
        (path,) = unwrap_msg(connection.send_and_get_reply(question, timeout=_ANSWER_SECONDS))
        if path != "/":
            question = Properties(DBusAddress(path, name, "org.freedesktop.Secret.Collection")).get("Locked")
            ((_, locked),) = unwrap_msg(connection.send_and_get_reply(question, timeout=_ANSWER_SECONDS))
            return "locked" if locked else "open"
    return "absent"


def state(environment: Mapping[str, str]) -> State:
    """For a program with these variables. Only Linux tells that it is locked. Blocks."""
    # The variable by which the keyring is turned off for secrets does so here too.
    if environment.get("PYTHON_KEYRING_BACKEND", "").startswith(("keyring.backends.fail.", "keyring.backends.null.")):
        return "absent"
    if sys.platform in ("darwin", "win32"):
        return "open"
    bus = environment.get("DBUS_SESSION_BUS_ADDRESS")
    return _secret_service(bus) if bus else "absent"

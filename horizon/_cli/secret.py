"""`horizon secret`: values in the system keyring. `config.toml` says which origins each is for."""

from __future__ import annotations

import argparse
import getpass
import sys

import keyring
from keyring.errors import KeyringError, PasswordDeleteError

from horizon._config.file import load_config
from horizon._guard.one_time_codes import one_time_code
from horizon._guard.secrets import KEYRING_SERVICE, LONGEST_VALUE, NO_KEYRING, Secret, checked_name, fits_the_keyring
from horizon._wire.home import Home
from horizon._wire.results import invalid


def _set(name: str, declared: Secret | None, home: Home) -> None:
    keyring.get_password(KEYRING_SERVICE, name)  # With no keyring, say so before anything is typed.
    value = getpass.getpass(f"Value of {name}: ") if sys.stdin.isatty() else sys.stdin.read(LONGEST_VALUE + 3)
    value = value.removesuffix("\n").removesuffix("\r")
    if not 0 < len(value) <= LONGEST_VALUE:
        raise invalid(f"A secret has 1 to {LONGEST_VALUE} characters. Nothing was stored.")
    if not fits_the_keyring(value, sys.platform):
        raise invalid(f"The Windows keyring holds at most 1,280 characters. Nothing was stored. {NO_KEYRING}")
    if declared and declared.totp:
        try:
            one_time_code(value, 0)
        except ValueError as fault:
            raise invalid(f"That gives no one-time code: {fault}. Nothing was stored.") from None
    keyring.set_password(KEYRING_SERVICE, name, value)
    print(f"Stored. An agent writes ${name}.")
    if declared is None:
        print(f'Say where it may be used, in {home.config}:\n\n[secrets."{name}"]\norigins = ["https://shop.example"]')
    elif declared.env:
        print(f"Remove its `env` line from {home.config}, or {declared.env} is used instead.")


def _source(name: str, secret: Secret) -> str:
    if secret.env:
        return f"env {secret.env}"
    try:
        return "keyring" if keyring.get_password(KEYRING_SERVICE, name) else "no value"
    except KeyringError:
        return "no keyring"


def run(options: argparse.Namespace) -> int:
    home = Home.find()
    declared = load_config(home.config).secrets
    if options.operation == "list":
        for name, secret in declared.items():
            print(f"${name}\t{_source(name, secret)}\t{' '.join(secret.origins)}")
        if not declared:
            print(f"{home.config} declares no secrets.", file=sys.stderr)
        return 0
    try:
        name = checked_name((options.name or "").removeprefix("$"))
    except ValueError:
        options.parser.error(f"{options.operation} needs a name of the form namespace.key, such as shop.password")
    try:
        if options.operation == "set":
            _set(name, declared.get(name), home)
        else:
            keyring.delete_password(KEYRING_SERVICE, name)
            print(f"Removed {name} from the keyring.")
    except PasswordDeleteError:
        raise invalid(f"The keyring holds no {name}.") from None
    except KeyringError:
        raise invalid(f"There is no system keyring here, or it is locked. {NO_KEYRING}") from None
    return 0

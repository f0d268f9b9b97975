"""`horizon task`: makes keys, signs policies, and runs and verifies contained tasks."""

from __future__ import annotations

import argparse
import asyncio
import shlex

from horizon._cli.json_output import report
from horizon._json import Json
from horizon._task import evidence, policy, signing
from horizon._wire.home import Home, replace_privately
from horizon._wire.results import invalid, refusing_os_errors


def keygen(options: argparse.Namespace) -> int:
    def make() -> Json:
        signing.make_key(options.key)
        return {"key": str(options.key), "public_key": str(signing.public_path(options.key))}

    return report(make)


def sign(options: argparse.Namespace) -> int:
    def write() -> Json:
        content, key = signing.read_file(options.policy, "invalid_policy"), signing.load_private(options.key)
        launchers = sorted(set(map(signing.load_public, options.launcher_keys)))
        if len(launchers) > policy.MOST_LAUNCHERS:
            raise invalid(f"A policy trusts at most {policy.MOST_LAUNCHERS} launchers.")
        launchers = launchers or [signing.public_of(signing.launcher_key(Home.find()))]
        path = policy.signature_path(options.policy)
        with refusing_os_errors(f"{path} cannot be written"):
            replace_privately(path, policy.sign(content, key, launchers).decode())
        return {"signature": str(path), "policy_sha256": signing.digest(content), "launchers": launchers}

    return report(write)


def run(options: argparse.Namespace) -> int:
    from horizon._task import gate  # It imports the browser's library, which the other operations do without.

    def conduct() -> Json:
        signed = policy.load(options.policy, signing.load_public(options.trust))
        try:
            launcher = shlex.split(options.launcher) or gate.OWN_LAUNCHER
        except ValueError as error:
            raise invalid(f"--launcher is no command: {error}.") from None
        return asyncio.run(gate.run(options.url, signed, options.out, Home.find(), launcher))

    return report(conduct)


def verify(options: argparse.Namespace) -> int:
    return report(lambda: evidence.verify(options.folder, signing.load_public(options.trust)))

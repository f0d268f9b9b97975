"""Changes a workspace's policy in `config.toml` for the person, leaving the rest of the file as they wrote it."""

from __future__ import annotations

import asyncio
import threading
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.items import InlineTable

from horizon._arguments import explain
from horizon._browsing.obstacles import ALLOWABLE, Block
from horizon._config.file import Config, load_config, workspace_name
from horizon._core.app import App
from horizon._guard.policy import Policy
from horizon._history.record import StepRecord
from horizon._json import Json
from horizon._wire.home import replace_privately
from horizon._wire.results import invalid, refusing_os_errors

_ONE_AT_A_TIME = threading.Lock()


def _edited(text: str, name: str, changes: Json) -> str:
    document: Any = tomlkit.parse(text)
    spelled = next((key for key in reversed(list(document.get("workspaces", {}))) if workspace_name(key) == name), name)
    path, table = ["workspaces", spelled, "policy"], document
    while path and path[0] in table:
        table = table[path.pop(0)]
    # A policy of its own replaces the general one whole, so it starts as a copy of that.
    policy = dict(tomllib.loads(text).get("policy", {})) if path else table
    for key, value in changes.items():
        if value is not None:
            policy[key] = value
        elif key in policy:
            del policy[key]
    if path and not isinstance(table, InlineTable):
        # Put after dotted keys, as tomlkit would, a new table takes in the lines that follow them.
        return f"{text}\n{tomlkit.dumps({'workspaces': {spelled: {'policy': policy}}})}".lstrip("\n")
    if path:
        for key in reversed(path[1:]):
            policy = {key: policy}
        table[path[0]] = policy
    return tomlkit.dumps(document)


def _write(file: Path, name: str, changes: Json) -> None:
    with _ONE_AT_A_TIME, refusing_os_errors(f"{file} cannot be written"):
        try:
            load_config(file)
            text = _edited(file.read_text(encoding="utf-8-sig") if file.exists() else "", name, changes)
            Config.model_validate(tomllib.loads(text))
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_privately(file.resolve(), text)  # It may be a link into a folder of dotfiles.
        except ValidationError as error:
            raise invalid(explain(error, Config).removeprefix(f"workspaces.{name}.policy.")) from None


async def edit_policy(app: App, workspace_key: str, changes: Json) -> None:
    """None removes a key. Raises Refusal, and then the file is untouched."""
    await asyncio.to_thread(_write, app.home.config, workspace_key.partition(":")[2], changes)
    app.history.finish(StepRecord(workspace_key, None, "person", "person", "policy", {"keys": sorted(changes)}))
    await app.reload_config()


def allowing(policy: Policy, block: Block) -> Json:
    """The change that lifts one block."""
    if ALLOWABLE[block.code] == "host":
        return {"allowed_hosts": [*(policy.allowed_hosts or ()), block.host]}
    return {"allowed_ports": [*(policy.allowed_ports or ()), block.port]}

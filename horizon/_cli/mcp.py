"""`horizon mcp`: starts the app if need be, and serves MCP."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import importlib.util
import sys

from horizon._wire import launch
from horizon._wire.connection import NotRunning
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.client import AsyncClient


def _defer(package: str) -> None:
    """Lets a package's modules be imported without its `__init__`, which runs once one of its names is used."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.loader
    module, loader = importlib.util.module_from_spec(spec), spec.loader

    def load(name: str) -> object:
        del module.__dict__["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    module.__dict__["__getattr__"] = load
    parent, _, own_name = package.rpartition(".")
    if sys.modules.setdefault(package, module) is module and parent:
        setattr(sys.modules[parent], own_name, module)


def _load_only_what_is_used() -> None:
    """Starts faster: the MCP SDK would import its client and framework, and build hundreds of unused models."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    _defer("mcp")
    _defer("mcp.server")


async def _run(options: argparse.Namespace) -> None:
    home, started = Home.find(), None
    with contextlib.suppress(Refusal):
        try:
            await launch.control(home, "horizon.status")
        except NotRunning:
            started = launch.start(home, launch.has_display())
    # The app and its browser start while the SDK is imported.
    _load_only_what_is_used()
    from horizon._cli.mcp_bridge import McpBridge

    async def start() -> None:
        with contextlib.suppress(Refusal):  # The first call meets it again, and reports it.
            await launch.ensure_running(home, launch=started)

    bridge = McpBridge(options, asyncio.create_task(start()))
    if options.http is None:
        await bridge.serve_stdio()
    else:
        from horizon._cli.mcp_http import serve

        await serve(bridge, options.http)


def run(options: argparse.Namespace) -> int:
    try:
        AsyncClient(options.workspace, agent=options.agent or "agent", project=options.project)
    except ValueError as error:
        options.parser.error(str(error))
    asyncio.run(_run(options))
    return 0

"""`horizon call`: makes one tool call, and prints its result."""

from __future__ import annotations

import argparse
import asyncio
import contextlib

from horizon._cli.terminal import printable
from horizon._json import Json, parse_json
from horizon._wire.results import compact, render
from horizon.client import AsyncClient, HorizonError


def _arguments(words: list[str]) -> Json:
    """Values stay text: the tool knows which of its arguments are numbers, booleans or lists."""
    arguments: Json = {}
    for word in words:
        key, equals, value = word.partition("=")
        if word.lstrip().startswith("{"):
            try:
                arguments |= parse_json(word)
            except ValueError as error:
                raise ValueError(f"the arguments are not valid JSON ({error}); key=value needs no quoting") from None
        elif equals and key:
            arguments[key] = value
        else:
            raise ValueError(f"{word!r} is neither a JSON object nor key=value")
    return arguments


def _has_failed(tool: str, arguments: Json, result: Json) -> bool:
    if tool == "browser_table" and result.get("complete") is False:
        return not (result["reason"] == "max_rows" and "max_rows" in arguments)
    return "error" in result or (tool, result.get("state")) in (
        ("browser_flow", "diverged"),
        ("browser_script", "stopped"),
    )


async def _call(client: AsyncClient, tool: str, arguments: Json) -> tuple[Json, int]:
    async with client:
        result = await client.call(tool, arguments)
        if result.get("error", {}).get("code") == "invalid_input":
            with contextlib.suppress(HorizonError):
                if tool not in [known["name"] for known in await client.tools()]:
                    return result, 2
        return result, int(_has_failed(tool, arguments, result))


def run(options: argparse.Namespace) -> int:
    try:
        arguments = _arguments(options.arguments)
        client = AsyncClient(options.workspace, agent=options.agent or "cli", project=options.project, shared=True)
    except ValueError as error:
        options.parser.error(str(error))
    result, code = asyncio.run(_call(client, options.tool, arguments))
    print(printable(compact(result) if options.json else render(result)))
    return code

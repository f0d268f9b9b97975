"""Reads the command line."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from typing import NoReturn

import horizon
from horizon._wire.results import Refusal

CLIENTS = ("claude", "codex", "cursor", "vscode")


def _add_files(files: argparse.ArgumentParser) -> None:
    operations = files.add_subparsers(metavar="list|prune", required=True)
    listing = operations.add_parser("list", help="list them, by panel")
    listing.add_argument("--json", action="store_true")
    prune = operations.add_parser("prune", help="remove those of closed panels that are over 30 days old")
    age = prune.add_mutually_exclusive_group()
    age.add_argument("--older-than", metavar="DAYS", type=float)
    age.add_argument("--all", action="store_true", help="whatever their age")
    prune.add_argument("--dry-run", action="store_true", help="only say what would go")
    for parser, handler in ((listing, "files.list_files"), (prune, "files.prune")):
        parser.add_argument("--panel", metavar="PANEL_ID", help="only this panel's, of any age")
        parser.set_defaults(handler=handler, parser=parser)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="horizon",
        usage="horizon [URL]\n       horizon COMMAND ...",
        description="AI agents use real browsers while a person watches. With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"horizon {horizon.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="horizon")

    def command(name: str, handler: str, words: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=words, description=words)
        added.set_defaults(handler=handler, parser=added)
        return added

    command("open", "lifecycle.open_window", "open the window; the same as no command").add_argument("url", nargs="?")
    command("serve", "lifecycle.serve", "run the app with no window")
    command("stop", "lifecycle.stop", "end the app and its browsers")
    command("demo", "demo.run", "watch a scripted agent work a bundled shop").add_argument(
        "--exit", action="store_true", help="skip the waits for a person; end with 0 only if every step held"
    )
    mcp = command("mcp", "mcp.run", "serve MCP over stdio, starting the app if none runs")
    call = command("call", "call.run", "make one tool call, starting the app if none runs")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", nargs="*", default=[], metavar="JSON | key=value")
    call.add_argument("--json", action="store_true", help="print the result object as it is")
    for agent in (mcp, call):
        agent.add_argument("--workspace", metavar="NAME", help="default: $HORIZON_WORKSPACE, else the project's own")
        agent.add_argument("--project", metavar="DIR", help="default: the git root, else the current folder")
        agent.add_argument("--agent", metavar="NAME", help="the name that the window and the audit show")
    command("connect", "connect.run", "print the MCP set-up for a client").add_argument("client", choices=CLIENTS)
    command("doctor", "doctor.run", "say what is installed, what is missing, and how to mend it")
    secret = command("secret", "secret.run", "manage secrets in the system keyring")
    secret.add_argument("operation", choices=("set", "list", "remove"))
    secret.add_argument("name", nargs="?", metavar="NAMESPACE.KEY")
    export = command("export", "export.run", "write a session report, for an open or a closed panel")
    export.add_argument("panel_id", metavar="PANEL_ID")
    export.add_argument("--out", metavar="DIR", required=True, help="the report's folder; made if it is missing")
    _add_files(command("files", "", "list or remove saved logs, videos, screenshots and downloads"))
    return parser, list(commands.choices)


def _run(words: list[str]) -> int:
    parser, commands = _parser()
    # An address has a dot or a colon; any other unknown word is a mistyped command.
    if not words or (words[0] not in commands and (words[0] == "localhost" or {".", ":"} & set(words[0]))):
        words = ["open", *words]
    options, extra = parser.parse_known_args(words)
    if options.command is None or (extra and (options.command != "call" or any(word[:1] == "-" for word in extra))):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if extra:
        options.arguments += extra  # Those that came after a flag.
    module, _, function = options.handler.partition(".")
    try:
        return int(getattr(importlib.import_module(f"horizon._cli.{module}"), function)(options))
    except Refusal as refusal:
        print(f"horizon: {refusal}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(141)  # As if by SIGPIPE, and with no second flush at exit.
    sys.exit(code)

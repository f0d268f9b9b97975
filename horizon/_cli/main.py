"""Parses the command line, and runs the command's handler."""

from __future__ import annotations

import argparse
import functools
import gc
import importlib
import io
import os
import sys
from pathlib import Path
from typing import NoReturn

import horizon
from horizon._cli.terminal import printable
from horizon._wire.results import Refusal

CLIENTS = ("claude", "codex", "cursor", "gemini", "vscode")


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


def _add_capture(capture: argparse.ArgumentParser) -> None:
    add = capture.add_argument
    add("url", metavar="URL", help="at one of the origins under [capture] in config.toml")
    add("--out", metavar="DIR", required=True, help="the pictures' folder; made if it is missing")
    add("--width", metavar="N", dest="widths", action="append", required=True, help="in CSS pixels; may be repeated")
    add("--height", metavar="N", help="of the viewport; default: 800")
    add("--max-height", metavar="N", help="where a long page is clipped; default: 16384")
    add("--timeout", metavar="SECONDS", dest="timeout_seconds", help="for all widths together; default: 60")
    add("--no-measure", dest="measure", action="store_false", help="skip the facts")
    add("--require-images", action="store_true", help="refuse if an image fails to load or decode")
    font = "refuse unless this face loaded and drew its text; may be repeated"
    add("--require-font", metavar="FAMILY:WEIGHT:STYLE", dest="require_fonts", action="append", help=font)


def _add_sign_in(sign_in: argparse.ArgumentParser) -> None:
    add = sign_in.add_argument
    add("url", metavar="URL", nargs="?", help="where to sign in, in an ordinary window")
    browsers = "chrome, chromium, edge, brave, firefox, or a browser's data folder"
    add("--from", metavar="BROWSER", dest="source", help=f"copy a sign-in from your own browser: {browsers}")
    site = "a site to copy, with its subdomains; may be repeated"
    add("--site", metavar="HOST", dest="sites", action="append", default=[], help=site)
    add("--profile", metavar="NAME", required=True)
    add("--backend", choices=("chromium", "firefox"), help="the profile's engine")
    unattended = "make a new profile without the system keyring, for unattended jobs"
    add("--no-keyring", dest="keyring", action="store_const", const=False, help=unattended)


def _path(given: str) -> Path:
    """An absolute path, with its links not resolved."""
    return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 - Path.expanduser raises for an unknown user.


def _port(given: str) -> int:
    if not (given.isdecimal() and int(given) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number up to 65535")
    return int(given)


def _add_flow(flow: argparse.ArgumentParser) -> None:
    operations = flow.add_subparsers(metavar="run|export", required=True)
    run = operations.add_parser("run", help="replay flows, each in a clean panel")
    add = run.add_argument
    add("files", metavar="FILE", nargs="+", type=_path)
    add("--set", metavar="NAME=VALUE", action="append", default=[], help="a parameter; may be repeated")
    add("--base-url", metavar="URL", help="in the place of the flow's own")
    where = run.add_mutually_exclusive_group()
    where.add_argument("--backend", choices=("chromium", "firefox", "safari"))
    where.add_argument("--target", metavar="NAME", help="a configured remote browser")
    add("--workspace", metavar="NAME")
    add(
        "--project",
        metavar="DIR",
        help="where the paths of files start; default: the git root, else the current folder",
    )
    add("--profile", metavar="NAME", help="run signed in, in this profile")
    add("--rows", metavar="FILE.csv", type=_path, help="one run for each row; the columns are parameters")
    add("--out", metavar="FILE.csv", type=_path, help="for each row's result; default: a new file beside the rows")
    add("--resume", action="store_true", help="run only the rows that have no result in --out")
    add(
        "--jobs",
        metavar="N",
        type=lambda given: max(1, int(given)),
        help="how many run side by side; default: 4 files, or 1 with --rows or --profile",
    )
    add("--json", action="store_true", help="print one object for each run")
    add("--update", action="store_true", help="write healed names back")
    add("--junit", metavar="FILE", type=_path)
    add("--report", metavar="DIR", type=_path, help="for the session reports of those that fail")
    export = operations.add_parser("export", help="print a flow as a Playwright test")
    export.add_argument("file", metavar="FILE", type=_path)
    export.add_argument("--to", choices=("pytest", "playwright-ts"), required=True)
    for parser, handler in ((run, "flow.run"), (export, "flow.export")):
        parser.set_defaults(handler=handler, parser=parser)


def _add_command(
    group: argparse._SubParsersAction[argparse.ArgumentParser], name: str, handler: str, words: str
) -> argparse.ArgumentParser:
    """`handler` names a module of this package and a function in it."""
    added = group.add_parser(name, help=words, description=words)
    added.set_defaults(handler=handler, parser=added)
    return added


def _add_task(task: argparse.ArgumentParser) -> None:
    operations = task.add_subparsers(metavar="keygen|sign|run|verify", required=True)
    operation = functools.partial(_add_command, operations)
    operation("keygen", "task.keygen", "make KEY and KEY.pub").add_argument("key", metavar="KEY", type=_path)
    sign = operation("sign", "task.sign", "sign a policy and the launchers that it trusts, into POLICY.sig")
    sign.add_argument("policy", metavar="POLICY", type=_path)
    sign.add_argument("--key", metavar="KEY", type=_path, required=True)
    sign.add_argument(
        "--launcher-key",
        metavar="KEY.pub",
        dest="launcher_keys",
        type=_path,
        action="append",
        default=[],
        help="may be repeated; default: this home's launcher",
    )
    run = operation("run", "task.run", "read one page in a sandbox, and leave its text and the evidence")
    run.add_argument("url", metavar="URL")
    run.add_argument("--policy", metavar="POLICY", type=_path, required=True)
    run.add_argument("--out", metavar="DIR", type=_path, required=True, help="a new or empty folder")
    run.add_argument("--launcher", metavar="COMMAND", default="", help="default: Horizon's own, with bubblewrap")
    verify = operation("verify", "task.verify", "check a task's evidence")
    verify.add_argument("folder", metavar="DIR", type=_path)
    for parser in (run, verify):
        parser.add_argument("--trust", metavar="KEY.pub", type=_path, required=True, help="of the policy's signer")


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="horizon",
        usage="horizon [URL]\n       horizon COMMAND ...",
        description="AI agents use real browsers while a person watches. With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"horizon {horizon.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="horizon")
    command = functools.partial(_add_command, commands)
    command("open", "lifecycle.open_window", "open the window; the same as no command").add_argument("url", nargs="?")
    command("serve", "lifecycle.serve", "run the app with no window")
    command("stop", "lifecycle.stop", "end the app and its browsers")
    command("demo", "demo.run", "watch a scripted agent work a bundled shop").add_argument(
        "--exit", action="store_true", help="skip the waits for a person; end with 0 only if every step held"
    )
    mcp = command("mcp", "mcp.run", "serve MCP over stdio or HTTP, starting the app if none runs")
    call = command("call", "call.run", "make one tool call, starting the app if none runs")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", nargs="*", default=[], metavar="JSON | key=value")
    call.add_argument("--json", action="store_true", help="print the result object as it is")
    mcp.add_argument("--http", metavar="PORT", type=_port, help="serve Streamable HTTP on loopback; 0 takes any port")
    sign_in = command("sign-in", "sign_in.run", "sign a profile in, from your own browser or in an ordinary window")
    _add_sign_in(sign_in)
    script = command("run", "run.run", "run a saved script, in a panel of its own")
    script.add_argument("script", metavar="SCRIPT.py", type=_path)
    script.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help="a parameter; may be repeated")
    script.add_argument("--profile", metavar="NAME")
    script.add_argument("--backend", choices=("chromium", "firefox", "safari"))
    for agent in (mcp, call, sign_in, script):
        agent.add_argument("--workspace", metavar="NAME", help="default: $HORIZON_WORKSPACE, else the project's own")
        agent.add_argument("--project", metavar="DIR", help="default: the git root, else the current folder")
    for agent in (mcp, call):
        agent.add_argument("--agent", metavar="NAME", help="the name that the window and the audit show")
    connect = command("connect", "connect.run", "print the MCP set-up for a client")
    connect.add_argument("client", choices=CLIENTS)
    connect.add_argument("--workspace", metavar="NAME", help="default: each project has its own")
    skill = "install the agent's skill for that client; by default a terminal asks"
    connect.add_argument("--skill", action=argparse.BooleanOptionalAction, help=skill)
    command("doctor", "doctor.run", "say what is installed, what is missing, and how to mend it")
    secret = command("secret", "secret.run", "manage secrets in the system keyring")
    secret.add_argument("operation", choices=("set", "list", "remove"))
    secret.add_argument("name", nargs="?", metavar="NAMESPACE.KEY")
    export = command("export", "export.run", "write a session report, for an open or a closed panel")
    export.add_argument("panel_id", metavar="PANEL_ID")
    export.add_argument("--out", metavar="DIR", required=True, help="the report's folder; made if it is missing")
    _add_files(command("files", "", "list or remove saved logs, videos, screenshots and downloads"))
    _add_flow(command("flow", "", "replay saved flows, or export one as a Playwright test"))
    _add_capture(command("capture", "capture.run", "take full-page pictures of your own page at several widths"))
    _add_task(command("task", "", "read an untrusted page in a sandbox, with signed evidence"))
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
        print(printable(f"horizon: {refusal}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def main() -> NoReturn:
    gc.set_threshold(50_000)  # At the default, imports and large snapshots spend much of their time collecting.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(141)  # As if by SIGPIPE, and with no second flush at exit.
    gc.freeze()  # Otherwise Python spends a tenth of a second on collecting its modules as it ends.
    sys.exit(code)

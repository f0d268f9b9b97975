"""What runs for a `RunningApp`'s home, whoever started it."""

import contextlib
import json

import psutil


def endpoint(app):
    return json.loads((app.home / "endpoint.json").read_bytes())


def processes(app):
    return [
        process
        for process in psutil.process_iter(["environ", "cmdline"])
        if (process.info["environ"] or {}).get("HORIZON_HOME") == str(app.home)
    ]


def descendants(pid, *words):
    """Those that have one of these words in their command."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [process] * any(word in " ".join(process.cmdline()) for word in words)
    return found


def kill(victims):
    """One may end by itself when another is killed."""
    assert victims
    for process in victims:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()

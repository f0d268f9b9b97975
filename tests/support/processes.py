"""What runs for a `RunningApp`'s home, whoever started it."""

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

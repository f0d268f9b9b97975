"""A launcher with no sandbox, written from docs/contained-tasks.md alone, that can be told to get things wrong.

Its arguments are a private key, a file in which it notes each step that it is allowed, and the faults as JSON: for each
message, the dotted names to change. `after` changes a receipt once it is signed; `"silent"` ends the launcher there.
"""

import hashlib
import json
import secrets
import sys
import time
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_private_key

FACTS = {
    "sandbox": {
        "runtime_class": "gvisor",
        "identity": {"container": "c1"},
        "read_only_root": True,
        "host_profile": False,
        "host_credentials": False,
        "lasting_downloads": False,
        "egress_enforced_outside": True,
    },
    "context": {"fresh": True, "service_workers": False, "downloads": False, "clipboard": False, "permissions": []},
    "teardown": {
        "processes_left": 0,
        "storage_removed": True,
        "egress_closed": True,
        "runtime_millis": 900,
        "blocked_connections": [{"host": "ads.example", "port": 443, "code": "origin_not_listed", "count": 2}],
        "blocked_connections_total": 2,
        "blocked_requests": [],
        "blocked_requests_total": 0,
    },
}


def changed(value, changes):
    for dotted, new in changes.items():
        *way, last = dotted.split(".")
        table = value
        for name in way:
            table = table[name]
        table[last] = int(time.time()) + new if last.endswith("_at") else new
    return value


def main(key_file, steps_file, faults_json):
    key, faults = load_pem_private_key(Path(key_file).read_bytes(), None), json.loads(faults_json)
    request = json.loads(input())["request"]

    def issue(kind, **facts):
        fault = faults.get(kind, {})
        if fault == "silent":
            sys.exit()
        if fault == "stuck":
            sys.exit(sys.stdin.read())
        after, now = fault.pop("after", {}), int(time.time())
        receipt = {"version": 1, "kind": kind, "id": secrets.token_hex(8), "task": dict(request["task"])}
        receipt |= {"sandbox_id": "s1", "issued_at": now, "expires_at": now + 60, "facts": FACTS[kind] | facts}
        text = json.dumps(changed(receipt, fault), sort_keys=True, separators=(",", ":"))
        signature = key.sign(f"horizon-task-receipt\n{text}".encode()).hex()
        public = key.public_key().public_bytes_raw().hex()
        print(
            json.dumps({kind: {"receipt": changed(receipt, after), "key": public, "signature": signature}}), flush=True
        )

    def wait_for(step):
        if not sys.stdin.readline():
            sys.exit()
        with Path(steps_file).open("a") as steps:
            print(step, file=steps)

    issue("sandbox", time_limit_seconds=request["max_runtime_seconds"], egress_origins=request["allowed_origins"])
    wait_for("browser")
    issue("context")
    wait_for("page")
    observation = {"version": 1, "untrusted": True, "status": 200, "settled": True, "truncated": False}
    observation["page"] = {"url": request["task"]["url"], "text": "Tea, 4 €"}
    print(json.dumps({"observation": changed(observation, faults.get("observation", {}))}), flush=True)
    kept = json.dumps(observation, sort_keys=True, indent=2) + "\n"
    issue("teardown", observation_sha256=hashlib.sha256(kept.encode()).hexdigest())


if __name__ == "__main__":
    main(*sys.argv[1:])

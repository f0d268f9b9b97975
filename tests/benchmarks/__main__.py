"""Runs every benchmark in turn. `python -m tests.benchmarks.NAME` runs one."""

import subprocess
import sys

NAMES = (
    "jobs",
    "peers",
    "speed",
    "probe",
    "call",
    "live_view",
    "window",
    "capture",
    "traffic",
    "tables",
    "long_job",
    "load",
)

for name in NAMES:
    print(f"== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)

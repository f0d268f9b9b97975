"""A warm `horizon call`, against starting Python and importing websockets."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.app import RunningApp

ROUNDS = 30


def main():
    commands = {
        "python -c 'import websockets'": [sys.executable, "-c", "import websockets"],
        "horizon call browser_list": [Path(sys.executable).with_name("horizon"), "call", "browser_list"],
    }
    millis = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder, RunningApp(Path(folder)) as app:
        app.start().run("call", "browser_create")
        for _ in range(ROUNDS):
            for name, command in commands.items():
                began = time.perf_counter()
                subprocess.run(command, env=app.environment, cwd=app.project, capture_output=True, check=True)
                millis[name].append((time.perf_counter() - began) * 1000)
    medians = [statistics.median(times) for times in millis.values()]
    for name, median in zip(millis, medians, strict=True):
        print(f"{name}: {median:.0f} ms")
    print(f"ratio: {medians[1] / medians[0]:.2f}")


if __name__ == "__main__":
    main()

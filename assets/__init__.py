"""Page scripts, icons, the demo site and the agent skill. Internal."""

from pathlib import Path

ROOT = Path(__file__).parent


def text(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")

"""For a check that mostly waits, but needs more than `mostly_waits` gives: a fixture of its own, or a calmer app."""

from concurrent.futures import ThreadPoolExecutor

from horizon.backends.engines import ENGINES


def on_all_engines_at_once(check):
    """Calls `check` with each engine's name. Returns a finished future by name, whose `result` raises any failure."""
    with ThreadPoolExecutor(len(ENGINES)) as threads:
        return {backend: threads.submit(check, backend) for backend in ENGINES}

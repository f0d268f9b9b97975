"""Engines for tests. A bare one has no app around it, and its contexts reach loopback alone."""

import contextlib

import pytest

from horizon._guard.egress import EgressProxy
from horizon._page.bundle import page_scripts
from horizon.backends.engines import ENGINES

on_one_engine = pytest.mark.parametrize("backend", ["chromium"], indirect=True)
"""For a slow test of what lies wholly above the backends."""


class BareEngine:
    """It is also the rules of its proxy."""

    def __init__(self, engine):
        self.engine = engine
        self.refused = []
        """The other hosts that a context asked for."""
        self.listener = None

    async def open_context(self, profile=None):
        return await self.engine.open_context(None, profile, self.listener.port)

    def refusal(self, endpoint):
        if endpoint.host in ("127.0.0.1", "localhost"):
            return None
        self.refused.append(endpoint.host)
        return "policy_blocked"

    def usable(self, endpoint, answers):
        return answers

    def needs_tls(self, endpoint):
        return False

    def upstream(self, endpoint, addresses):
        return None


@contextlib.asynccontextmanager
async def bare_engine(name, pixel_ratio=1.0, scripts=None):
    bare, egress = BareEngine(ENGINES[name](scripts or page_scripts())), EgressProxy()
    bare.engine.pixel_ratio = pixel_ratio
    bare.listener = await egress.open(bare, lambda stopped: None)
    try:
        yield bare
    finally:
        await bare.engine.close()
        await egress.shut(bare.listener)
        await egress.close()

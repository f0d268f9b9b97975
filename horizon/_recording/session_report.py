"""Gathers a session report, for a panel that is open or long gone."""

from __future__ import annotations

import asyncio
from pathlib import Path

from horizon._config.file import Config
from horizon._history.audit import MOST_EVENTS, Audit
from horizon._history.causes import cause_of
from horizon._history.verdicts import verdict_of
from horizon._recording.recording import writing
from horizon.capture.files import reserve
from horizon.capture.masking import Masker
from horizon.capture.report import Judge, Session, write_report


async def report_from_files(
    audit: Audit,
    workspace_key: str,
    panel_id: str,
    source: Path,
    masker: Masker,
    folder: Path | None = None,
    *,
    is_open: bool,
) -> Path:
    """The report's page. With no `folder`, the report joins the panel's other files."""
    events = await audit.events(workspace_key, panel_id, 0, MOST_EVENTS)
    is_closed = await audit.fate_of(workspace_key, panel_id) == "closed"
    session = Session(panel_id, "closed" if is_closed else "open" if is_open else "interrupted", source, events)
    with writing():
        folder = folder or await asyncio.to_thread(reserve, source / "reports", "report", is_folder=True)
        return await asyncio.to_thread(write_report, session, masker, folder, Judge(verdict_of, cause_of))


def masker_for(config: Config) -> Masker:
    """The masker for a closed panel, which no longer has its own."""
    return Masker(config.browser.network.mask_credentials)

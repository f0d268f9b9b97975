"""`horizon export`. It reads the panel's files, so it needs no app."""

from __future__ import annotations

import argparse
import asyncio
from pathlib import Path

from horizon._cli.lifecycle import app_status
from horizon._config.file import load_config
from horizon._history.audit import Audit, AuditError
from horizon._recording.session_report import masker_for, report_from_files
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid
from horizon.capture.report import PAGE


async def export_report(panel_id: str, folder: Path) -> Path:
    home = Home.find()
    unknown = Refusal("panel_not_found", f"{home.state} has had no panel {panel_id}. See `horizon files list`.")
    masker, database = masker_for(load_config(home.config)), home.audit
    if not database.exists():
        raise unknown
    audit = Audit(database)
    await audit.open()
    try:
        workspace_key = await audit.workspace_of(panel_id)
        if workspace_key is None:
            raise unknown
        is_open = panel_id in (await asyncio.to_thread(app_status, home) or {}).get("panel_ids", ())
        source = home.state / "files" / panel_id
        return await report_from_files(audit, workspace_key, panel_id, source, masker, folder, is_open=is_open)
    finally:
        await audit.close()


def run(options: argparse.Namespace) -> int:
    folder = Path(options.out).expanduser().resolve()
    if folder.is_file():
        raise invalid(f"{folder} is a file. Give --out a folder.")
    if (folder / PAGE).exists():
        raise invalid(f"{folder} already holds {PAGE}. Give --out a new folder.")
    try:
        print(asyncio.run(export_report(options.panel_id, folder)))
    except AuditError as error:
        raise invalid(str(error)) from None
    return 0

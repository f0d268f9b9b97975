"""What results say of a panel."""

from __future__ import annotations

import dataclasses

from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._json import Json


def remote_facts(panel: Panel) -> Json:
    remote = panel.opened.remote
    return {"remote_target": remote.target, "remote_device": dataclasses.asdict(remote.device)} if remote else {}


def status(panel: Panel) -> Json:
    control = panel.control
    return {
        "panel_id": panel.id,
        "label": panel.label,
        "backend": panel.opened.backend,
        "visible": panel.visible,
        "owner": control.owner.name if control.owner else None,
        "user_active": control.user_active,
        "handoff_pending": control.handoff is not None,
        "capabilities": dataclasses.asdict(panel.capabilities),
        **panel.recording.status(),
        **remote_facts(panel),
        **({"profile": panel.opened.profile} if panel.opened.profile else {}),
        **({"emulation": panel.emulating.in_force} if panel.emulating.in_force else {}),
        **({"mocks": len(panel.mocks.all)} if panel.mocks.all else {}),
        **({"approval_pending": True} if panel.approvals.pending else {}),
        **({"in_doubt": True} if control.in_doubt else {}),
        **({"crashed": True} if panel.page.crashed else {}),
    }


def notes_waiting(panel: Panel, agent: Agent) -> Json:
    return {"notes_waiting": count} if (count := len(panel.notes.unread_by(agent))) else {}


def tabs(panel: Panel) -> list[Json]:
    return [
        {
            "tab_id": page.id,
            **page.address(),
            "current": page is panel.page,
            **({"opener": page.opener.id} if page.opener else {}),
        }
        for page in panel.tabs.all
    ]


def page_facts(panel: Panel) -> Json:
    return {**panel.page.address(), "tabs": tabs(panel), **panel.page.dialog_facts()}

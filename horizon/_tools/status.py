"""Describes a panel and its tabs, for the results of several tools."""

from __future__ import annotations

import dataclasses

from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._json import Json, if_set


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
        **if_set(
            profile=panel.opened.profile,
            emulation=panel.emulating.in_force,
            mocks=len(panel.mocks.all),
            approval_pending=bool(panel.approvals.pending),
            in_doubt=control.in_doubt,
            crashed=panel.page.crashed,
        ),
    }


def notes_waiting(panel: Panel, agent: Agent) -> Json:
    return if_set(notes_waiting=len(panel.notes.unread_by(agent)))


def tabs(panel: Panel) -> list[Json]:
    return [
        {
            "tab_id": page.id,
            **page.address(),
            "current": page is panel.page,
            **if_set(opener=page.opener and page.opener.id),
        }
        for page in panel.tabs.all
    ]


def page_facts(panel: Panel) -> Json:
    return {**panel.page.address(), "tabs": tabs(panel), **panel.page.dialog_facts()}

"""Which panel may be closed to make room for another."""

from __future__ import annotations

from collections.abc import Iterable

from horizon._core.panel import Panel


def _is_clean(panel: Panel) -> bool:
    """With a folder, it has a profile or the person's sign-in."""
    return not (panel.opened.shared.folder or panel.is_lent or panel.opened.remote)


def _is_in_use(panel: Panel) -> bool:
    has_agent = panel.control.owner or panel.use.is_recent or panel.run or panel.in_order.locked()
    return bool(has_agent or panel.use.by_person or panel.live_view.is_watched)


def _waits_for_someone(panel: Panel) -> bool:
    control = panel.control
    return bool(control.handoff or control.user_active or control.in_doubt or panel.approvals.pending)


def _has_unfinished_work(panel: Panel) -> bool:
    network, is_loading = panel.recording.network, any(one.state == "in_progress" for one in panel.downloads.entries)
    return bool((network and network.active) or is_loading)


def longest_abandoned(panels: Iterable[Panel]) -> Panel | None:
    kept = _is_in_use, _waits_for_someone, _has_unfinished_work
    abandoned = (one for one in panels if _is_clean(one) and not any(reason(one) for reason in kept))
    return min(abandoned, key=lambda one: one.use.last, default=None)

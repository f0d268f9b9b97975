"""The window's one seam: the state that it shows (`state`), and the person's commands (`Person`, `PanelCommands`).

The window imports nothing else of the core. The rest of what it gets here is plain values and pure functions.
"""

from horizon._browsing.downloads import DownloadEntry
from horizon._browsing.obstacles import ALLOWABLE, Block
from horizon._browsing.profiles import Profile
from horizon._core.approvals import Approval
from horizon._core.control import Handoff
from horizon._core.notes import Note
from horizon._core.sign_in_copy import CopyReport
from horizon._core.signing_in import WantedProfile
from horizon._flows.review import Review, ReviewedStep
from horizon._flows.step_words import Parameter
from horizon._guard.policy import Policy
from horizon._guard.urls import BLANK, checked_url
from horizon._history.captions import VERBS
from horizon._history.causes import cause_of, proof_of
from horizon._history.changes import changes_in
from horizon._history.entry import ActivityEntry
from horizon._history.record import Aim
from horizon._history.verdicts import Verdict
from horizon._json import Json
from horizon._page.shown_parts import Pointable
from horizon._person.commenting import PickedSubject
from horizon._person.flow_draft import FlowDraft
from horizon._person.flow_runs import parameters_of
from horizon._person.flow_teaching import PointedAt
from horizon._person.gestures import Copied, Copy, FocusedField, Gesture, Hover, Menu, News, Paste, Pick, Picker
from horizon._person.history import PersonHistory
from horizon._person.history_rows import Day, Found, HistoryRow, found_by_day
from horizon._person.panel_commands import PanelCommands
from horizon._person.permissions import PermissionRequest
from horizon._person.person import Person, run_with_window
from horizon._person.policy_editing import allowing
from horizon._person.saved_layout import SavedLayout, SavedPanel, SavedWorkspace
from horizon._person.state import ActivityState, AppState, PageState, PanelState, WorkspaceState
from horizon._recording.past_sessions import PastSession
from horizon._recording.saved_files import DEFAULT_DAYS, size_in_words
from horizon._step_model.actions import INPUT_ACTIONS
from horizon._wire.launch import TRY_DISPLAY
from horizon._wire.mcp_set_up import set_up
from horizon._wire.protocol import LONGEST_NAME, workspace_key
from horizon._wire.results import Refusal, invalid, well_formed
from horizon.backends.origins import is_local_site
from horizon.backends.own_browser.data_folders import OwnBrowser

__all__ = [
    "ALLOWABLE",
    "BLANK",
    "DEFAULT_DAYS",
    "INPUT_ACTIONS",
    "LONGEST_NAME",
    "TRY_DISPLAY",
    "VERBS",
    "ActivityEntry",
    "ActivityState",
    "Aim",
    "AppState",
    "Approval",
    "Block",
    "Copied",
    "Copy",
    "CopyReport",
    "Day",
    "DownloadEntry",
    "FlowDraft",
    "FocusedField",
    "Found",
    "Gesture",
    "Handoff",
    "HistoryRow",
    "Hover",
    "Json",
    "Menu",
    "News",
    "Note",
    "OwnBrowser",
    "PageState",
    "PanelCommands",
    "PanelState",
    "Parameter",
    "PastSession",
    "Paste",
    "PermissionRequest",
    "Person",
    "PersonHistory",
    "Pick",
    "PickedSubject",
    "Picker",
    "Pointable",
    "PointedAt",
    "Policy",
    "Profile",
    "Refusal",
    "Review",
    "ReviewedStep",
    "SavedLayout",
    "SavedPanel",
    "SavedWorkspace",
    "Verdict",
    "WantedProfile",
    "WorkspaceState",
    "allowing",
    "cause_of",
    "changes_in",
    "checked_url",
    "found_by_day",
    "invalid",
    "is_local_site",
    "parameters_of",
    "proof_of",
    "run_with_window",
    "set_up",
    "size_in_words",
    "well_formed",
    "workspace_key",
]  # fmt: skip

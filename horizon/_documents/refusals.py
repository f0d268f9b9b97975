"""Why a file cannot be read, each reason with its cure."""

from __future__ import annotations

from horizon._json import Json
from horizon._wire.results import Refusal

_WORDS = {
    "no_text": "These pages of the PDF have no text: they are a scan or a drawing. To see one, give browser_screenshot "
    "the same file_path or ref, or the download's path, with `page` and `inline`.",
    "password": "The PDF is locked with a password. Ask the person for a copy without one.",
    "broken": "The PDF is damaged or cut short. Download it again, or ask the person for another copy.",
    "not_pdf": "That is no PDF. A site may send its sign-in page or an error in its place. Get it again.",
    "spreadsheet": "That is a spreadsheet, and only PDF, CSV and text files are read. Export it as CSV.",
    "picture": "That is a picture, and only PDF, CSV and text files are read. browser_screenshot shows a project's "
    "picture by its file_path.",
    "other_kind": "Only PDF, CSV and text files are read, and that is of another kind. Export it as one of those.",
    "unfinished": "That download is still in progress. Wait for it with browser_downloads, then read it.",
    "not_downloaded": "That download failed or was cancelled, so there is no file. Start it again.",
    "not_fetched": "The embedded file could not be fetched. Navigate to its url, or use a download link.",
}


def unreadable(reason: str, page: Json | None = None, **fields: object) -> Refusal:
    return Refusal("unreadable_file", _WORDS[reason], page, reason=reason, **fields)

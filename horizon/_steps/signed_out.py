"""Tells whether a flow stopped because the site asks for a sign-in that the flow does not make."""

from __future__ import annotations

import contextlib
import re
from urllib.parse import urlsplit

from horizon._flows.model import Flow
from horizon._page import search
from horizon._page.connection import NO_ANSWER
from horizon._page.rejection import SIGN_IN
from horizon._steps.call import Call
from horizon._steps.observing import look

_WORDS = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|anmelden|connexion|se connecter|iniciar sesión|inloggen|accedi)\b", re.IGNORECASE
)
_LOOK_SECONDS = 2


def _signs_in(flow: Flow) -> bool:
    texts = (text for step in flow.step for text in (step.name, step.expect.url, step.arguments.get("url", "")))
    return any(_WORDS.search(text) for text in texts) or any(
        one.action in ("handoff", "http_auth") for one in flow.step
    )


async def is_signed_out(call: Call, flow: Flow) -> bool:
    page = call.page
    if page.blocked or _signs_in(flow):
        return False
    if any(one and one.status == 401 for one in (page.requests.document, *[*page.requests.failed][-1:])):
        return True
    if (now := await look(call, _LOOK_SECONDS)) is None:
        return False
    asks = [line for line in now.lines if line.role in ("heading", "button") and _WORDS.search(line.name)]
    if not (asks or _WORDS.search(now.title)):
        return False
    address = urlsplit(page.url)
    if SIGN_IN.search(f"{address.hostname}{address.path}#{address.fragment}") or any(
        one.role == "heading" for one in asks
    ):
        return True
    with contextlib.suppress(*NO_ANSWER):
        return (await search.find(page, call.reader, 1, selector="input[type=password]", visible=True)).total > 0
    return False

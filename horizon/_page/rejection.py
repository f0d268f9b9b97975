"""Decides whether a step submitted something, and whether the page refused it. It needs no browser."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import SplitResult, parse_qsl, urlsplit

from horizon._page import message_words
from horizon._page.lines import Line
from horizon._page.script_api import Feedback, InvalidField, Message
from horizon.capture.request import Request

_LISTED = 5
_FEW_TEXTS = 8
_PAGES = ("document", "frame")
_SUBMIT_WORDS = re.compile(
    r"\W*(?:save|submit|send|create|add|update|apply|confirm|continue|next|sign ?(?:in|up)|log ?in|register|pay|place"
    r"|order|buy|check ?out|import|upload|delete|remove|ok|done|finish|book|reserve|subscribe|verify|post|publish"
    r"|invite|transfer|rename|change|redeem|join|speichern|(?:ab)?senden|weiter|anmelden|enregistrer|envoyer|valider"
    r"|guardar|enviar)\b",
    re.IGNORECASE,
)
_SEARCH_WORDS = re.compile(r"search|suche|recherche|buscar|\b(?:find|filter)", re.IGNORECASE)
SIGN_IN = re.compile(r"log[-_]?[io]n|sign[-_]?in", re.IGNORECASE)
# These also stand in the addresses of ordinary pages, such as /admin/auth/user/ and /authors/.
_MAYBE_SIGN_IN = re.compile(r"auth|session", re.IGNORECASE)
_TELEMETRY = re.compile(
    r"analytics|telemetry|beacon|sentry|\b(?:track(?:ing)?|collect|metrics|pixel|rum|ping|heartbeat|log|stats)\b",
    re.IGNORECASE,
)
_LONG_POLL = re.compile(r"long[-_]?poll|cometd?\b|http-bind|/poll(?:ing)?/?$|/listen/channel", re.IGNORECASE)
# What a server answers when it checks a field that is still being filled in.
_VALIDATION_STATUSES = (400, 409, 422)


def has_submit_words(label: str) -> bool:
    return _SUBMIT_WORDS.match(label) is not None


def alert_of(words: str) -> Message:
    return Message(
        words=words, parts=[words], alert=True, marked=False, red=False, good=False, heading=False, inData=False,
        byField=False, floats=False,
    )  # fmt: skip


def _is_drawn_as_error(message: Message) -> bool:
    return message["marked"] or (message["red"] and (message["alert"] or message["byField"]))


def _place_of(url: str) -> str:
    return url.partition("?")[0]


def _site_of(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]


def _is_sign_in_for(form_url: str, page: SplitResult) -> bool:
    form_path = urlsplit(form_url).path
    if form_path == "/" or SIGN_IN.search(form_url):
        return False
    is_sign_in = SIGN_IN.search(page.path) or (_MAYBE_SIGN_IN.search(page.path) and not _MAYBE_SIGN_IN.search(form_url))
    return bool(is_sign_in) and any(_place_of(way_back).endswith(form_path) for _, way_back in parse_qsl(page.query))


def work_among(requests: Iterable[Request]) -> list[Request]:
    """The requests that do the page's work: no pictures, scripts, beacons or usage reports."""
    return [
        one
        for one in requests
        if one.kind in _PAGES or (one.kind in ("fetch", "stream") and not _TELEMETRY.search(urlsplit(one.url).path))
    ]


def writes_among(requests: Iterable[Request]) -> list[Request]:
    return [one for one in work_among(requests) if one.method not in ("GET", "HEAD", "OPTIONS")]


def unanswered_among(requests: Iterable[Request]) -> list[Request]:
    """The writes that the server may yet refuse."""
    return [one for one in writes_among(requests) if not (one.status or one.ended)]


def is_long_poll(request: Request) -> bool:
    """Only its address tells it from a write to a slow server."""
    return _LONG_POLL.search(urlsplit(request.url).path) is not None


def _folded(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


@dataclass
class Submission:
    """A step that may have submitted something, and what came of it."""

    is_sure: bool
    """It submitted a form, pressed Enter in a field, or pressed a button that says so."""
    is_button: bool
    has_sent_a_form: bool
    label: str
    url: str
    requests: Sequence[Request]
    before: Sequence[Line]
    entered: Sequence[str]
    """What was typed lately. The page may repeat it, whatever its words are."""
    last_refusal: Sequence[str]
    feedback: Feedback

    @cached_property
    def _writes(self) -> list[Request]:
        return writes_among(self.requests)

    @cached_property
    def _old_text(self) -> str:
        parts = ((line.name, *line.details.get("cells", ()), line.details.get("value", "")) for line in self.before)
        return _folded("".join(map("".join, parts)))

    def _is_new(self, text: str) -> bool:
        return _folded(text) not in self._old_text

    @cached_property
    def _news(self) -> list[Message]:
        return [one for one in self.feedback["messages"] if any(map(self._is_new, one["parts"]))]

    def _own_words(self, message: Message) -> str:
        """Without what was typed, and what the button asked for: "Reject" is well answered by "Rejected"."""
        words = message["words"]
        for value in (value for value in self.entered if len(value) > 2):
            words = "" if words.rstrip("….") in value else re.sub(re.escape(value), " ", words, flags=re.IGNORECASE)
        for verb in re.findall(r"(?i)\b(?:reject|declin|den|refus|fail)", self.label):
            words = re.sub(rf"(?i)\b{verb}\w*", "", words)
        return words

    def _meaning(self, message: Message) -> str:
        """The message's own words, less those that mislead given that it is drawn as an error or a success."""
        words = self._own_words(message)
        if _is_drawn_as_error(message):
            return message_words.without_other_deeds(words, self.label)
        return message_words.without_next_steps(words) if message["good"] else words

    def _field_name(self, name: str) -> str:
        """The name without any error message, which becomes part of it when it is marked up as a second label."""
        for message in filter(_is_drawn_as_error, self.feedback["messages"]):
            name = name.replace(message["words"], "").strip() or name
        return name

    @cached_property
    def _tells_success(self) -> bool:
        return any(message_words.tells_success(self._meaning(one)) for one in self._news if not one["inData"])

    @cached_property
    def _has_new_fields(self) -> bool:
        return any(self._is_new(self._field_name(one)) for one in self.feedback["fieldNames"])

    @cached_property
    def _is_same_view(self) -> bool:
        """Another view, such as a wizard's next form, has hints and headings of its own that refuse nothing."""
        titles = (one for one in self._news if one["heading"] and not (one["alert"] or one["marked"]))
        has_new_title = any(not message_words.tells_refusal(one["words"]) for one in titles)
        return not has_new_title and not self._has_new_fields

    @cached_property
    def _has_only_opened_a_form(self) -> bool:
        is_sent = self._writes or any(one.kind in _PAGES for one in self.requests)
        return self._has_new_fields and not is_sent and not self.has_sent_a_form

    def _refuses(self, message: Message) -> bool:
        words = self._meaning(message)
        if not self._own_words(message).strip() or (message["inData"] and not message["byField"]):
            return False
        if message["byField"] and not (self.is_sure or self.is_button):
            return False  # A choice may be sent off at once, and be answered with hints for the rest of the form.
        stands_out = message["alert"] or message["marked"]
        if self._has_only_opened_a_form or (not stands_out and _SEARCH_WORDS.search(self.label)):
            return False  # A new form's notices, and a search's results, may say anything.
        if message["floats"] and _is_drawn_as_error(message) and self._writes:
            return not message_words.tells_success(words)  # Also after a "Saved" that did not wait for the server.
        if message_words.tells_failure(words) and (message["alert"] or (message["marked"] and not self._tells_success)):
            return self.is_sure or message["alert"] or self._is_same_view
        if self._tells_success or not self._is_same_view:
            return False
        if message_words.tells_refusal(words):
            return stands_out or (self.is_sure and (message["byField"] or len(self._news) <= _FEW_TEXTS))
        # Whatever its language, it is drawn as an error.
        return self.is_sure and _is_drawn_as_error(message)

    def _is_refused(self, field: InvalidField) -> bool:
        names = field["name"], self._field_name(field["name"])
        known = [line for line in self.before if line.ref and line.name in names]
        if not known or (field["empty"] and self._went_through):
            return False
        was_invalid = any("invalid" in line.details.get("states", ()) for line in known)
        is_fresh = field["touched"] and (not was_invalid or self._is_new(field["words"]))
        is_again = field["touched"] and self._is_same_view and not self._went_through
        return is_fresh or (self.is_sure and (is_again or not self._news))

    @property
    def _went_through(self) -> bool:
        """A form that was emptied for the next entry may call its empty fields invalid."""
        echoes = (one for one in self._news if self._own_words(one) != one["words"])
        return self._tells_success or any(not message_words.tells_refusal(self._meaning(one)) for one in echoes)

    def invalid_fields(self) -> list[str]:
        found = filter(self._is_refused, self.feedback["invalid"] if self.is_sure or self.is_button else ())
        named = ((self._field_name(one["name"]).rstrip(":"), one["words"]) for one in found)
        return [": ".join(filter(None, one)) for one in named][:_LISTED]

    def _is_repeated(self, message: Message) -> bool:
        """The same refusal twice in a row leaves the page with no new words."""
        if message["words"] in self.last_refusal:
            return self.is_sure and self._is_same_view and not self._went_through
        return self.is_sure and (message["alert"] or message["marked"]) and not self._news

    def error_messages(self) -> list[str]:
        suspects = [
            one
            for one in self.feedback["messages"]
            if one["marked"] or one["red"] or message_words.tells_refusal(one["words"])
        ]
        answers = (one for one in suspects if one in self._news or self._is_repeated(one))
        return [*dict.fromkeys(one["words"] for one in answers if self._refuses(one))][:_LISTED]

    @property
    def is_meant(self) -> bool:
        """Whether the step surely was a submission. A click on just any button need not be."""
        return self.is_sure or bool(self._writes)

    def has_met_a_sign_in(self) -> bool:
        """The session has ended: the server asks for a sign-in, and names the form's address as the way back."""
        landed = (urlsplit(one.url) for one in self.requests if one.redirected and one.kind in _PAGES)
        return any(_is_sign_in_for(sent.url, page) for page in landed for sent in self._writes)

    def has_failed_request(self) -> bool:
        """Whether the request that carried the submission failed."""
        is_asked = self.is_sure or self.is_button
        carriers = self._writes
        if not carriers and is_asked:
            # A form may be sent by GET. What else is fetched beside a visible answer is not the submission.
            is_answered = any(not message_words.tells_refusal(one["words"]) for one in self._news)
            carriers = [one for one in work_among(self.requests) if one.kind in _PAGES or not is_answered]
        own = [one for one in carriers if _site_of(one.url) == _site_of(self.url)]
        # A request that was tried again counts by its last try.
        last = {(one.method, _place_of(one.url)): one for one in own or carriers}.values()
        failed = [one for one in last if one.failure and (is_asked or one.status not in _VALIDATION_STATUSES)]
        is_aside = not own or len(failed) < len(last)
        return bool(failed) and not (is_aside and self._tells_success)

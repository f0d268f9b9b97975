"""What the policy asks of one call's actions: secrets only for their own origins, and approvals."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

from horizon._core.approvals import Question, Unapproved
from horizon._guard.commitment_classifier import ControlFacts, commitment_asked, commitment_of
from horizon._guard.secrets import references
from horizon._guard.urls import is_loopback
from horizon._page import search
from horizon._page.frames import Element
from horizon._page.page import Page
from horizon._step_model.chords import parse_chord
from horizon._step_model.step import JUDGING, Step
from horizon._steps.call import Call

T = TypeVar("T")
_PATIENCE_MILLIS = 30_000


class Guard:
    """Checks one action as it runs. Each method may raise to stop it."""

    def __init__(self, call: Call, action: str, page: Page | None = None) -> None:
        """`page` is the tab that is acted on, if that is not the current one."""
        self._page = page or call.page
        self.approved = False
        """The person allowed this input once, so it is not sent again."""
        self.commits = False
        """Its input sets off a commitment, whether or not that needs approval."""
        self._call = call
        self._action = action
        self._used: set[Hashable] = set()
        policy = call.policy
        self._mode = policy.approve if policy.approve_loopback or not is_loopback(self._page.url) else "none"

    @property
    def asks_for_approvals(self) -> bool:
        return self._mode != "none"

    def before_input(self, counts: bool) -> None:
        """`counts` says whether the input can have an effect."""
        self._call.panel.control.require_free(self._call.agent)
        self._call.input_sent |= counts
        # Other input could change what the person agreed to, such as the amount.
        if counts and self._action != "scroll":
            self._call.panel.approvals.withdraw()

    async def text_for(self, field: Element, text: str) -> str:
        """The text with any secrets in their place."""
        declared = self._call.app.config.secrets
        if not references(text, declared):
            return text
        origin = await self._page.tab.confirmed_origin(await field.script.origin())
        self._call.panel.scripts.require_untouched(self._page, origin)
        value = await self._call.app.secrets.expand(text, declared, origin)
        self._page.forms.note_secret()
        return value

    async def _require(self, what: Hashable, element: Element | None, commitment: str | None, words: str) -> None:
        call, page = self._call, self._page
        subject = (what, page.id, page.load.commits, page.url, element and (element.document, element.id))
        if subject not in self._used and not call.panel.approvals.use(call.agent, subject):
            target, url = map(call.workspace.redactors.for_person, (words, page.address()["url"]))
            question = Question(self._action, commitment, target, url)
            call.panel.show()
            raise Unapproved(call.panel.approvals.ask(call.agent, subject, element, question))
        self._used.add(subject)
        self.approved = True

    async def before_step(self, step: Step, target: Callable[[Step], Awaitable[Element | None]]) -> None:
        if self._mode == "all":
            element = await target(step)
            words = await element.script.words() if element else ""
            await self._require(
                (step.model_dump_json(include=step.step_fields() - JUDGING), words), element, None, words
            )

    async def before_words(self, words: str, *, judged: bool) -> None:
        """For a script's source or a dialog's message. With `judged`, the words are searched for a commitment."""
        commitment = commitment_asked(words, self._call.policy) if judged and self._mode != "none" else None
        if commitment or self._mode == "all":
            await self._require((self._action, words), None, commitment, words)

    async def _before_activating(self, how: Hashable, point: tuple[float, float] | None, **key: Any) -> None:
        """A commitment is looked for even where it needs no approval, as its step must have its pictures."""
        if self._mode != "commitments" and not self._call.panel.recording.pictures.wanted():
            return
        frame, answer = await search.descend(
            self._page, lambda script: functools.partial(script.activated, **key), point
        )
        for found in answer["controls"]:
            control = ControlFacts(**found["control"])
            if commitment := commitment_of(control, self._call.policy):
                self.commits = True
                if self._mode == "commitments":
                    await self._require((how, *control.labels), frame.element(found["id"]), commitment, found["name"])
                return

    async def before_click(self, x: float, y: float, count: int) -> None:
        await self._before_activating(count, (x, y))

    async def before_key(self, chord: str) -> None:
        modifiers, key = parse_chord(chord)
        if key in ("Enter", " ") or "Alt" in modifiers:
            await self._before_activating(key, None, key=key, held=modifiers)


async def once_approved(call: Call, attempt: Callable[[], Awaitable[T]]) -> T:
    """Try, and again after each approval: the page is judged afresh, as it may have changed during the wait."""
    while True:
        try:
            return await attempt()
        except Unapproved as unapproved:
            seconds = call.deadline.for_wait(_PATIENCE_MILLIS if call.timeout_millis is None else call.timeout_millis)
            await call.panel.approvals.wait(unapproved.approval, seconds, call.app.approver, call.app.has_window)

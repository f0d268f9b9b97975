"""A panel's idempotency keys. They outlast every client, so a program that starts again repeats nothing."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

from horizon._arguments import Arguments
from horizon._json import Json, if_set, without
from horizon._wire.results import Refusal
from horizon.backends.bounded_dict import BoundedDict

_MOST_KEYS = 100_000
_MOST_PAGES = 256
_NO_PART_OF_THE_ACTION = {"panel_id", "idempotency_key", "observation_id", "timeout_millis", "max_bytes"}


@dataclass
class _Use:
    action: bytes
    result: Json | None = None
    """Without its `page`. None while no input has been sent."""
    approvals: list[str] = field(default_factory=list)
    """The ids of the approval requests that the call has waited for."""


def _digest(given: Arguments) -> bytes:
    return hashlib.sha256(ascii(given.model_dump(exclude=_NO_PART_OF_THE_ACTION)).encode()).digest()


class IdempotencyKeys:
    def __init__(self) -> None:
        self._uses: dict[str, _Use] = {}
        self._pages = BoundedDict[str, Json](_MOST_PAGES)

    def earlier_result(self, key: str, given: Arguments) -> Json | None:
        """None if the call is to run. Raises Refusal."""
        use, resumed = self._uses.get(key), getattr(given, "resume_request_id", None)
        if use is None and len(self._uses) >= _MOST_KEYS:
            raise Refusal("limit_reached", f"A panel keeps at most {_MOST_KEYS} idempotency keys. Create another.")
        if use is None or use.result is None:
            return None
        if use.action != _digest(given) and resumed not in use.approvals:
            message = "That idempotency_key was used for another action in this panel. Give each action its own."
            raise Refusal("idempotency_key_reused", message)
        if resumed and resumed == use.result.get("request_id"):
            return None
        return use.result | if_set(page=self._pages.get(key))

    def keep(self, key: str, given: Arguments, result: Json, input_sent: bool) -> None:
        use = self._uses.get(key)
        if use is None or getattr(given, "resume_request_id", None) not in use.approvals:
            use = _Use(_digest(given))
        if request_id := result.get("request_id"):
            use.approvals = [*dict.fromkeys([*use.approvals, request_id])]
        if input_sent or use.result or "error" not in result:
            use.result = without(result, "page")
            self._pages.pop(key, None)
            if "page" in result:
                self._pages[key] = result["page"]
        if use.result or use.approvals:
            self._uses[key] = use

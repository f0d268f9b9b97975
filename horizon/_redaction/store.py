"""Every secret that Horizon knows: the configured values that it gave out, and what was typed into secret fields.

It is written on the loop and read from threads, so what readers use is only ever replaced.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from horizon._guard.secrets import Secret, filled_in, values_named
from horizon.capture import personal_data, secret_spellings, truncation
from horizon.capture.known_secrets import KnownSecrets, TypedValues, configured, passwords

_MOST_TYPED = 200
_KEPT_CODES = 2


class _Entry(NamedTuple):
    field: str
    value: str
    shrinking: bool


class TypedSecrets:
    """What has been typed into secret fields."""

    def __init__(self) -> None:
        self.values = TypedValues()
        self._entries: list[_Entry] = []

    def note(self, field: str, value: str) -> None:
        """`value` is what the field now holds. Its earlier states, key by key, count as partial values."""
        partial = self.values.partial
        last = next((one for one in reversed(self._entries) if one.field == field), None)
        shrinking = last is not None and last.value[:-1] == value
        if last and (value.startswith(last.value) or (shrinking and last.shrinking)):
            self._entries.remove(last)
            if len(last.value) >= secret_spellings.SHORTEST:
                partial += (last.value,)
        self._entries = [*self._entries, _Entry(field, value, shrinking)][-_MOST_TYPED:]
        self.values = TypedValues(tuple(one.value for one in self._entries if one.value), partial[-_MOST_TYPED:])


class SecretStore:
    def __init__(self) -> None:
        self.typed_by_person: defaultdict[str, TypedSecrets] = defaultdict(TypedSecrets)
        """By workspace. It is kept apart, so that no page can push these out with typing of its own."""
        self.typed_by_anyone: defaultdict[str, TypedSecrets] = defaultdict(TypedSecrets)
        """By panel."""
        self.configured = KnownSecrets()
        self._given: list[tuple[str, str]] = []
        """Each value with its name. One value may have several, each with origins of its own."""
        truncation.spare(self)

    def spans_near(self, text: str, place: int) -> Iterator[tuple[int, int]]:
        typed = [*self.typed_by_person.values(), *self.typed_by_anyone.values()]
        for known in (self.configured, passwords(tuple(value for one in typed for value in one.values.whole))):
            yield from ((start, end) for start, end, _ in known.find(text))
        yield from personal_data.spans_near(text, place)

    async def expand(self, text: str, declared: Mapping[str, Secret], origin: str) -> str:
        """Put the values in the place of their references, and remember them."""
        values = await values_named(text, declared, origin)
        for name, value in values.items():
            if declared[name].totp:  # An expired code is no secret, and may well be an order's number.
                expired = [one for one in self._given if one[1] == name][:-_KEPT_CODES]
                self._given = [one for one in self._given if one not in expired]
            self._remember(name, value)
        return filled_in(text, values)

    def _remember(self, name: str, value: str) -> None:
        if (value, name) not in self._given:
            self._given = [*self._given, (value, name)]
            self.configured = configured({one: f"${its}" for one, its in reversed(self._given)})

    @property
    def in_use(self) -> bool:
        return bool(self._given)

    def values_for(self, origin: str, declared: Mapping[str, Secret]) -> list[str]:
        return [value for value, name in self._given if name in declared and origin in declared[name].origins]

    def scrub(self, text: str) -> str:
        """Put each configured value's reference in its place. No audience may read those."""
        return self.configured.replace(text)

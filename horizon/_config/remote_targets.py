"""`[targets.NAME]` in config.toml: a browser on a grid or a device cloud."""

from __future__ import annotations

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, JsonValue, model_validator

from horizon._guard.secrets import NAME
from horizon.backends.origins import endpoint_of, parsed

_CREDENTIAL_KEY = re.compile(r"(access_?key|password|token|^key|\.key)$", re.IGNORECASE)


def _server_url(given: str) -> str:
    url = parsed(given.strip())
    if url is None:
        raise ValueError("write the server's address with its scheme, as http://127.0.0.1:4444")
    if url.username or url.password or url.search or url.hash:
        raise ValueError("write the address with no credentials and no query; use username and access_key")
    return url.href.rstrip("/")


def _reference(given: str) -> str:
    if not re.fullmatch(rf"\${NAME}", given):
        raise ValueError('a credential must be a secret\'s reference, as "$grid.key", never the value')
    return given


def _without_credentials(table: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for key, value in table.items():
        if isinstance(value, dict):
            _without_credentials(value)
        elif isinstance(value, str) and _CREDENTIAL_KEY.search(key):
            _reference(value)
    return table


ServerUrl = Annotated[str, AfterValidator(_server_url)]
TargetName = Annotated[str, Field(min_length=1, max_length=64)]


class RemoteTarget(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    url: ServerUrl
    capabilities: Annotated[dict[str, JsonValue], AfterValidator(_without_credentials)] = {}
    username: str | None = Field(None, min_length=1)
    access_key: Annotated[str, AfterValidator(_reference)] | None = Field(
        None, validation_alias=AliasChoices("access_key", "password")
    )
    require_physical_device: bool = False
    allocation_seconds: int = Field(300, ge=1, le=1_800)
    provider: Literal["browserstack"] | None = None
    """Needed only if the provider cannot be told from the host in `url`."""
    api_url: ServerUrl | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.username is None) != (self.access_key is None):
            raise ValueError("give both username and access_key, or neither")
        return self

    @property
    def is_browserstack(self) -> bool:
        endpoint = endpoint_of(self.url)
        return self.provider == "browserstack" or bool(endpoint and endpoint.host.endswith(".browserstack.com"))

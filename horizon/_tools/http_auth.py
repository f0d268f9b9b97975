"""The tool for HTTP sign-ins."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Short, Shown, Unaudited
from horizon._guard.urls import checked_url
from horizon._json import Json, if_set
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Tool
from horizon._wire.results import Refusal, invalid, with_page
from horizon.backends.contract import Credentials
from horizon.backends.origins import origin_of

_CACHED = "The browser may still be signed in where it has used them. To be sure, close this panel and its duplicates."
_MOST_ORIGINS = 100


class HttpAuth(OnPanel):
    operation: Shown[Literal["set", "clear"]] = "set"
    username: Unaudited[str | None] = Field(None, max_length=2_000)
    password: Unaudited[str | None] = Field(None, max_length=2_000, repr=False)
    origin: Address[Short | None] = Field(None, description="default: the page's")

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        return {"username", "password"}

    @model_validator(mode="after")
    def _set_has_both(self) -> Self:
        if self.operation == "set" and len(self.given("username", "password")) < 2:
            raise ValueError("set needs username and password")
        return self


@Tool(
    changes=True,
    needs="panel",
    capability="http_auth",
    flow_action="http_auth",
    returns="`operation`, and `page.origin`. `clear` with no `origin` drops all. See [Signing in](signing-in.md).",
)
async def browser_http_auth(call: Call, given: HttpAuth) -> Json:
    """Basic or Digest credentials that you were given. Then navigate again."""
    panel = call.panel
    origin = origin_of(checked_url(given.origin)) if given.origin else None
    credentials = None
    if given.operation == "set":
        # A navigation that was challenged may have left the earlier page showing.
        request = panel.page.requests.document
        challenged = (
            panel.obstacles.challenge and request and origin_of(request.url) == panel.obstacles.challenge.origin
        )
        origin = origin or origin_of(request.url if request and challenged else panel.page.url)
        if origin is None:
            raise invalid("The current page has no HTTP origin. Give origin, such as https://example.org.")
        if len(panel.opened.shared.credentials) >= _MOST_ORIGINS:
            raise Refusal(
                "limit_reached", f"A panel holds credentials for at most {_MOST_ORIGINS} origins. Clear some."
            )
        texts, declared = (given.username or "", given.password or ""), call.app.config.secrets
        credentials = Credentials(*[await call.app.secrets.expand(text, declared, origin) for text in texts])
    await panel.opened.shared.set_credentials(origin, credentials)
    return with_page(
        {"operation": given.operation, **if_set(hint=_CACHED * (credentials is None))}, if_set(origin=origin)
    )

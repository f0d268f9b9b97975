"""The receipts and other messages between the gate and a launcher, as docs/contained-tasks.md describes them."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import Field

from horizon._guard.origin_list import MOST_BLOCKED
from horizon._json import Json
from horizon._task.policy import Name
from horizon._task.signing import Hex32, Signature, StrictModel, canonical, public_of

LONGEST_URL = 8_000
LONGEST_BLOCKED_URL = 500
LONGEST_LIFE_SECONDS = 300
Url = Annotated[str, Field(max_length=LONGEST_URL, pattern=r"^[ -~]+$")]
Count = Annotated[int, Field(ge=0)]


class Task(StrictModel):
    """What every receipt is bound to."""

    id: Name
    url: Url
    policy_sha256: Hex32
    signature_sha256: Hex32
    browser_build: Name


class LaunchRequest(StrictModel):
    version: Literal[1]
    task: Task
    allowed_origins: list[str]
    runtime_classes: list[str]
    max_runtime_seconds: int
    max_text_bytes: int


class Facts(StrictModel):
    kind: ClassVar[str]
    required: ClassVar[dict[str, object]]
    """The values that these facts must have under every policy."""


class SandboxFacts(Facts):
    kind = "sandbox"
    required: ClassVar = {
        "read_only_root": True,
        "host_profile": False,
        "host_credentials": False,
        "lasting_downloads": False,
        "egress_enforced_outside": True,
    }

    runtime_class: Name
    identity: dict[Name, Name] = Field(max_length=50)
    time_limit_seconds: int = Field(ge=1)
    read_only_root: bool
    host_profile: bool
    host_credentials: bool
    lasting_downloads: bool
    egress_enforced_outside: bool
    egress_origins: list[Url] = Field(max_length=200)


class ContextFacts(Facts):
    kind = "context"
    required: ClassVar = {
        "fresh": True,
        "service_workers": False,
        "downloads": False,
        "clipboard": False,
        "permissions": [],
    }

    fresh: bool
    service_workers: bool
    downloads: bool
    clipboard: bool
    permissions: list[Name] = Field(max_length=100)


class BlockedConnection(StrictModel):
    host: Url
    port: Count
    code: Name
    count: Count


class BlockedRequest(StrictModel):
    url: Annotated[Url, Field(max_length=LONGEST_BLOCKED_URL)]
    code: Literal["origin_not_listed", "service_worker"]


class TeardownFacts(Facts):
    kind = "teardown"
    required: ClassVar = {"processes_left": 0, "storage_removed": True, "egress_closed": True}

    processes_left: Count
    storage_removed: bool
    egress_closed: bool
    runtime_millis: Count
    observation_sha256: Hex32
    blocked_connections: list[BlockedConnection] = Field(max_length=MOST_BLOCKED)
    blocked_connections_total: Count
    blocked_requests: list[BlockedRequest] = Field(max_length=MOST_BLOCKED)
    blocked_requests_total: Count


class Receipt(StrictModel):
    version: Literal[1]
    kind: Name
    id: Name
    task: Task
    sandbox_id: Name
    issued_at: Count
    expires_at: Count
    facts: Json


class SignedReceipt(StrictModel):
    receipt: Json
    key: Hex32
    signature: Signature


class PageText(StrictModel):
    url: Url
    text: str


class TaskObservation(StrictModel):
    version: Literal[1]
    untrusted: Literal[True]
    status: int | None
    settled: bool
    truncated: bool
    page: PageText


def signed_bytes(receipt: Json) -> bytes:
    return canonical("receipt", receipt)


def envelope(receipt: Json, key: Ed25519PrivateKey) -> Json:
    return {"receipt": receipt, "key": public_of(key), "signature": key.sign(signed_bytes(receipt)).hex()}

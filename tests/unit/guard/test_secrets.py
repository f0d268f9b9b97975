"""How a secret's reference is expanded, and its value scrubbed."""

import asyncio
import base64
import html
import json
import os
from unittest import mock
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._guard.secrets import Secret
from horizon._redaction.store import SecretStore
from horizon._wire.results import Refusal

SHOP = "https://shop.example"
DECLARED = {"shop.password": Secret(origins=[SHOP], env="SHOP_PASSWORD")}


def expanded(store, text, value="sesame-4821", origin=SHOP):
    with mock.patch.dict(os.environ, SHOP_PASSWORD=value):
        return asyncio.run(store.expand(text, DECLARED, origin))


@pytest.mark.parametrize("text", ["$5.00", "a$b", "costs $ 3", "use $el.value here", "$", "$shop", "US$1.5"])
def test_other_dollar_signs_stay_as_typed(text):
    assert expanded(SecretStore(), text) == text


def test_a_reference_is_expanded_only_for_its_origins():
    assert expanded(SecretStore(), "Key: $shop.password.") == "Key: sesame-4821."
    for text, origin, code in [
        ("$shop.password", "https://shop.example:8443", "secret_origin_refused"),
        ("$shop.password", "null", "secret_origin_refused"),
        ("$bank.pin", SHOP, "unknown_secret"),
        ("it is $shop.pasword", SHOP, "unknown_secret"),
    ]:
        with pytest.raises(Refusal) as refused:
            expanded(SecretStore(), text, origin=origin)
        assert refused.value.code == code


@given(st.text("k7Zü€😀 \"'\\&/+%<?=", min_size=9, max_size=20).map("q{}w".format), st.text("ab", max_size=3))
def test_a_value_is_scrubbed_in_every_encoding(value, before):
    store = SecretStore()
    expanded(store, "$shop.password", value)
    quoted = json.dumps(value)[1:-1]
    for spelled in (value, quote(value), quote_plus(value), html.escape(value), quoted, json.dumps(quoted)[1:-1]):
        assert store.scrub(f"<{spelled}>") == "<$shop.password>"
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        assert "$shop.password" in store.scrub(encode(f"{before}{value}!".encode()).decode())

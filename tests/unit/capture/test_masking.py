import base64
import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from horizon._redaction.store import TypedSecrets
from horizon.capture.masking import MASK, Masker


def masker_after(*values):
    typed = TypedSecrets()
    for value in values:
        typed.note("", value)
    return Masker(typed=lambda: typed.values)


def masked(text, *typed):
    return masker_after(*typed).text(text, set())


@pytest.mark.parametrize(
    "template",
    [
        '{"access_token": "§", "user": "ada"}',
        '{"user":{"newPassword":"§"},"n":1}',
        '{"body": "{\\"client_secret\\":\\"§\\",\\"n\\":1}"}',
        '42["auth",{"apiKey":"§"}]',
        "window.csrfToken = '§';",
        "user=ada&user%5Bpassword%5D=§&stay=1",
        "https://shop.example/back#id_token=§&state=1",
        "https://shop.example/back?code=§",
        "https://shop.example/f?X-Amz-Signature=§",
        "https://shop.example/?next=%2Fback%3Ftoken%3D§%26page%3D1",
        "https://ada:§@shop.example/",
        '--b\r\nContent-Disposition: form-data; name="otp"\r\n\r\n§\r\n--b--',
        "<wsse:Password>§</wsse:Password>",
        '<input type="hidden" name="authenticity_token" value="§">',
        '<meta content="§" name="csrf-token">',
        "Sent Bearer § along",
        '{"token":"§',
    ],
)
def test_a_credential_is_masked_and_all_around_it_is_kept(template):
    assert masked(template.replace("§", "s3cr3t-v4lue-x")) == template.replace("§", MASK)


@pytest.mark.parametrize(
    "text",
    [
        '{"max_tokens": 100, "token_type": "bearer", "author": "Ada", "shipping": "fast", "password": ""}',
        "?country_code=DE&code=DE&bypass=1&sort_key=name",
        '<input type="password" name="word"><label for="password">Password</label>',
        "Forgot your password? The token is in the mail.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_masked_json_is_still_json():
    text = masked(json.dumps({"pin": 1234, "secret": 'a"b\\', "typed": 481516, "time": 1748151600}), "481516")
    assert json.loads(text) == {"pin": MASK, "secret": MASK, "typed": MASK, "time": 1748151600}


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), min_size=6, max_size=20))
def test_a_typed_secret_is_masked_however_it_is_escaped(secret):
    # Hypothesis also tries the source's own words. One such as "Session" is masked only as a field's whole value.
    assume(not re.fullmatch("[A-Za-z][a-z]+", secret))
    escaped = json.dumps(secret)[1:-1]
    spellings = [secret, quote(secret), quote_plus(secret), quote(quote(secret)), escaped, html.escape(secret)]
    for spelled in [*spellings, base64.b64encode(secret.encode()).decode()]:
        assert masked(f"\t{spelled}\t", secret) == f"\t{MASK}\t"


def test_what_is_short_or_half_typed_counts_only_as_a_whole_value():
    keys = ["p", "pl", "pla", "plan", "plane", "planet", "planets", "planet"]
    assert masked('{"a":"plan","b":"a plan","c":"a planet"}', *keys) == f'{{"a":"{MASK}","b":"a plan","c":"a {MASK}"}}'
    assert masked("a=123&b=41234", "123") == f"a={MASK}&b=41234"


def test_headers_keep_their_names_and_a_token_is_then_known_elsewhere():
    token = "a1b2c3d4e5f6g7h8i9"
    headers = [
        ("Authorization", f"Token {token}"), ("X-Api-Key", "k"), ("Cookie", "a=1; b=x=y; bare"),
        ("Set-Cookie", "a=1; Path=/; HttpOnly"), ("Location", "/?token=t"), ("Accept", "*/*"),
    ]  # fmt: skip
    masker = Masker()
    assert [value for _, value in masker.record({"headers": headers})["headers"]] == [
        MASK, MASK, f"a={MASK}; b={MASK};{MASK}", f"a={MASK}; Path=/; HttpOnly", f"/?token={MASK}", "*/*",
    ]  # fmt: skip
    assert masker.record({"url": f"/feed/{token}/1"}) == {"url": f"/feed/{MASK}/1", "masked": ["token"]}


def test_payloads_are_masked_before_they_are_cut_or_encoded():
    masker = masker_after("correct horse")
    cut = masker.record({"kind": "http_request", "payload": b"say correct horse twice"}, 10)
    assert (cut["payload"], cut["truncated"], cut["payload_bytes"]) == (f"say {MASK}"[:10], True, 23)
    binary = masker.record({"kind": "http_request", "payload": b"\xff\x00correct horse"}, 100)
    assert base64.b64decode(binary["payload"]) == b"\xff\x00" + MASK.encode()
    assert masker.record({"kind": "http_request", "payload": "éé".encode()}, 3)["payload"] == "é"


@pytest.mark.parametrize(
    "piece",
    [
        "token ",
        'token:"\\',
        "eyJ",
        "&token",
        "token>",
        'value="',
        "://a",
        "\\",
        "token%3D%",
        "token:{",
        "token=",
        "<input ",
        "pass",
    ],
)
def test_repetitive_text_ends(piece):
    assert masked(f"token {piece * 50_000}", "pass word!").startswith("token ")


@pytest.mark.parametrize(
    "template",
    [
        '{password: "§", user: "ada"}',
        "https://shop.example/cart;jsessionid=§?page=2",
        '{"session_key":"§","sessionKey":"§","sort_key":"name"}',
        '{"token":{"value":"§","more":[{"id":"§"}],"expires":3600},"user":"ada"}',
        '{"credentials": ["§", "§"], "next": "page"}',
        '{"body":"{\\"session\\":{\\"id\\":\\"§\\"},\\"user\\":\\"ada\\"}"}',
        '{"access":"§","refresh":"§"}',
        "a=1&password2=§",
    ],
)
def test_a_credential_is_found_by_its_structure(template):
    assert masked(template.replace("§", "k3Jx9Qm2Lp7Zr4Tv")) == template.replace("§", MASK)


@pytest.mark.parametrize("name", ["X-Auth-Key", "Authentication", "Proxy-Authorization", "X-CSRFToken"])
def test_a_header_is_judged_by_its_name(name):
    assert Masker().record({"headers": [(name, "k")]})["headers"] == [[name, MASK]]


@pytest.mark.parametrize(
    "text",
    [
        '{"pass":0.93,"token":12345,"session":{"count":3},"pin":true}',
        '{"access":"read-only-for-members","refresh":"2027-03-04T13:45:00"}',
        "/posts?key=how-to-bake-bread-2024",
        "session: {start() { return 'begun' }}",
    ],
)
def test_ordinary_data_stays(text):
    assert masked(text) == text


def test_a_slug_is_not_blanked_in_later_addresses():
    masker = Masker()
    masker.text('{"session":"opening-keynote-2027-day-1"}', set())
    assert masker.text("/talks/opening-keynote-2027-day-1", set()) == "/talks/opening-keynote-2027-day-1"


def test_a_typed_word_is_not_given_away_by_what_is_masked():
    page = '<a href="/forgot-password">Forgot your password?</a> <input type="password"> grant_type=password'
    assert masked(page, "password") == page
    assert masked('{"p":"password","password":"password"}', "password") == f'{{"p":"{MASK}","password":"{MASK}"}}'
    assert masked("/planet-news says planet", "planet") == f"/planet-news says {MASK}"


PIECES = ["token", "password", "pin", "session", "?code=", "&token=", "Bearer ", "k3Jx9Qm2Lp7Z", "481516", "u00e9", "n"]
TEXTS = st.lists(st.sampled_from([*PIECES, *"\"\\':=,{}[]<>/é\n "]), max_size=8).map("".join)
DATA = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-99, 99) | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner) | inner.map(json.dumps),
    max_leaves=8,
)


def numbers_in(text):
    found = []
    json.loads(text, parse_int=found.append, parse_float=found.append)
    return found


@settings(max_examples=500)
@given(DATA, st.lists(TEXTS.filter(bool), max_size=2), st.booleans())
def test_json_stays_valid_and_its_numbers_stay(data, typed, ascii_only):
    text = json.dumps(data, ensure_ascii=ascii_only)
    assert numbers_in(masked(text, *typed)) == numbers_in(text)


@pytest.mark.parametrize(
    ("template", "number"),
    [
        ('{"payment":{"number":"§"},"order_id":"4000000000000002"}', "4111111111111111"),
        ("n=§&month=12", "4111+1111+1111+1111"),
        ("/pay?next=n%3D§", "3782%20822463%2010005"),
        ('+ textbox "Number" [ref=e4] value="§"', "5555 5555 5555 4444"),
        ('{"cardNumber":"§"}', "4222222222222"),
        ("/accounts/§/balance", "GB82WEST12345698765432"),
        ("Pay to § today", "DE89 3704 0044 0532 0130 00"),
        ("Yours is §.", "123-45-6789"),
        ("Yours is §.", "RSSMRA85T10A562S"),
        ('{"national_id":"§"}', "AB123456C"),
        ('form-data; name="dni"\r\n\r\n§\r\n', "12345678Z"),
    ],
)
def test_a_personal_number_is_masked(template, number):
    assert masked(template.replace("§", number)) == template.replace("§", MASK)


@pytest.mark.parametrize(
    "text",
    [
        '{"made":20270102114326,"micros":1798890206000005,"item":5123456789011}',
        '{"orderId":4111111111111111,"user_id":"5555555555554444"}',
        "/orders/4111111111111111?invoice_no=123-45-6789",
        "Order number: 4111111111111111, batch ORD-4111111111111111",
        "Parts 12345678Z, AB123456C and 811218-9876",
    ],
)
def test_a_number_that_only_looks_personal_stays(text):
    assert masked(text) == text


def test_a_code_in_boxes_of_one_digit_is_masked_in_a_diff():
    def boxes(values):
        return "\n".join(f'+ textbox "Digit" [ref=e9] value="{one}"' for one in values)

    assert masked(boxes("4815167"), "481516") == boxes([*[MASK] * 6, "7"])
    assert masked(boxes("123456"), "481516") == boxes("123456")
    assert masked(boxes(["737", "7370"]), "737") == boxes([MASK, "7370"])

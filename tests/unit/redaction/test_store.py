from horizon._guard.secrets import Secret
from horizon._redaction.redactors import Redactors
from horizon._redaction.store import SecretStore


def typed(*values):
    redactors = Redactors(SecretStore(), "name:shop")
    for value in values:
        redactors.typed_by_person.note("field", value)
    return redactors


def key_by_key(word):
    return [word[:length] for length in range(1, len(word) + 1)]


def test_the_beginnings_of_a_password_are_not_struck():
    assert typed(*key_by_key("market99")).for_person("The market: market99") == "The market: [password]"


def test_a_password_that_was_shortened_is_struck():
    assert typed(*key_by_key("sesame12"), "sesame1", "sesame").for_person("It is sesame.") == "It is [password]."


def test_a_first_try_stays_struck_but_not_what_erasing_it_passed_through():
    passwords = typed(*key_by_key("market99"), *reversed(key_by_key("market9")), "", *key_by_key("second"))
    assert passwords.for_person("market market99 second") == "market [password] [password]"


async def test_a_value_under_two_names_is_hidden_at_the_origins_of_both(monkeypatch):
    monkeypatch.setenv("SHARED_WORD", "open-sesame")
    store, origins = SecretStore(), {"a.word": "https://a.example", "b.word": "https://b.example"}
    declared = {name: Secret(origins=[origin], env="SHARED_WORD") for name, origin in origins.items()}
    for name, origin in origins.items():
        await store.expand(f"${name}", declared, origin)
    assert [store.values_for(origin, declared) for origin in origins.values()] == [["open-sesame"]] * 2


def test_a_short_password_is_struck_only_as_a_value():
    text = 'textbox "Word" value="§"\n/in?word=§&then=abcd\nLearn your abc'
    assert typed(*key_by_key("abc")).for_person(text.replace("§", "abc")) == text.replace("§", "[password]")
    assert typed("1").for_person('value="1"') == 'value="1"'

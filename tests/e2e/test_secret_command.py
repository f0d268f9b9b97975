from pathlib import Path

from tests.support.driver import Driver, refusal
from tests.support.site import PASSWORD, USERNAME


def test_a_secret_goes_from_the_keyring_to_its_server(own_app, site, tmp_path):
    own_app.environment |= {
        "PYTHON_KEYRING_BACKEND": "tests.support.file_keyring.FileKeyring",
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "TEST_KEYRING": str(tmp_path / "keyring.json"),
    }
    stored = own_app.run("secret", "set", "staff.password", input=f"{PASSWORD}\r\n")
    assert '[secrets."staff.password"]' in stored.stdout
    own_app.configure(f'[secrets."staff.password"]\norigins = ["{site.origin}/"]')
    listed = own_app.run("secret", "list").stdout
    assert listed.split() == ["$staff.password", "keyring", site.origin]
    page = Driver.create(own_app.start().client())
    given = {"username": USERNAME, "password": "$staff.password", "origin": site.origin}
    page.must("http_auth", **given)
    assert page.go(f"{site.origin}/basic/")["status"] == 200
    assert [own_app.run("secret", "remove", "staff.password").returncode for _ in range(2)] == [0, 1]
    assert refusal(page.call("http_auth", **given)) == "unknown_secret"


def test_with_no_keyring_it_explains_env(own_app):
    own_app.environment["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    done = own_app.run("secret", "set", "shop.password", input="value")
    assert done.returncode == 1
    assert 'env = "VARIABLE"' in done.stderr
    assert own_app.run("secret", "set", "password", input="value").returncode == 2

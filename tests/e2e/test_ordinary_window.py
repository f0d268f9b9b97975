"""`horizon sign-in`."""

from tests.support.display import Display
from tests.support.driver import Driver
from tests.support.ordinary import SIGN_IN


def test_a_sign_in_from_an_ordinary_window_is_the_profiles(own_app, site, backend):
    own_app.configure('policy.allowed_hosts = ["127.0.0.1"]')
    url, flags = site.page(SIGN_IN), ("--profile", "work", "--backend", backend, "--workspace", "tests")
    assert "no display" in own_app.start().run("sign-in", url, *flags).stderr
    with Display() as display:
        desktop = own_app.environment | display.environment
        done = own_app.run("sign-in", url, *flags, env=desktop)
        assert done.returncode == 0 and f"blocked localhost:{site.port}" in done.stderr, done.stderr
        driver = Driver.create(own_app.client(), backend=backend, profile="work", url=url)
        assert "Have session=yes and me" in driver.snapshot()
        assert "in use" in own_app.run("sign-in", url, *flags, env=desktop).stderr

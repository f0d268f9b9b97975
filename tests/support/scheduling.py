"""Which worker runs which tests, in what order, and which of them at the same time.

A test that spends most of its time waiting, as for the verdict on a dead button, is marked `mostly_waits`. All such
tests run in a few threads when the first of them is due, and each reports its own outcome in its turn. Besides its
parameters, such a test can take `app`, `site`, `backend`, `browse`, `place` and `new_panel`. It must not change the
app's configuration, nor need its page to keep the focus after an input: on Firefox, another panel may take that.
"""

import functools
import inspect
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from horizon.backends.engines import ENGINES
from tests.support.panels import KeptPanels, close_panels, opening_panels

_THREADS = 4
_SECONDS_FOR_ALL = 900
_OUTCOMES = pytest.StashKey[dict]()
# The longest groups start first and the shortest last, so that the workers end together.
_FIRST = ("mostly_waits", "window", "limited", "remote", "e2e", "page_scripts", "contract")


def _folder_of(item):
    return item.path.relative_to(item.config.rootpath / "tests").parts[0]


def _kind_of(item):
    if item.get_closest_marker("mostly_waits"):
        return "mostly_waits"
    return "limited" if "limited" in item.fixturenames else _folder_of(item)


def _group_of(item):
    """One worker takes all the tests that share threads, a window, an app or browsers. Otherwise it takes a file."""
    kind = _kind_of(item)
    return (
        kind if kind in ("mostly_waits", "window", "limited", "remote", "page_scripts") else f"{kind}.{item.path.stem}"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "mostly_waits: runs at the same time as the other tests with this mark")
    config.option.loadscopereorder = False  # xdist would order the groups by their number of tests.


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group_of(item)))
        if item.get_closest_marker("mostly_waits"):
            item.add_marker(pytest.mark.timeout(_SECONDS_FOR_ALL))
            item.fixturenames += [name for name in ("app", "site") if name not in item.fixturenames]
    yield
    places = {kind: place for place, kind in enumerate(_FIRST)}
    items.sort(key=lambda item: (places.get(_kind_of(item), len(places)), _group_of(item)))


def _backend_of(item):
    return item.callspec.params["backend"]


def _run(item, app, site, kept_panels):
    backend = _backend_of(item)
    with kept_panels.browsing(site, backend) as browse, opening_panels(app, backend) as new_panel:
        given = {**item.callspec.params, "app": app, "site": site, "browse": browse, "new_panel": new_panel}
        given["place"] = functools.partial(browse, in_place=True)
        item.obj(**{name: given[name] for name in inspect.signature(item.obj).parameters})


def _turn_of(item):
    """Tests that open panels go first: they are the longest, and an idle kept panel's page may go on moving."""
    return [*ENGINES].index(_backend_of(item)), "new_panel" not in item.fixturenames


def _run_all(items, app, site):
    clients = {backend: app.client(f"side by side on {backend}") for backend in ENGINES}
    kept_panels = {backend: KeptPanels(client) for backend, client in clients.items()}
    with ThreadPoolExecutor(_THREADS) as threads:
        outcomes = {item: threads.submit(_run, item, app, site, kept_panels[_backend_of(item)]) for item in items}
        # An engine's panels close as soon as its tests are done, as their last pages may never stop moving.
        for backend, client in clients.items():
            wait([outcome for item, outcome in outcomes.items() if _backend_of(item) == backend])
            close_panels(client)
    return outcomes


def pytest_pyfunc_call(pyfuncitem):
    if not pyfuncitem.get_closest_marker("mostly_waits"):
        return None
    session, fixtures = pyfuncitem.session, pyfuncitem.funcargs
    if _OUTCOMES not in session.stash:
        waiting = sorted((item for item in session.items if item.get_closest_marker("mostly_waits")), key=_turn_of)
        session.stash[_OUTCOMES] = _run_all(waiting, fixtures["app"], fixtures["site"])
    session.stash[_OUTCOMES][pyfuncitem].result()
    return True

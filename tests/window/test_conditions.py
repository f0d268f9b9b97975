"""Emulation, mocks and certificates, as the person sees them."""

from tests.support.certificates import Issued
from tests.window.desk import until, words_in


def test_the_person_picks_a_device_and_sees_what_is_in_force(sit):
    seat = sit('<button id=tap onclick="this.after(event.pointerType)">Tap</button>')
    seat.desk.command("emulate pixel 7")
    seat.expect("innerWidth", 412)
    seat.desk.command("emulate a dark theme")
    until(lambda: "Pixel 7, dark theme" in words_in(seat.tile))
    seat.desk.command("stop emulating")
    until(seat.tile.conditions.isHidden)
    seat.expect("matchMedia('(prefers-color-scheme: dark)').matches", False)


def test_only_the_person_goes_on_past_a_certificate_and_only_for_that_origin(sit, site, tmp_path):
    seat, issued = sit("<p>Start"), Issued(tmp_path, "own")
    for origin in (site.with_tls(issued.for_server()) for _ in range(2)):
        seat.tile.go(f"{origin}/status/200")
        until(lambda: f"{origin.removeprefix('https://')} is not trusted" in words_in(seat.tile))  # noqa: B023
        assert not seat.tile.header.address.secure
        seat.desk.push("Go on anyway", seat.tile)
        until(lambda: seat.tile.panel.page.url.startswith(origin) and seat.tile.placeholder.isHidden())  # noqa: B023
        seat.expect("document.body.innerText", "Status 200")
        assert not seat.tile.header.address.secure


def test_going_on_works_before_the_error_page_is_there(sit, site, tmp_path):
    seat, url = sit("<p>Start"), f"{site.with_tls(Issued(tmp_path, 'own').for_server())}/status/200"
    page = seat.panel.page
    seat.tile.go(url)
    until(lambda: page.requests.document and page.requests.document.met_a_bad_certificate)
    seat.tile.person.accept_certificate(url)
    until(lambda: page.url == url and not page.load.failed and seat.tile.placeholder.isHidden())
    seat.expect("document.body.innerText", "Status 200")

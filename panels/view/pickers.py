"""Lists, calendars and colour pickers. A browser draws these outside the page, so the stream lacks them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QDate, QRect, QRectF, QSize, Qt, QTime
from PySide6.QtGui import QColor, QPaintEvent, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QGridLayout, QLayout, QListWidget, QListWidgetItem, QTimeEdit, QWidget

from horizon._json import Json
from horizon._person import Gesture, Pick, Picker, well_formed
from horizon.panels.kit import paint, theme
from horizon.panels.kit.sheet import popup
from horizon.panels.kit.widgets import STRETCH, Button, LineLabel, column, field, row

Choose = Callable[[str | int], None]
_MARGINS = (10, 10, 10, 10)
_VISIBLE_OPTIONS = 12
_OPTION_HEIGHT = 28
_HUES = (0, 28, 48, 140, 180, 215, 265, 325)
_LIGHTNESSES = (215, 170, 128, 85, 50)


class _Content(NamedTuple):
    layout: QLayout
    focus: QWidget
    width: int


def _list(facts: Json, choose: Choose) -> _Content:
    options, group = QListWidget(), ""
    options.setAccessibleName("Options")
    options.setUniformItemSizes(True)
    options.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    for option in facts["options"]:
        if option["group"] not in (group, ""):
            heading = QListWidgetItem(well_formed(option["group"]), options)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(theme.font(11, 600))
        group = option["group"]
        item = QListWidgetItem(well_formed(option["label"]), options)
        item.setData(Qt.ItemDataRole.UserRole, option["value"])
        if option["disabled"]:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        elif option["selected"]:
            options.setCurrentItem(item)

    for line in range(options.count()):
        options.item(line).setSizeHint(QSize(0, _OPTION_HEIGHT))

    def take(item: QListWidgetItem) -> None:
        if item.flags() & Qt.ItemFlag.ItemIsEnabled:
            choose(item.data(Qt.ItemDataRole.UserRole))

    options.itemClicked.connect(take)
    options.itemActivated.connect(take)
    options.setFixedHeight(min(max(options.count(), 1), _VISIBLE_OPTIONS) * _OPTION_HEIGHT + 2)
    longest = max((option["label"] for option in facts["options"]), key=len, default="")
    return _Content(
        column(options, margins=(5, 5, 5, 5)), options, min(round(paint.width_of(longest, theme.font())) + 64, 480)
    )


def _date_in(value: str) -> QDate:
    if week := re.fullmatch(r"(\d{4})-W(\d\d)", value):
        fourth = QDate(int(week[1]), 1, 4)  # It lies in week 1 of every year.
        return fourth.addDays((int(week[2]) - 1) * 7 - fourth.dayOfWeek() + 1)
    return QDate.fromString(f"{value}-01"[:10], Qt.DateFormat.ISODate)


def _calendar(facts: Json) -> tuple[QCalendarWidget, QLayout]:
    calendar, month = QCalendarWidget(navigationBarVisible=False), LineLabel(weight=600)
    calendar.setAccessibleName("Date")
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    for day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(day, QTextCharFormat())
    calendar.setFixedHeight(210)
    # Qt ignores a date that is not valid, which is what an empty attribute gives.
    calendar.setMinimumDate(_date_in(facts["min"]))
    calendar.setMaximumDate(_date_in(facts["max"]))
    calendar.setSelectedDate(_date_in(facts["value"]))

    def name_month() -> None:
        month.setText(f"{calendar.locale().standaloneMonthName(calendar.monthShown())} {calendar.yearShown()}")

    calendar.currentPageChanged.connect(name_month)
    name_month()
    heading = row(
        Button("Previous year", "back", calendar.showPreviousYear),
        Button("Previous month", "earlier", calendar.showPreviousMonth),
        STRETCH,
        month,
        STRETCH,
        Button("Next month", "later", calendar.showNextMonth),
        Button("Next year", "forward", calendar.showNextYear),
        spacing=0,
    )
    return calendar, column(heading, calendar)


def _moment(facts: Json, choose: Choose) -> _Content:
    kind = facts["kind"]
    calendar, dates = _calendar(facts)
    clock = QTimeEdit(QTime.fromString(facts["value"].rpartition("T")[2][:5], "HH:mm"))
    clock.setDisplayFormat("HH:mm")
    clock.setAccessibleName("Time")

    def take() -> None:
        date, time = calendar.selectedDate(), clock.time().toString("HH:mm")
        day = date.toString(Qt.DateFormat.ISODate)
        year, week, _ = date.toPython().isocalendar()  # type: ignore[attr-defined]
        choose(
            {"date": day, "month": day[:7], "week": f"{year:04}-W{week:02}", "time": time}.get(kind, f"{day}T{time}")
        )

    clear = Button("Clear", "", lambda: choose(""))
    calendar.activated.connect(take)
    if "time" not in kind:
        calendar.clicked.connect(take)
        return _Content(column(dates, row(STRETCH, clear), margins=_MARGINS), calendar, 290)
    foot = row(clock, STRETCH, clear, Button("Set", "", take, "primary"))
    if kind == "time":
        return _Content(column(foot, margins=_MARGINS), clock, 230)
    return _Content(column(dates, foot, margins=_MARGINS), calendar, 290)


class _Swatch(Button):
    def __init__(self, colour: QColor, choose: Choose) -> None:
        super().__init__(colour.name(), "none", lambda: choose(colour.name()))
        self._colour = colour

    def paintEvent(self, event: QPaintEvent) -> None:
        place = QRectF(self.rect()).adjusted(2, 2, -2, -2)
        with paint.painter_on(self) as painter:
            paint.fill(painter, place, 6, self._colour)
            marked = self.hasFocus() or self.underMouse()
            paint.outline(painter, place, 6, theme.colour("text", 1 if marked else 0.12), 2 if marked else 1)


def _colour(facts: Json, choose: Choose) -> _Content:
    swatches, code = QGridLayout(), field("Colour", "#rrggbb or a name", 30)
    swatches.setSpacing(0)
    for down, lightness in enumerate(_LIGHTNESSES):
        grey = round(255 * (1 - down / (len(_LIGHTNESSES) - 1)))
        for across, colour in enumerate(
            [QColor(grey, grey, grey), *(QColor.fromHsl(hue, 210, lightness) for hue in _HUES)]
        ):
            swatches.addWidget(_Swatch(colour, choose), down, across)

    def take() -> None:
        if QColor.isValidColorName(code.text().strip()):
            choose(QColor(code.text().strip()).name())

    setter = Button("Set", "", take, "primary")
    code.setText(facts["value"])
    code.selectAll()
    code.textChanged.connect(lambda text: setter.setEnabled(QColor.isValidColorName(text.strip())))
    code.returnPressed.connect(take)
    return _Content(column(swatches, row(code, setter), spacing=8, margins=_MARGINS), code, 276)


def show_picker(view: QWidget, anchor: QRect, picker: Picker, send: Callable[[Gesture], None]) -> None:
    def choose(value: str | int) -> None:
        if sheet.isVisible():
            sheet.dismiss()
            send(Pick(picker.control, value))

    kind = picker.facts["kind"]
    content = {"list": _list, "color": _colour}.get(kind, _moment)(picker.facts, choose)
    width = max(content.width, anchor.width()) if kind == "list" else content.width
    sheet = popup(view, "Picker", content.layout, width, anchor)
    sheet.open(content.focus)

"""Dates as spreadsheets save them, which is in the form of the user's country."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from flux.errors import UsageError

_TIME = re.compile(r"(.+?),? (\d\d?):(\d\d)(?::(\d\d))?(?: ?([AP])M)?", re.IGNORECASE)
_YEARS = ("%Y", "%y")
_DAY_FIRST = [f"%d{sign}%m{sign}{year}" for sign in "/-" for year in _YEARS]
_MONTH_FIRST = [f"%m{sign}%d{sign}{year}" for sign in "/-" for year in _YEARS]
_CERTAIN = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y. %m. %d.", "%d.%m.%Y", "%d.%m.%y", "%d. %m. %Y",
    "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y",
]  # fmt: skip
_MONTHS = ["%b-%y", "%b %y", "%B %Y"]  # what becomes of 2014-05
_AS_FLUX_WRITES = re.compile(r"\d{4}(-\d\d){0,2}(T.*)?")


class SheetDates:
    """Reads the dates of one table. One like 31/05/2014 shows the order of all others."""

    def __init__(self, cells: Iterable[str]) -> None:
        orders = {"day": _DAY_FIRST, "month": _MONTH_FIRST}
        shown: set[str] = set()
        for cell in cells:
            if not _AS_FLUX_WRITES.fullmatch(cell):
                fitting = [order for order, forms in orders.items() if _read(cell, forms)]
                shown.update(fitting if len(fitting) == 1 else ())
        self._orders = [orders[shown.pop()]] if len(shown) == 1 else list(orders.values())

    def readings(self, cell: str) -> list[str]:
        """What a spreadsheet can mean by the cell, in ISO 8601. Nothing, if it is that already."""
        if _AS_FLUX_WRITES.fullmatch(cell):
            return []
        if month := _read(cell, _MONTHS):
            return [month[:7]]
        found = (_read(cell, forms) for forms in (_CERTAIN, *self._orders))
        return sorted(set(filter(None, found)))

    def meaning(self, cell: str) -> str:
        """The cell in ISO 8601, or else as it is. Raises `UsageError` if it is ambiguous."""
        readings = self.readings(cell)
        if len(readings) > 1:
            raise UsageError(f"{cell!r} can be {' or '.join(readings)}. Write it in that form.")
        return readings[0] if readings else cell


def _read(cell: str, forms: list[str]) -> str | None:
    """A spreadsheet gives a day as its midnight."""
    day, time = cell, ""
    if parts := _TIME.fullmatch(cell):
        day, hour, minute, second, half = parts.groups()
        hours = int(hour) % 12 + 12 * (half.upper() == "P") if half else int(hour)
        time = f"T{hours:02}:{minute}" + (f":{second}" if second else "")
    for form in forms:
        with suppress(ValueError):
            date = datetime.strptime(day, form).date().isoformat()
            return date if time in ("T00:00", "T00:00:00") else date + time
    return None

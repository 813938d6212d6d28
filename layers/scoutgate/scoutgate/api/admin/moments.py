"""Fields that take a moment: a UTC day, an ISO 8601 time, or a stretch of time from now such as `30d`."""

import re
import time
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from scoutgate.model.dates import parse_day

_STRETCH = re.compile(r"(in )?(\d{1,5}) ?(m|min|minute|h|hr|hour|d|day|w|week)s?( ago)?", re.IGNORECASE)
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}
_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
_FORMS = "takes a date, a time such as 2027-03-01T09:00:00Z, or a stretch such as 30min, 2h, 90d or 4w"


def _from_now(stretch: re.Match[str], direction: int) -> float:
    ahead, count, unit, ago = stretch.groups()
    if ahead and ago:
        raise ValueError(_FORMS)
    # Looking back, minutes are meant. A key's life could as well be in months.
    if direction > 0 and unit.lower() == "m":
        raise ValueError(f"is ambiguous: write {count}min for minutes, or {int(count) * 30}d for months")
    return time.time() + (1 if ahead else -1 if ago else direction) * int(count) * _SECONDS[unit[0].lower()]


def _day(text: str) -> date:
    if text.lower() in _DAYS_AHEAD:
        return datetime.fromtimestamp(time.time(), UTC).date() + timedelta(_DAYS_AHEAD[text.lower()])
    if re.fullmatch(r"(?:in )?\d+ ?(?:mo|month|y|yr|year)s?(?: ago)?", text, re.IGNORECASE):
        raise ValueError(_FORMS)
    return parse_day(text)


def _moment(value: Any, *, direction: int, day_end: bool) -> float:
    """In seconds since the epoch. A time with no zone is taken as UTC."""
    if not isinstance(value, str):
        raise ValueError(_FORMS)
    if stretch := _STRETCH.fullmatch(value):
        return _from_now(stretch, direction)
    if ":" in value:
        try:
            # A "+" that was not escaped in a URL arrives as a space.
            moment = datetime.fromisoformat(re.sub(r"(:\d\d) (\d\d:\d\d)$", r"\1+\2", value.upper()))
        except ValueError:
            raise ValueError("takes a time as 2027-03-01T09:00:00Z") from None
    else:
        moment = datetime.combine(_day(value), datetime.min.time())
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + 86400 * (day_end and ":" not in value)
    return min(max(seconds, 1.0), _LATEST)


def _field(*, direction: int, day_end: bool) -> BeforeValidator:
    return BeforeValidator(partial(_moment, direction=direction, day_end=day_end), json_schema_input_type=str)


Since = Annotated[float, _field(direction=-1, day_end=False)]
Until = Annotated[float, _field(direction=-1, day_end=True)]
# Whole seconds, so that a key that is read and sent back is unchanged.
Expiry = Annotated[
    float, _field(direction=1, day_end=True), AfterValidator(lambda moment: float(int(moment)))
]

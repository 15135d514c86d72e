from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.access.hours import check_hours, within
from sidelight.errors import InvalidArgumentError

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
MONDAY = datetime(2027, 1, 4)


def at(text):
    day, time = text.split()
    return MONDAY + timedelta(days=DAYS.index(day), hours=int(time[:2]), minutes=int(time[3:]))


@pytest.mark.parametrize(
    ("hours", "inside", "outside"),
    [
        ("mon-fri 08:00-18:00", ["mon 08:00", "fri 17:59"], ["mon 07:59", "fri 18:00", "sat 12:00"]),
        ("sun 22:00-06:00", ["sun 22:00", "mon 05:59"], ["sun 05:00", "mon 06:00", "mon 22:30"]),
        ("fri-mon", ["sat 00:00", "mon 23:59"], ["tue 00:00", "thu 23:59"]),
        ("8:00 \N{EN DASH} 24:00", ["wed 23:59", "sun 08:00"], ["wed 00:00"]),
        ("Monday, Wed 09:00-12:00, 13:00-17:00", ["mon 13:00", "wed 09:00"], ["wed 12:30", "tue 10:00"]),
        ("weekends; weekdays 18:00-00:00", ["sat 03:00", "tue 23:59"], ["tue 00:00", "fri 17:59"]),
        ("sat 09:00-13:00, sun", ["sun 20:00"], ["sat 20:00"]),
    ],
)
def test_hours_mean_what_they_say(hours, inside, outside):
    stored = check_hours(hours)
    assert all(within(stored, at(moment)) for moment in inside)
    assert not any(within(stored, at(moment)) for moment in outside)


@pytest.mark.parametrize(
    "hours",
    ["", " ,", "9-5", "9:00-5:00", "08:00-08:00", "24:00-06:00", "08:00-25:00", "mo", "mon-tue-wed", 5],
)
def test_unclear_hours_are_refused_and_never_mean_always(hours):
    with pytest.raises(InvalidArgumentError):
        check_hours(hours)


@pytest.mark.parametrize("hours", ["08:00-18:00 mon-fri", "08:00-18:00, weekdays", "mon-fri; 08:00-18:00"])
def test_times_apart_from_their_days_do_not_open_whole_days(hours):
    with pytest.raises(InvalidArgumentError, match="days first"):
        check_hours(hours)


@given(st.sampled_from(DAYS), st.integers(0, 23), st.integers(1, 23))
def test_a_span_is_open_from_its_start_for_its_length(day, start, length):
    hours = f"{day} {start:02}:00-{(start + length) % 24:02}:00"
    week = [within(hours, at(f"{day} {start:02}:00") + timedelta(hours=step)) for step in range(7 * 24)]
    assert week == [True] * length + [False] * (7 * 24 - length)

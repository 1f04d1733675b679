from datetime import timedelta

import pytest

from tests.timeline import made_up
from viewer.case import Options, build_case
from viewer.timeline.display import TimeDisplay


@pytest.fixture(scope="module")
def case():
    return made_up.one_job(["evicted"])


def test_no_other_zone_is_claimed_while_the_submit_hosts_is_unknown(case):
    display = TimeDisplay(case, "UTC")
    assert (display.zone, display.label) == (None, "the submit host's clock")
    assert display.stamp(case.jobs[0].start) == "4 Mar 2025 09:00:00"


@pytest.mark.parametrize(
    ("zone", "hours", "label"), [("UTC", -1, "UTC"), ("+05:30", 4.5, "UTC+05:30"), ("Asia/Tokyo", 8, "Asia/Tokyo")]
)
def test_other_zones(case, zone, hours, label):
    case = build_case(case.sources, Options(zones={case.hosts[0].name: "Europe/Berlin"}))
    display = TimeDisplay(case, zone)
    assert display.moment(case.jobs[0].start) == made_up.START + timedelta(hours=hours)
    assert display.label == label


@pytest.mark.parametrize("zone", ["Mars/Olympus", "+99:00", "Europe"])
def test_a_wrong_zone_is_named(case, zone):
    with pytest.raises(ValueError, match="is not a time zone"):
        TimeDisplay(case, zone)

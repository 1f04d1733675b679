import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.timeline.axis import build_axis, fold


def axis_of(gaps, least=None, width=600):
    gaps = np.array(gaps, float)
    weights, folded = fold(gaps, np.ones(len(gaps), bool))
    least = np.zeros(len(gaps)) if least is None else np.array(least, float)
    return build_axis(np.cumsum([1000, *gaps]), weights, least, folded, width, (6, 6))


def test_short_gaps_are_to_scale_and_a_long_one_folds():
    axis = axis_of([2, 6, 36000, 4])
    two, six, hours, four = np.diff(axis.places)[1:-1]
    assert (six / two, four / two) == pytest.approx((3, 2))
    assert six < hours < 4 * six
    assert axis.folded.tolist() == [False, False, False, True, False, False]


def test_one_moment_is_spread_over_the_room_that_it_asks_for():
    axis = axis_of([600, 0, 0, 5], least=[0, 24, 24, 0])
    assert (axis.place(1600, "right") - axis.place(1600)) * 600 == pytest.approx(48)
    assert axis.time((axis.place(1600) + axis.place(1600, "right")) / 2) == 1600


@given(st.lists(st.tuples(st.sampled_from([0, 0.001, 1, 7, 600, 3e6]), st.sampled_from([0, 4, 24])), max_size=80))
def test_later_is_never_further_left(stretches):
    axis = axis_of([gap for gap, _ in stretches], [least for _, least in stretches])
    assert (axis.places[0], axis.places[-1]) == (0, 1)
    assert np.all(np.diff(axis.places) >= 0)
    for time in axis.times:
        assert axis.time(axis.place(time)) == pytest.approx(time)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.timeline.checks import LETTERING, assert_tidy, texts
from viewer.timeline.lettering import Labels, Lettering
from viewer.timeline.scene import BODY, Rect, Scene


@given(st.text("ab -/", max_size=200), st.integers(20, 300))
def test_wrapping_fits_and_loses_nothing(text, room):
    lines = LETTERING.wrap(text, BODY, room)
    assert all(LETTERING.measure(line, BODY) <= room for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_name_is_masked_before_it_is_cut_or_broken():
    lettering = Lettering(LETTERING.measure, lambda text: text.replace("confidential.example.org", "host1"))
    labels = Labels(Scene(200, 20), lettering)
    assert labels.write("confidential.example.org", BODY, "text", 0, 10, 60).text == "host1"
    assert lettering.wrap("confidential.example.org", BODY, 60) == ["host1"]


@pytest.mark.parametrize(
    ("name", "letters", "shown"),
    [
        ("192.0.2.14", 10, "192.0.2.14"),
        ("192.0.2.14", 6, "…2.14"),
        ("2001:db8::1:beef", 5, "…beef"),
        ("node7.example.org", 9, "node7"),
        ("physics-lab-042.example.org", 8, "…lab-042"),
        ("12 hosts", 5, "12 h…"),
        ("node7", 1, ""),
    ],
)
def test_a_shortened_host_keeps_the_part_that_differs(name, letters, shown):
    assert LETTERING.elide_host(name, BODY, LETTERING.measure("x" * letters, BODY) + 0.1) == shown


def test_control_characters_never_reach_a_picture():
    assert LETTERING.shown("a\x00b\x1b[0m\u202ec") == "a b [0m c"


def test_a_label_moves_aside_then_shortens_then_gives_up():
    labels = Labels(Scene(200, 20), LETTERING)
    bar = Rect(0, 0, 200, 20)
    for _ in range(4):
        labels.within(bar, ["running 10 min", "run"], BODY, "text")
    assert texts(labels.scene) == ["running 10 min", "running 10 min"]
    labels = Labels(Scene(150, 20), LETTERING)
    for _ in range(2):
        labels.within(bar._replace(width=150), ["running 10 min", "run"], BODY, "text")
    assert texts(labels.scene) == ["running 10 min", "run"]
    assert_tidy(labels.scene)

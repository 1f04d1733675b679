"""What must hold for every scene."""

from itertools import combinations

from viewer.timeline.lettering import Lettering
from viewer.timeline.scene import Badge, Box, Cells, Stroke, Symbol, Text

# A little wider than the real font, and needs no Qt.
LETTERING = Lettering(lambda text, style: len(text) * style.size * 0.56)


def texts(scene):
    return [figure.text for figure in scene.figures if isinstance(figure, Text)]


def badges(scene):
    return [figure for figure in scene.figures if isinstance(figure, Badge)]


def assert_tidy(scene):
    """No label or marker overlaps another, nothing leaves the scene, and no arrow points back in time."""
    marks = [figure for figure in scene.figures if isinstance(figure, Text | Badge | Symbol)]
    for one, other in combinations(marks, 2):
        assert not one.rect.grown(-0.01, -0.01).meets(other.rect), f"{one} overlaps {other}"
    for figure in scene.figures:
        if isinstance(figure, Text | Badge | Symbol | Box | Cells):
            assert figure.rect.width >= 0, figure
            corners = [(figure.rect.x, figure.rect.y), (figure.rect.right, figure.rect.bottom)]
        else:
            corners = figure.points
        for x, y in corners:
            assert -0.5 <= x <= scene.width + 0.5 and -0.5 <= y <= scene.height + 0.5, f"{figure} is clipped"
        if isinstance(figure, Stroke) and figure.arrow:
            assert figure.points[-1][0] >= figure.points[0][0] - 0.02, f"{figure} points back"

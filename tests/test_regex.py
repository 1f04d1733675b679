import pkgutil
import re
from importlib import import_module

import viewer
from viewer import regex


def test_every_lazy_expression_compiles():
    """A mistake in one would otherwise show only with the rare input that needs it."""
    found = []
    for module in pkgutil.walk_packages(viewer.__path__, "viewer."):
        if not module.name.startswith(("viewer.gui", "viewer.__main__")):
            for value in vars(import_module(module.name)).values():
                inside = value.values() if type(value) is dict else value if type(value) is list else [value]
                found += [each for each in inside if type(each) is regex._Lazy]
    assert len(found) > 50
    assert all(each.groups >= 0 for each in found)


def test_a_lazy_expression_keeps_its_flags():
    assert regex.lazy("a+", re.IGNORECASE).findall("bAab") == ["Aa"]

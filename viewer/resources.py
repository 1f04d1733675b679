"""Where the rules, code tables, icons, fonts and the example are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel and the .exe carry the folder inside the package; a checkout has it beside the package.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "resources"


def resource(*parts: str) -> Path:
    return _ROOT.joinpath(*parts)

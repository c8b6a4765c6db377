"""Where the documents, theme and studies that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries them in bundled/; a checkout has them beside the package.
BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

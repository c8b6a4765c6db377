"""The analyses that there are, found without importing any."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_DECLARED = re.compile(r"^@analysis\(.*\)\ndef (\w+)", re.MULTILINE)


@cache
def analysis_modules() -> dict[str, str]:
    """Return the module of each function under analyses/ that is marked `@analysis(...)`."""
    return {
        name: ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)
        for path in sorted(_PACKAGE.glob("analyses/**/*.py"))
        for name in _DECLARED.findall(path.read_text("utf-8"))
    }

"""Every Python block of the README and of docs/ runs, in order within its page."""

import re
from math import log
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
REAL_FILE = re.compile(r"[\"'](nhtsa|madrid|montgomery|agencies|formats)/")
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_the_python_of_a_page_runs(page, request, tmp_path, monkeypatch):
    text, names = PAGES[page], {}
    for folder in set(REAL_FILE.findall("".join(BLOCK.findall(text)))):
        (tmp_path / folder).symlink_to(request.getfixturevalue("real_data") / folder)
    monkeypatch.chdir(tmp_path)
    for block in BLOCK.finditer(text):
        above = "\n" * text.count("\n", 0, block.start(1))  # so that errors give the page's line
        exec(compile(above + block[1], ROOT / page, "exec"), names)


def test_the_model_that_the_architecture_page_adds_gives_a_hazard_ratio():
    source = re.search(r"^```py\n(.*?)^```$", PAGES["docs/architecture.md"], re.M | re.S)[1]
    exec(source, names := {})
    data = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": [1] * 20 + [0] * 130 + [1] * 50})
    fit = names["cloglog"](data, "y ~ x")
    assert fit.tidy(True)["estimate"].iloc[-1] == pytest.approx(log(0.5) / log(0.8))
    assert fit.marginal_effects().tidy()["estimate"].iloc[-1] == pytest.approx(0.3)
    assert "hazard ratio" in repr(fit).lower()
    names["Cloglog"].ratio = ""
    coefficients = repr(names["cloglog"](data, "y ~ x"))
    assert f"{log(log(0.5) / log(0.8)):.2f} (" in coefficients and "ratio" not in coefficients

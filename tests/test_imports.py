"""Fits run in threads, so whatever they import late is imported by one thread at a time."""

import ast
from pathlib import Path

import crashstats

PACKAGE = Path(crashstats.__file__).parent


def imports_in(tree, kind):
    holders = (node for node in ast.walk(tree) if isinstance(node, kind))
    inner = (node for holder in holders for node in ast.walk(holder))
    return {node for node in inner if isinstance(node, ast.Import | ast.ImportFrom)}


def test_every_late_import_of_a_model_holds_the_lock():
    folders = ("core", "inference", "descriptive", "scores", "models")
    trees = {
        p: ast.parse(p.read_text("utf-8")) for f in folders for p in (PACKAGE / f).rglob("*.py")
    }
    late = {path: imports_in(tree, ast.FunctionDef) for path, tree in trees.items()}
    assert any(late.values())
    assert [path.name for path in trees if late[path] - imports_in(trees[path], ast.With)] == []

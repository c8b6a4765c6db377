"""A project's own Python functions, which a study names as `analyses/mine.py:run`."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path, PurePosixPath
from threading import RLock
from traceback import walk_tb
from typing import Any

from crashstats.errors import CrashstatsError, StudyError, suggestion
from crashstats.links import leads_out_of
from crashstats.study.schema import Study

_PACKAGE = "_crashstats_project"
_importing = RLock()


def is_own(use: str | None) -> bool:
    return use is not None and (":" in use or use.endswith(".py"))


def study_code(root: Path, study: Study) -> list[Path]:
    """Return every file of the project's own code that the study runs."""
    uses = [study.exhibits, *(entry.use for entry in study.analyses.values())]
    return sorted({file for use in uses if use and is_own(use) for file in code_files(root, use)})


def code_files(root: Path, use: str) -> list[Path]:
    """Return the function's file, then each file of the project that it imports. None is run."""
    files = [_file(root, use)]
    for file in files:
        files += [one for one in dict.fromkeys(_imported(root, file)) if one not in files]
    return files


def own_doc(root: Path, use: str) -> str | None:
    """Return the function's docstring, if its file defines it."""
    body, name = ast.parse(_file(root, use).read_bytes()).body, use.rpartition(":")[2]
    defined = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == name]
    return ast.get_docstring(defined[-1]) if defined else None


@contextmanager
def own_function(root: Path, use: str) -> Iterator[Callable[..., Any]]:
    """Yield the function, freshly imported. An error in the block is put down to its line."""
    from joblib import parallel_config

    files, name = code_files(root, use), use.rpartition(":")[2]
    # A cluster's workers do not have the project's files.
    with _importing, _importable(root, files), parallel_config(backend="threading"):
        try:
            parts = files[0].relative_to(root).with_suffix("").parts
            module = import_module(".".join((_PACKAGE, *parts)))
            if not callable(function := getattr(module, name, None)):
                own = [
                    n
                    for n, v in vars(module).items()
                    if getattr(v, "__module__", "") == module.__name__
                ]
                raise StudyError(
                    f'{use}: the file has no function "{name}". {suggestion(name, own)}'
                )
            yield function
        except CrashstatsError:
            raise
        except Exception as error:  # whatever the user's code may raise
            frames = [
                (Path(f.f_code.co_filename), line) for f, line in walk_tb(error.__traceback__)
            ]
            lines = [
                f"{file.relative_to(root)}, line {line}" for file, line in frames if file in files
            ]
            raise StudyError(f"{[use, *lines][-1]}: {type(error).__name__}: {error}") from error


def _file(root: Path, use: str) -> Path:
    path, _, name = use.rpartition(":")
    if not (path.endswith(".py") and name.isidentifier()):
        raise StudyError(f'"{use}" should name a file and its function, as analyses/mine.py:run.')
    for folder in (root, root / "reports"):
        file = Path(*(folder / PurePosixPath(path)).parts)
        if not leads_out_of(root, file) and file.is_file():
            return root / file.resolve().relative_to(root.resolve())
    raise StudyError(f"{path} is not a file in the project. Its path starts at the project's top.")


def _imported(root: Path, file: Path) -> Iterator[Path]:
    with suppress(SyntaxError, ValueError):  # reported when the file is run
        for node in ast.walk(ast.parse(file.read_bytes())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            folders = [file.parent, root]
            if isinstance(node, ast.ImportFrom):
                module = node.module or ""
                names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
                folders = list(file.parents[node.level - 1 : node.level]) if node.level else folders
            for path in (f.joinpath(*name.split(".")) for f in folders for name in names):
                for one in (path / "__init__.py", path.with_name(f"{path.name}.py")):
                    if not leads_out_of(root, one) and one.is_file() and not _is_ours(one):
                        yield one


def _is_ours(file: Path) -> bool:
    """A checkout of crashstats is a project too."""
    package = Path(__file__).resolve().parent.parent
    return file.resolve().is_relative_to(package) and not file.is_relative_to(package / "bundled")


@contextmanager
def _importable(root: Path, files: list[Path]) -> Iterator[None]:
    """Let the files import each other, and forget them afterwards, since they may be edited."""
    spec = ModuleSpec(_PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(root)]
    before, path, writes = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.modules[_PACKAGE], sys.dont_write_bytecode = module_from_spec(spec), True
    sys.path += [str(files[0].parent), str(root)]
    invalidate_caches()
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, writes
        for name in set(sys.modules) - before:
            if (
                name.startswith(_PACKAGE)
                or Path(getattr(sys.modules[name], "__file__", None) or "") in files
            ):
                del sys.modules[name]

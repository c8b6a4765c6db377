"""The command line. Each command imports its work when it runs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crashstats import __version__
from crashstats.errors import CrashstatsError, suggestion

if TYPE_CHECKING:
    from crashstats.project.folder import Project

app = typer.Typer(
    help="Statistics and paper-style reports for road-crash research.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Study = Annotated[str, typer.Argument(help="A study in reports/, by name.")]
Studies = Annotated[
    list[str] | None, typer.Argument(help="Studies in reports/, by name. All, by default.")
]
Data = Annotated[
    Path | None,
    typer.Option(envvar="CRASHSTATS_DATA", help="A folder in which to look for inputs."),
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores for the fits. All, by default.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask cluster for the fits.")]


def _project(data: Path | None = None) -> "Project":
    from crashstats.project.folder import Project

    return Project.find(data)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"crashstats {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def report(
    studies: Studies = None,
    to: Annotated[str, typer.Option(help="Any of html, pdf and docx, with commas.")] = "html,pdf",
    data: Data = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compute what is out of date, and render it into _output/."""
    from crashstats.parallel import workers
    from crashstats.present.quarto import QUARTO_FORMATS
    from crashstats.project import commands

    formats = list(dict.fromkeys(name.strip().lower() for name in to.split(",")))
    for name in formats:
        if name not in QUARTO_FORMATS:
            raise CrashstatsError(f'--to has no format "{name}". {suggestion("", QUARTO_FORMATS)}')
    with workers(jobs, scheduler):
        commands.report(_project(data), studies or [], formats, print)


@app.command()
def run(
    studies: Studies = None, data: Data = None, jobs: Jobs = None, scheduler: Scheduler = None
) -> None:
    """Compute what is out of date into tables/, and render nothing."""
    from crashstats.parallel import workers
    from crashstats.project import commands

    with workers(jobs, scheduler):
        commands.run(_project(data), studies or [], print)


@app.command(hidden=True)
def prepare(data: Data = None) -> None:
    """Write the documents into generated/. Plain `quarto render` calls this first."""
    from crashstats.parallel import workers
    from crashstats.project import commands

    with workers():
        commands.prepare(_project(data), print)


@app.command("quarto-path")
def quarto_path() -> None:
    """Print where Quarto is, installing it first if there is none."""
    from crashstats.present.quarto import find_quarto

    print(find_quarto())


def main() -> None:
    try:
        app()
    except (CrashstatsError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

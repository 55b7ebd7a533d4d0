"""The command line: argument parsing and printing. Commands import the library when they run."""

import atexit
import gc
import sys
import threading
from functools import partial
from typing import Annotated

import typer

from saltree._internal.files import cause
from saltree.cli import evaluate, graphs, maps, train
from saltree.cli.output import complain
from saltree.errors import SaltreeError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(maps.demo)
app.command()(maps.run)
app.command("eval")(evaluate.evaluate)
app.command()(graphs.graph)
app.command()(graphs.inspect)
app.command()(train.train)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("saltree", version("saltree"))
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Salient object detection on image hierarchies."""
    from PIL import Image

    # As the host program, leave the size of every format to saltree's own limit.
    context.call_on_close(partial(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS))
    Image.MAX_IMAGE_PIXELS = None


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="saltree")
    except (SaltreeError, OSError) as error:
        complain(cause(error))
        sys.exit(1)


def _collect_from_now_on() -> None:
    gc.freeze()
    gc.enable()


def program() -> None:
    """Run as a process of its own."""
    # The first second goes to imports, whose objects all stay. Searching those for garbage, over
    # and over and again at the exit, would take a quarter of a short run.
    gc.disable()
    timer = threading.Timer(1.0, _collect_from_now_on)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)
    main()

"""The command line: argument parsing and printing. Commands import the library when they run."""

import atexit
import gc
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from saltree._internal.messages import cause
from saltree.cli import evaluate, graph, label, run, train
from saltree.cli.options import with_groups
from saltree.cli.output import complain, escape_what_cannot_be_printed
from saltree.errors import SaltreeError


class _Command(TyperCommand):
    """A command that gives bad input one line, in the words of its own options."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (SaltreeError, OSError) as error:
            complain(cause(error), ctx)
            raise typer.Exit(1) from None


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": run.demo,
    "run": run.run,
    "eval": evaluate.evaluate,
    "graph": graph.graph,
    "proposals": graph.proposals,
    "label": label.label,
    "inspect": graph.inspect,
    "train": train.train,
    "train-decoder": train.train_decoder,
}
for _name, _function in _COMMANDS.items():
    app.command(_name, cls=_Command)(with_groups(_function))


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
    escape_what_cannot_be_printed()
    app(arguments, prog_name="saltree")


def program() -> None:
    """Run as a process of its own."""
    # Imports make a few hundred thousand objects, which all stay. Searching those for garbage at
    # Python's usual rate, and again at the exit, would take a quarter of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    main()

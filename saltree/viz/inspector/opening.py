"""The call that opens the inspector."""

from __future__ import annotations

from pathlib import Path
from typing import Any, overload

from saltree._internal.files import PathLike, check_writable
from saltree._internal.replacing import check_not_inputs
from saltree.errors import OptionError
from saltree.graph import Hierarchy
from saltree.image import ImageLike
from saltree.image.masks import MaskLike, MaskValues
from saltree.image.streams import file_name
from saltree.models.pipeline import Pipeline
from saltree.viz.inspector.notebook import Inspector
from saltree.viz.inspector.page import write_page
from saltree.viz.inspector.subject import Subject


@overload
def inspect(source: ImageLike | Hierarchy, path: None = None, **options: Any) -> Inspector: ...
@overload
def inspect(source: ImageLike | Hierarchy, path: PathLike, **options: Any) -> None: ...
def inspect(
    source: ImageLike | Hierarchy,
    path: PathLike | None = None,
    *,
    guide: ImageLike | None = None,
    mask: MaskLike | None = None,
    object_values: MaskValues = None,
    ignore_values: MaskValues = None,
    title: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Inspector | None:
    """Explore a hierarchy, in a page that works offline or in a notebook.

    The inspector shows the map, the picture and the tree, each region's attributes, the explanation
    of any pixel or node, and your own edges, nodes and layers. It contains the picture.

    Parameters
    ----------
    source : picture, Hierarchy or saved graph
        A picture is scored first. A graph is shown as it is, unless there are `options`.
    path : path, optional
        The page to write. It ends in .html, and may hold an earlier page of the inspector.
    guide : picture, optional
        The full-size picture of a graph, which itself holds only the working size. The photo is
        then sharp, and the regions have the edges of the map that `saltree.saliency` gave.
    mask : path, PIL image, array or Mask, optional
        The true mask. It adds a view of the map's errors, and finds the best node.
    object_values, ignore_values : int or iterable of int, optional
        The mask's values for the object, and for pixels that count nowhere.
    title : str, optional
        The default is the name of the source file.
    overwrite : bool
        Also replace a file of another kind.
    **options
        Those of `saltree.saliency`.

    Returns
    -------
    Inspector or None
        Without a `path`, a `saltree.viz.Inspector`, which a notebook shows.

    Raises
    ------
    OptionError
        If the path does not end in .html, or the graph has over 20,000 regions.
    ImageError
        If the guide or the mask has another size than the picture.
    DatasetError
        If a file that is no such page would be replaced.

    Examples
    --------
    >>> import tempfile, saltree
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saltree.inspect(saltree.bpt(saltree.demo_photo(), 20), f"{folder}/cup.html")
    """
    if path is not None:
        check_writable(Path(path), ".html", overwrite)
        check_not_inputs([Path(path)], map(file_name, (source, guide, mask)))
    elif overwrite:
        raise OptionError("overwrite= needs a path")
    pipeline = Pipeline.for_files(options)
    subject = Subject.open(source, pipeline, title, guide, mask, object_values, ignore_values)
    if path is None:
        return Inspector(subject)
    write_page(subject, path, overwrite)
    return None

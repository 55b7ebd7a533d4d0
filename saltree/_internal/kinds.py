"""What a file holds, judged by its contents and never by its name."""

import re
import zipfile
import zlib
from contextlib import suppress
from typing import BinaryIO

GRAPH, MODEL, PAGE, FIGURE = "a saved graph", "a model", "an inspector page", "a figure"
DECODER = "a decoder"
#: What `saltree.export` writes, by suffix.
EXPORTS = {
    ".saltree": GRAPH,
    ".graphml": "a GraphML graph",
    ".gexf": "a GEXF graph",
    ".json": "a node-link graph",
    ".dot": "a DOT export",
    ".npz": "a graph's arrays",
}
#: Matplotlib puts this in most formats, and `save_figure` in the others.
FIGURE_MARK = "https://matplotlib.org/"

_WINDOW = 4096
_PICTURE = rb"(\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(avi|hei|mif))"
_MARK = re.escape(FIGURE_MARK).encode()
# The first that matches a file's two ends names it.
_PATTERNS = {
    FIGURE: rb"%PDF-1\.4\n%\xac\xdc \xab\xba|%% Creator: Matplotlib|"
    + rb"(%!PS|<\?xml.{,300}<svg|" + _PICTURE + rb").*" + _MARK,
    "a gray PNG": rb"\x89PNG.{21}\0",
    "a PNG with transparency": rb"\x89PNG.{21}[\x04\x06]",
    "a color PNG": rb"\x89PNG",
    "a picture": _PICTURE,
    GRAPH: rb"PK\x03\x04.{26}graph\.json",
    MODEL: rb'\s*\{.*"format"\s*:\s*"saltree-model"',
    DECODER: rb'\x08.*saltree.{,4}\{"format": "saltree-decoder"',
    PAGE: "<!doctype html>.*· saltree</title>".encode(),
    EXPORTS[".graphml"]: rb"(<\?xml[^>]*>)?\s*<graphml",
    EXPORTS[".gexf"]: rb"(<\?xml[^>]*>)?\s*<gexf",
    EXPORTS[".json"]: rb'\s*\{\s*"directed"\s*:\s*\w+,\s*"multigraph"',
    EXPORTS[".dot"]: rb"(di)?graph saltree \{",
}  # fmt: skip


def kind_of(stream: BinaryIO) -> str | None:
    """Return a phrase such as "a model", or None for what saltree does not know."""
    ends = stream.read(_WINDOW)
    stream.seek(max(len(ends), stream.seek(0, 2) - _WINDOW))
    ends += stream.read()
    with suppress(zlib.error, zipfile.BadZipFile):
        if ends.startswith(b"\x1f\x8b"):  # as in .svgz
            inner = zlib.decompressobj(31).decompress(ends[:_WINDOW], _WINDOW)
            return FIGURE if re.match(_PATTERNS[FIGURE], inner, re.DOTALL) else None
        if ends.startswith(b"MATLAB"):  # the first variable's name follows its type and shape
            first = zlib.decompressobj().decompress(ends[136:], 64)
            return "a contour map" if b"\4\0ucm2" in first else None
        if re.match(rb"PK\x03\x04.{26}\w+\.npy", ends, re.DOTALL):
            return (
                EXPORTS[".npz"] if "edge_index.npy" in zipfile.ZipFile(stream).namelist() else None
            )
    return next((kind for kind, form in _PATTERNS.items() if re.match(form, ends, re.DOTALL)), None)

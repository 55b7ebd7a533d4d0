"""A picture that is read once, and the functions that give its pixels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from PIL import Image

from saltree._internal.jit import frozen
from saltree._internal.options import check_flag
from saltree._internal.types import Array, Bools, Bytes, Floats
from saltree.errors import ImageError
from saltree.image.alpha import backdrop_for, laid_over, outlines_subject
from saltree.image.channels import sort_channels
from saltree.image.decode import checked, decode, decode_dpi
from saltree.image.decode.sources import FileLike, file_name, naming
from saltree.image.exposure import Exposure, UsedRange, used_range
from saltree.image.layers import CHANNELS, Layers, layer_part, read_layers
from saltree.image.samples import full_range, in_bands, split_alpha, three_channels


@dataclass(frozen=True, eq=False, repr=False)
class Picture(NDArrayOperatorsMixin):
    """A picture that has been read: its upright pixels, alpha, layers and exposure.

    Every function that takes a picture takes this too, and does not read it again. To NumPy it is
    its array `rgb`. A copy, a crop or a flip is a picture with the same part of each layer, and
    any other result is a plain array.

    Parameters
    ----------
    samples : ndarray, H x W x C
        Gray or sRGB in the source's own depth, and then alpha if any pixel is transparent.
    layers : mapping of str to ndarray
        Named values beside the colors, each at its own size. They are read-only.
    name : str, optional
        The path of its file.
    n_frames : int
        The number of frames or pages in its file, of which this is the first.
    dpi : (float, float), optional
        The dots per inch that its file states, across and down.

    Examples
    --------
    >>> import saltree
    >>> picture = saltree.image.Picture.read(saltree.demo_photo() // 2)
    >>> picture.shape, picture.exposure
    ((400, 600, 3), Exposure(black=0, white=32639))
    >>> saltree.cutout(picture, saltree.saliency(picture, "soh")).shape
    (400, 600, 4)
    """

    samples: Array
    layers: Mapping[str, Array] = field(default_factory=dict)
    name: str | None = None
    n_frames: int = 1
    dpi: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        views = {name: values.view() for name, values in self.layers.items()}
        for view in views.values():
            view.flags.writeable = False
        object.__setattr__(self, "layers", MappingProxyType(views))

    @classmethod
    def read(
        cls, source: ImageLike, layers: Layers | None = None, transparency: bool | None = None
    ) -> Picture:
        """Read a picture, unless it is one already.

        Parameters
        ----------
        source : path, bytes, binary file, PIL image, array or Picture
            Whatever `saltree.read_image` takes.
        layers : dict, optional
            Layers to add, as in `saltree.with_layers`.
        transparency : bool, optional
            Whether the last of two or four channels is alpha. By default its values decide.

        Returns
        -------
        Picture
            It shares the memory of an array.

        Raises
        ------
        ImageError
            If it cannot be read. The message names the file and the cause.

        Examples
        --------
        >>> import numpy as np, saltree
        >>> saltree.image.Picture.read(np.zeros((2, 3)), {"depth": np.ones((4, 6))})
        <Picture (2, 3), with depth>
        """
        check_flag("transparency", transparency, optional=True)
        picture = source if isinstance(source, Picture) else _read(source, transparency)
        given = read_layers(layers, picture.shape)
        if picture is not source and CHANNELS in given.keys() & picture.layers.keys():
            raise ImageError(f"the layer {CHANNELS!r} holds this picture's own; use another name")
        return picture.with_layers(given)

    def with_layers(self, layers: Mapping[str, Array]) -> Picture:
        """Add layers that have been read already, and so are not checked.

        Parameters
        ----------
        layers : mapping of str to ndarray
            They replace those of the same names.

        Returns
        -------
        Picture
            It shares the pixels of this one.
        """
        return replace(self, layers={**self.layers, **layers}) if layers else self

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of `rgb`."""
        return len(self.samples), self.samples.shape[1], 3

    @cached_property
    def rgb(self) -> Bytes:
        """Its 8-bit colors before its backdrop, H x W x 3, with no stretch."""
        if self.samples.dtype == np.uint8 and self.samples.shape[2] == 3:
            return np.ascontiguousarray(self.samples)
        return in_bands(self.shape, lambda rows: self._convert(rows, Exposure()))

    @property
    def visible(self) -> Bools:
        """The pixels that its alpha does not hide wholly, H x W."""
        alpha = split_alpha(self.samples)[1]
        return np.ones(self.shape[:2], bool) if alpha is None else alpha > 0

    @cached_property
    def is_cut_out(self) -> bool:
        """Whether its alpha outlines a subject, and no rectangle such as that of a photo."""
        alpha = split_alpha(self.samples)[1]
        return alpha is not None and outlines_subject(alpha)

    @property
    def exposure(self) -> Exposure:
        """The tones that ``auto_exposure=True`` takes to black and white, of 0 to 65535.

        They are its darkest and brightest visible tones. The stretch is linear, and the same for
        all channels. There are three exceptions:

        - Stray tones are ignored: those that a wide gap parts from all others, as of hot pixels,
          and far outliers in up to 0.5% of the picture. An object counts if it is a sixtieth of
          the picture wide and high, unless it is pure white in 16-bit data, as faults are marked.
        - A picture with no edge clearly above its noise, such as a wall, is not stretched.
        - On transparency, the brightest tone is raised to at most 80% of white, so that it stays
          apart from the ground. A pale subject is not stretched.
        """
        # White on black spans the range, and a stretch of the subject would blacken its shades.
        return Exposure() if self._backdrop == "black" else self._range.stretch

    @property
    def depth(self) -> Exposure:
        """The tones of black and white at the bit depth that it uses, such as 12 of 16.

        That depth is the least of 8, 10, 12, 14 and 16 bits that holds its brightest tone.
        """
        return self._range.depth if self._is_uint16 else Exposure()

    def rows(self, rows: slice, exposure: Exposure | None = None) -> Bytes:
        """Return some rows of `rgb`, stretched without a copy of the whole.

        Parameters
        ----------
        rows : slice
            Which rows.
        exposure : (int, int), optional
            The tones that become black and white. By default nothing is stretched.

        Returns
        -------
        ndarray of uint8, h x W x 3
            It may be a view of `rgb`.
        """
        # A 16-bit picture is converted anew each time, which spares it a whole 8-bit copy.
        if exposure in (None, Exposure()) and not self._is_uint16:
            return self.rgb[rows]
        return self._convert(rows, exposure or Exposure())

    def exposed(self, exposure: Exposure | None = None) -> Bytes:
        """Return all of `rgb`, stretched.

        Parameters
        ----------
        exposure : (int, int), optional
            The tones that become black and white. By default its own `exposure`.

        Returns
        -------
        ndarray of uint8, H x W x 3
            It is `rgb` itself if that needs no stretch.
        """
        exposure = exposure or self.exposure
        if exposure == Exposure():
            return self.rgb
        return in_bands(self.shape, lambda rows: self._convert(rows, exposure))

    def rgba(self, exposure: Exposure | None = None) -> Bytes:
        """Return its own colors and alpha, as a cut-out shows them.

        Parameters
        ----------
        exposure : (int, int), optional
            The tones that become black and white. By default those of its `depth`.

        Returns
        -------
        ndarray of uint8, H x W x 4
            A new array.
        """
        exposure = exposure or self.depth

        def convert(rows: slice) -> Bytes:
            colors, alpha = split_alpha(exposure.apply(self.samples[rows]))
            opacity = np.full(colors.shape[:2], 255, np.uint8) if alpha is None else alpha
            return np.dstack([three_channels(colors), opacity])

        return in_bands(self.shape, convert)

    def for_user(self) -> Any:
        """Return what a user's function of a picture gets.

        Returns
        -------
        ndarray or Picture
            The plain `rgb`, unless that would lose layers or the bits of a `depth` below 16.
        """
        return self if self.layers or self.depth != Exposure() else self.rgb

    def copy(self) -> Picture:
        """Return a picture that can be drawn on without changing this one.

        Returns
        -------
        Picture
            It has the same layers.
        """
        return replace(self)

    @property
    def _is_uint16(self) -> bool:
        return full_range(self.samples) == 65535

    @cached_property
    def _range(self) -> UsedRange:
        return used_range(self.samples)

    @cached_property
    def _backdrop(self) -> str:
        return backdrop_for(self.samples)

    def _convert(self, rows: slice, exposure: Exposure) -> Bytes:
        return laid_over(self._backdrop, exposure.apply(self.samples[rows]))

    def __repr__(self) -> str:
        layers = f", with {', '.join(self.layers)}" if self.layers else ""
        return f"<Picture {self.shape[:2]}{layers}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, (self.samples, dict(self.layers), self.name, self.n_frames, self.dpi)

    # What follows lets code that was written for an RGB array take a picture.

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        spans = key if isinstance(key, tuple) else (key,)
        is_crop = all(isinstance(span, slice) for span in spans) and spans[2:] in ((), _ALL)
        if not (is_crop and self.samples[key].size):
            return self.rgb[key]
        layers = {n: layer_part(each, spans[:2], self.shape) for n, each in self.layers.items()}
        return replace(self, samples=self.samples[key], layers=layers)

    def __setitem__(self, key: Any, values: Any) -> None:
        drawn = replace(self, samples=self.rgb.copy())
        drawn.samples[key] = values
        object.__setattr__(self, "__dict__", vars(drawn))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.rgb, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = (each.rgb if isinstance(each, Picture) else each for each in inputs)
        if any(isinstance(each, Picture) for each in options.get("out", ())):
            del options["out"]  # so `picture *= 2` gives a new array, as `picture * 2` does
        return getattr(ufunc, method)(*arrays, **options)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # With strides, Pillow's fromarray asks for `tobytes`, and not for a buffer.
        return self.rgb.__array_interface__ | {"strides": self.rgb.strides, "data": self.rgb}

    if not TYPE_CHECKING:  # or any misspelled attribute would pass

        def __getattr__(self, name):
            if name.startswith("_") or not hasattr(np.ndarray, name):
                raise AttributeError(f"a Picture has no attribute {name!r}")
            return getattr(self.rgb, name)


#: A path, a file's bytes, a binary file object, a PIL image, an array or a Picture.
ImageLike = FileLike | Image.Image | Array | Picture
_ALL = (slice(None),)


def _read(source: ImageLike, transparency: bool | None) -> Picture:
    with naming(source):
        decoded = decode(source, to_srgb=True)
        samples, channels = sort_channels(decoded, transparency)
    colors, alpha = split_alpha(samples)
    if alpha is not None and alpha.min() >= full_range(alpha):
        samples = colors
    if samples.dtype == np.uint8 and samples.shape[2] == 3:  # which is `rgb` itself
        is_shared = decoded.channels == "array" or channels is not None
        samples = frozen(samples) if is_shared else np.ascontiguousarray(samples)
    layers = {} if channels is None else {CHANNELS: channels}
    return Picture(samples, layers, file_name(source), decoded.n_frames, decoded.dpi)


def read_image(image: ImageLike, *, transparency: bool | None = None) -> Bytes:
    """Return a picture as upright 8-bit sRGB, H x W x 3.

    Transparency is laid over white, or over black if the subject itself is white or pale.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        A file is HEIC, .npy or any picture that Pillow reads. A file object is read from its
        start, and stays open. An array is H x W or H x W x C (gray, gray and alpha, RGB, RGBA), of
        bool, uint8, uint16, or floats in 0-1. It is never changed. Of a picture with other
        channels, this shows the first three; builders keep them all, as the layer "channels".
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 3
        The pixels, with no stretch. For an RGB array of uint8, a read-only view of it.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Notes
    -----
    A subject is pale if nine tenths of its pixels reach 80% of white in every channel. A pale
    rectangle with something on it, such as a printed card, stays on white.

    HDR colors in HEIC (PQ or HLG) are converted with their highlights compressed. Thumbnails are
    passed over. Masked values of more than 8 bits show as the median color. A file object is left
    at the position that it had, and a pipe can be read only once.

    ``PIL.Image.MAX_IMAGE_PIXELS`` does not limit JPEG, PNG, HEIC and .npy files, nor gray and RGB
    TIFFs of 8, 16, 32 or 64 bits, except for 8-bit RGB in LZW. It limits all other files, and AVIF
    to half as many pixels.

    By default, the last of two or four channels is alpha if one of these holds:

    - At least half of the pixels that it does not hide are 98% opaque.
    - The pixels that it hides are all black or all white. In an array or a TIFF it must also be 0
      throughout, or somewhere exceed an eighth of its range, which rules out 12-bit data.
    - It has one value everywhere, of at least 25%.

    Otherwise an array or a TIFF keeps it as data, as does any TIFF that does not mark it as alpha.
    In formats such as PNG it is enough that 1% of the visible pixels reach 90%, and a file that
    fails this too is refused.

    Of other channels, bytes and floats in 0-1 keep their brightness, and other values are scaled so
    that the largest is white. Of two channels, the first is gray. An unknown value, or a filler
    such as -9999, shows as its channel's median. Gray pages of a TIFF are channels if the file says
    so, or with ``transparency=False``. An array of more than four channels is refused if it seems
    to have them first: if its first axis is at most 4 long, or at most half of each other one.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.read_image(np.array([[0.0, 1.0]])).tolist()
    [[[0, 0, 0], [255, 255, 255]]]
    """
    return Picture.read(image, transparency=transparency).rgb


def read_rgba(image: ImageLike, *, transparency: bool | None = None) -> Bytes:
    """Return a picture as upright 8-bit RGBA, H x W x 4, with its own transparency.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        Whatever `read_image` takes.
    transparency : bool, optional
        Whether the last of two or four channels is alpha. By default its values decide.

    Returns
    -------
    ndarray of uint8, H x W x 4
        A new array of sRGB and alpha. Alpha is 255 where the picture has none.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import saltree
    >>> saltree.image.read_rgba(saltree.demo_photo()).shape
    (400, 600, 4)
    """
    return Picture.read(image, transparency=transparency).rgba(Exposure())


def read_gray(image: ImageLike) -> Floats:
    """Return a map or mask as upright H x W floats in 0-1. Transparency is laid over black.

    Color channels are averaged, and 16-bit or float values keep their precision.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        As for `read_image`, with at most four channels. A color profile is ignored.

    Returns
    -------
    ndarray of float64, H x W
        0 for black and 1 for white.

    Raises
    ------
    ImageError
        If it cannot be read. The message names the file and the cause.

    Examples
    --------
    >>> import numpy as np, saltree
    >>> saltree.read_gray(np.array([[0, 51, 255]], np.uint8)).tolist()
    [[0.0, 0.2, 1.0]]
    """
    with naming(image):
        samples = checked(decode(image).tones())
    return in_bands(samples.shape, lambda rows: _gray(samples[rows]))


def _gray(samples: Array) -> Floats:
    colors, alpha = split_alpha(samples)
    white = full_range(samples)
    gray: Floats = (colors[..., 0] if colors.shape[2] == 1 else colors.mean(axis=2)) / white
    if alpha is not None:
        gray = gray * (alpha / white)
    return gray.astype(np.float64, copy=False)


def read_dpi(image: ImageLike) -> tuple[float, float] | None:
    """Return the dots per inch that a picture's file states.

    Parameters
    ----------
    image : path, bytes, binary file, PIL image or array
        The picture. Its format's own field counts first, and then its EXIF data.

    Returns
    -------
    (float, float) or None
        Across and down the upright picture. None for an array, and for a file that states none.

    Raises
    ------
    ImageError
        If the file is no picture.

    Examples
    --------
    >>> import io, PIL.Image, saltree
    >>> PIL.Image.new("RGB", (4, 3)).save(file := io.BytesIO(), "JPEG", dpi=(300, 300))
    >>> saltree.image.read_dpi(file)
    (300.0, 300.0)
    """
    return image.dpi if isinstance(image, Picture) else decode_dpi(image)


def demo_photo() -> Bytes:
    """Return a cup of coffee, 400 x 600 x 3. The photo ships with scikit-image.

    It is by Rachel Michetti, under CC0.

    Returns
    -------
    ndarray of uint8, 400 x 600 x 3
        Its sRGB pixels.

    Examples
    --------
    >>> import saltree
    >>> saltree.demo_photo().shape
    (400, 600, 3)
    """
    from skimage import data

    photo: Bytes = data.coffee()
    return photo

"""A true mask, and its reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from saltree._internal.arrays import sample
from saltree._internal.messages import listing
from saltree._internal.types import Bools
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.image.decode.sources import named
from saltree.image.masks.names import NO_LABEL, Names, file_names, joined
from saltree.image.masks.planes import Plane, read_plane
from saltree.image.masks.rules import Convention, convention_of, find_objects, tones
from saltree.image.picture import ImageLike

#: One value of a mask's pixels, several, text such as "1,3-5" or "cup", or None for the rules.
MaskValues: TypeAlias = int | Iterable[int | str] | str | None
_VALUES = re.compile(r"(0x[0-9a-f]{1,6})|([0-9]{1,5})-([0-9]{1,5})|(-?[0-9]{1,10})", re.IGNORECASE)
_FORMS = "numbers, rising ranges and colors, such as 1,3 or 129-255 or 0xff0000"
_SAMPLE_SIZE = 32


@dataclass(frozen=True, eq=False)
class Mask:
    """A true mask that has been read. Every function that takes a mask takes this too.

    Parameters
    ----------
    objects : H x W array of bool
        The pixels of the object. Those that do not count are taken out.
    counted : H x W array of bool, optional
        The pixels that count; the others are ignored. It is None if all count.

    Raises
    ------
    ImageError
        If the arrays are not boolean, or differ in shape.

    Examples
    --------
    >>> mask = Mask.read(np.array([[1, 3, 2]]), object_values=1, ignore_values=3)
    >>> mask.objects.tolist(), mask.counted.tolist()
    ([[True, False, False]], [[True, False, True]])
    """

    objects: Bools
    counted: Bools | None = None

    def __post_init__(self) -> None:
        objects = np.ascontiguousarray(self.objects)
        counted = None if self.counted is None else np.ascontiguousarray(self.counted)
        for each in (objects, objects if counted is None else counted):
            if each.dtype != bool or each.ndim != 2 or not each.size or each.shape != objects.shape:
                raise ImageError(
                    f"a Mask holds H x W arrays of bool, of one shape; got {each.dtype} of shape "
                    f"{each.shape}. Mask.read takes any other mask"
                )
        if counted is not None and counted.all():
            counted = None
        object.__setattr__(self, "objects", objects if counted is None else objects & counted)
        object.__setattr__(self, "counted", counted)

    @staticmethod
    def read(
        mask: MaskLike, *, object_values: MaskValues = None, ignore_values: MaskValues = None
    ) -> Mask:
        """Read a mask of any ordinary kind, by the rules of the manual's page on masks.

        Parameters
        ----------
        mask : path, PIL image, array or Mask
            Black and white, gray levels, labels, a palette, one color on black, or an alpha
            channel. It is never changed.
        object_values : int, iterable of int or str, optional
            The values that mark the object, such as ``[1, 3]`` or ``"129-255"``. All others are
            background, unless they are ignored.
        ignore_values : int, iterable of int or str, optional
            The values of the pixels that count nowhere.

        Returns
        -------
        Mask
            The object, and the pixels that count.

        Raises
        ------
        ImageError
            If it cannot be read, or its meaning is in doubt, as that of a trimap or a photo is.
        OptionError
            If the values are not whole numbers, or one is both object and ignored.

        Notes
        -----
        The values are palette indices, alpha, gray as it is stored, or colors as ``0xRRGGBB``.
        Floats in 0-1 count as 0 to 255, and white in a 1-bit file is 255. With `ignore_values`
        alone, the rules read the other values. The labels of a `saltree.LabelImage` can be given
        by their names too.

        Also in doubt are an array of two channels, a palette of only the indices 0 and 255, and a
        picture whose alpha and visible pixels could both be the mask.
        """
        return MaskReader.of(object_values, ignore_values)(mask)


#: A path, a PIL image, an array, or a mask that has been read.
MaskLike: TypeAlias = ImageLike | Mask


def read_mask(
    mask: MaskLike, *, object_values: MaskValues = None, ignore_values: MaskValues = None
) -> Bools:
    """Return the object of a true mask. `Mask.read` also tells which pixels are ignored.

    Parameters
    ----------
    mask : path, PIL image, array or Mask
        Black and white, gray levels, labels, a palette, one color on black, or an alpha channel.
    object_values, ignore_values : int, iterable of int or str, optional
        The values that mark the object, and those of pixels that count nowhere.

    Returns
    -------
    H x W array of bool
        True on the object, and False on the background and on ignored pixels.

    Raises
    ------
    ImageError
        If it cannot be read, or its meaning is in doubt, as that of a trimap or a photo is.

    Examples
    --------
    >>> read_mask(np.array([[0, 1, 2]])).tolist()
    [[False, True, True]]
    """
    return Mask.read(mask, object_values=object_values, ignore_values=ignore_values).objects


def check_fits(shape: tuple[int, ...], image: tuple[int, ...], name: str = "the mask") -> None:
    """Refuse a mask or labels of another size than their picture."""
    if shape != image:
        turned = ". Pictures are read upright, by their EXIF orientation" * (shape == image[::-1])
        raise ImageError(f"{name} has shape {shape}; its image, {image}{turned}")


@dataclass(frozen=True)
class MaskReader:
    """Reads masks by the user's values, by the convention of their folder, and by the rules."""

    object_values: tuple[int | str, ...] | None = None
    ignore_values: tuple[int | str, ...] = ()
    convention: Convention | None = None
    #: The names of its folder's labels, and whether their numbers differ from those in the files.
    names: Names = field(default_factory=dict, hash=False)
    renumbers: bool = False
    #: Why its folder's files cannot be masks of one object, though they can be labels.
    doubt: str = field(default="", repr=False)

    @classmethod
    def of(cls, object_values: MaskValues = None, ignore_values: MaskValues = None) -> Self:
        """Check the user's values."""
        objects = _checked("object_values", object_values)
        ignored = _checked("ignore_values", ignore_values) or ()
        if objects == ():
            raise OptionError("object_values= is empty")
        if both := set(objects or ()).intersection(ignored):
            raise OptionError(f"{min(both, key=str)} is in both object_values= and ignore_values=")
        return cls(objects, ignored)

    def __call__(self, mask: MaskLike) -> Mask:
        self.refuse_doubt()
        if not isinstance(mask, Mask):
            return self._interpret(*self._plane(mask), named(mask))
        if self.object_values or self.ignore_values:
            raise OptionError("object_values= and ignore_values= do not apply to a Mask")
        return mask

    def refuse_doubt(self) -> None:
        if self.doubt:
            raise DatasetError(self.doubt)

    def numbers(self, values: Iterable[int | str] | None, names: Names) -> list[int]:
        """Return the user's values as the numbers of a picture whose labels have these names."""
        given, known = list(values or ()), sorted({*names.values(), *self.names.values()})
        for each in given:
            if isinstance(each, str) and each not in known:
                raise OptionError(
                    f"no label is named {each!r}; "
                    + (f"the names are {listing(known)}" if known else f"give {_FORMS}")
                )
        named = [number for number, name in names.items() if name in given]
        return named + [each for each in given if not isinstance(each, str)]

    def _plane(self, mask: ImageLike) -> tuple[Plane, Bools | None]:
        """Return the values, and the pixels that the user counts if that may not be all."""
        counted = None
        if isinstance(mask, np.ma.MaskedArray):
            counted = np.asarray(~np.atleast_3d(np.broadcast_to(mask.mask, mask.shape)).any(axis=2))
            mask = mask.filled(0)
        given = *(self.object_values or ()), *self.ignore_values
        plane = read_plane(mask, [each for each in given if isinstance(each, int)])
        ignored = self.numbers(self.ignore_values, plane.names)
        if ignored := ignored + [NO_LABEL] * (plane.kind == "labels"):
            others = ~_holds(plane, ignored)
            counted = others if counted is None else counted & others
        if counted is not None and self.object_values is None:
            # Ignored pixels take a value that is there already, so that they sway no rule.
            lowest = plane.values[counted].min() if counted.any() else 0
            plane = plane._replace(values=np.where(counted, plane.values, lowest))
        return plane, counted

    def _interpret(self, plane: Plane, counted: Bools | None, name: str = "") -> Mask:
        if self.object_values is not None:
            return Mask(_holds(plane, self.numbers(self.object_values, plane.names)), counted)
        try:
            objects, kept = find_objects(plane, self.convention)
        except ImageError as error:
            raise ImageError(f"the mask{name} is in doubt: {error}") from None
        if kept is not None:
            counted = kept if counted is None else kept & counted
        return Mask(objects, counted)

    def for_files(self, paths: Sequence[Path]) -> Self:
        """Return a reader that reads all of a folder's masks alike."""
        if any(map(file_names, sample(paths, _SAMPLE_SIZE))):
            names, renumbers = joined(list(map(file_names, paths)))
            return replace(self, names=names, renumbers=renumbers)._with_rules(paths)
        return self._with_rules(paths)

    def _with_rules(self, paths: Sequence[Path]) -> Self:
        if self.object_values is not None:
            self._require_object(paths)
            return self
        planes, framed = [], []
        for path in sample(paths, _SAMPLE_SIZE) if len(paths) > 1 else ():
            with suppress(ImageError):  # it is named when its turn comes
                plane, counted = self._plane(path)
                planes += [tones(plane.values)] if plane.kind in ("gray", "indices") else []
                framed.append(_is_frame(self._interpret(plane, counted).objects))
        if sum(framed) >= max(3, 0.75 * len(framed)):
            doubt = (
                f"in most masks of {paths[0].parent}, the object lies all round the edge: if they "
                'are black on white, pass object_values="0-128"; if not, object_values="129-255"'
            )
            return replace(self, doubt=doubt)
        return replace(self, convention=convention_of(planes))

    def _require_object(self, paths: Sequence[Path]) -> None:
        for path in paths:
            with suppress(ImageError):
                if self(path).objects.any():
                    return
        self(paths[0])  # a file that cannot be read is the better explanation
        raise DatasetError(f"no mask has any of object_values=; the first is {paths[0]}")


def _holds(plane: Plane, named_values: Sequence[int]) -> Bools:
    """Return the pixels that have any of the user's values, in which floats count as 0 to 255."""
    is_floats = plane.values.dtype.kind == "f"
    return np.isin(tones(plane.values) if is_floats else plane.values, named_values)


def _is_frame(objects: Bools) -> bool:
    """Whether the object holds more of the picture's edge than of the rest, and most of it."""
    edge = np.concatenate([objects[0], objects[-1], objects[:, 0], objects[:, -1]]).mean()
    return bool(edge > max(0.7, objects.mean()))


def _checked(name: str, values: MaskValues) -> tuple[int | str, ...] | None:
    if values is None:
        return None
    if isinstance(values, str):
        values = [value for part in values.split(",") for value in _parsed(name, part.strip())]
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not all(isinstance(value, Integral | str) for value in listed):
        raise OptionError(f"{name}= takes a whole number, a name, or several; got {values!r:.60}")
    names = {str(each) for each in listed if isinstance(each, str)}
    return *sorted(map(int, set(listed) - names)), *sorted(names)


def _parsed(name: str, text: str) -> Iterable[int | str]:
    match = _VALUES.fullmatch(text)
    if match is None and text.lstrip("_")[:1].isalpha():
        return [text]
    if match is None or (match[2] and int(match[2]) > int(match[3])):
        raise OptionError(f"{name}= takes names, or {_FORMS}; got {text!r}")
    color, first, last, number = match.groups()
    return range(int(first), int(last) + 1) if first else [int(color, 16) if color else int(number)]

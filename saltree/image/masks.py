"""The one reader of true masks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Self, TypeAlias, TypeVar

import numpy as np

from saltree._internal.types import Array, Bools
from saltree.errors import DatasetError, ImageError, OptionError
from saltree.image import mask_kinds as kinds
from saltree.image.mask_kinds import Kind
from saltree.image.mask_planes import Plane, bytes_rounded_up, color_numbers, mask_plane, read_color
from saltree.image.read import ImageLike
from saltree.image.streams import file_name

T = TypeVar("T")

#: One value of a mask's pixels, several, or None to leave them to the rules.
MaskValues: TypeAlias = int | Iterable[int] | None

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
        object_values : int or iterable of int, optional
            The values that mark the object. All others are background, unless they are ignored.
        ignore_values : int or iterable of int, optional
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
        """
        return MaskReader.of(object_values, ignore_values)(mask)


#: A path, a PIL image, an array, or a mask that has been read.
MaskLike: TypeAlias = ImageLike | Mask


@dataclass(frozen=True)
class MaskReader:
    """Reads masks by the user's values, by the usual kind of their folder, and by the rules."""

    object_values: tuple[int, ...] | None = None
    ignore_values: tuple[int, ...] = ()
    usual: Kind | None = None

    @classmethod
    def of(cls, object_values: MaskValues = None, ignore_values: MaskValues = None) -> Self:
        """Check the user's values."""
        objects = _checked("object_values", object_values)
        ignored = _checked("ignore_values", ignore_values) or ()
        if objects == ():
            raise OptionError("object_values= is empty")
        if both := set(objects or ()).intersection(ignored):
            raise OptionError(f"{min(both)} is in both object_values= and ignore_values=")
        return cls(objects, ignored)

    def for_files(self, paths: Sequence[Path]) -> Self:
        """Return a reader that reads all of a folder's masks alike."""
        if self.object_values is not None:
            self._require_object(paths)
            return self
        seen: Counter[Kind] = Counter()
        framed = 0
        for path in sample(paths) if len(paths) > 1 else ():
            with suppress(ImageError):  # it is named when its turn comes
                kind, mask = self._read(path)
                seen[kind] += 1
                framed += _is_frame(mask.objects)
        if framed >= max(3, 0.75 * seen.total()):
            raise DatasetError(
                f"in most masks of {paths[0].parent}, the object lies all round the edge, "
                "so they may be black on white; say which values are the object with object_values="
            )
        return replace(self, usual=_usual_kind(seen))

    def _require_object(self, paths: Sequence[Path]) -> None:
        for path in paths:
            with suppress(ImageError):
                if self(path).objects.any():
                    return
        self(paths[0])  # a file that cannot be read is the better explanation
        raise DatasetError(f"no mask has any of object_values=; the first is {paths[0]}")

    def __call__(self, mask: MaskLike) -> Mask:
        if not isinstance(mask, Mask):
            return self._read(mask)[1]
        if self.object_values or self.ignore_values:
            raise OptionError("object_values= and ignore_values= do not apply to a Mask")
        return mask

    def _read(self, mask: ImageLike) -> tuple[Kind, Mask]:
        listed = (*(self.object_values or ()), *self.ignore_values)
        values = mask.filled(0) if isinstance(mask, np.ma.MaskedArray) else mask
        plane = mask_plane(values, by_color=max(listed, default=0) > 255)
        try:
            kind, read = self._interpret(plane)
        except ImageError as error:
            raise ImageError(f"the mask{named(mask)} is in doubt: {error}") from None
        if isinstance(mask, np.ma.MaskedArray) and np.ndim(mask.mask):
            shows = np.asarray(~np.atleast_3d(mask.mask).any(axis=2))
            read = Mask(read.objects, shows if read.counted is None else shows & read.counted)
        return kind, read

    def _interpret(self, plane: Plane) -> tuple[Kind, Mask]:
        if self.object_values is None and not self.ignore_values:
            kind, objects = _by_rules(plane, None, self.usual)
            counted = None
        else:
            values = color_numbers(plane.values) if plane.meaning == "colors" else plane.values
            counted = ~np.isin(values, self.ignore_values)
            if self.object_values is not None or not counted.any():
                return Kind.OTHER, Mask(np.isin(values, self.object_values or ()), counted)
            kind, objects = _by_rules(plane, counted, self.usual)
        if kind is Kind.LABELS_AND_IGNORE:
            is_label = objects | (plane.values == 0)
            counted = is_label if counted is None else counted & is_label
        return kind, Mask(objects, counted)


def _by_rules(plane: Plane, counted: Bools | None, usual: Kind | None) -> tuple[Kind, Bools]:
    values, meaning = plane
    if meaning == "colors":
        return Kind.OTHER, read_color(values if counted is None else values * counted[..., None])
    if counted is not None:  # the lowest value that counts adds nothing for the rules to see
        values = np.where(counted, values, values[counted].min())
    if values.dtype != np.uint8:
        present = np.unique(values)
        if present[0] < 0:
            raise kinds.doubt(f"it spans {present[0]} to {present[-1]}, and labels start at 0")
        if present[-1] > 255:
            white = _white_of_deep(values, present)
            if white is None:
                return kinds.read_labels(values, present, usual)
            values = bytes_rounded_up(values, white)
        values = values.astype(np.uint8)
    counts = kinds.histogram(values)
    if meaning == "labels":
        return kinds.read_labels(
            values, np.flatnonzero(counts), None if usual is Kind.WHITE else usual
        )
    return (kinds.read_levels if meaning == "levels" else kinds.read_bytes)(values, counts, usual)


def _white_of_deep(values: Array, present: Array) -> int | None:
    """Return the value that is white, or None if values above 255 are labels."""
    top = int(present[-1])
    if top == 65535 or (top < 65535 and not (present % 257).any()):
        return 65535
    if top > 65535 or present.size <= 8 or kinds.are_areas(values, present):
        return None
    return 65535 if top > 65535 // 2 else top


def _is_frame(objects: Bools) -> bool:
    """Whether the object holds more of the picture's edge than of the rest, and most of it."""
    edge = np.concatenate([objects[0], objects[-1], objects[:, 0], objects[:, -1]]).mean()
    return bool(edge > max(0.7, objects.mean()))


def _usual_kind(seen: Counter[Kind]) -> Kind | None:
    labels = seen[Kind.LABELS] + seen[Kind.LABELS_AND_IGNORE]
    if labels > seen[Kind.WHITE] + seen[Kind.RANKS]:
        return Kind.LABELS_AND_IGNORE if seen[Kind.LABELS_AND_IGNORE] else Kind.LABELS
    return next((kind for kind in (Kind.RANKS, Kind.WHITE) if seen[kind]), None)


def _checked(name: str, values: MaskValues) -> tuple[int, ...] | None:
    if values is None:
        return None
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not all(isinstance(value, Integral) for value in listed):
        raise OptionError(f"{name}= takes a whole number or several; got {values!r:.60}")
    return tuple(sorted(set(map(int, listed))))


def sample(items: Sequence[T], size: int = _SAMPLE_SIZE) -> list[T]:
    """Return at most so many items, evenly spread."""
    count = min(size, len(items))
    return [items[k * len(items) // count] for k in range(count)]


def named(image: MaskLike) -> str:
    """Return a space and the path of a file, or nothing, to follow "the mask" in a message."""
    name = file_name(image)
    return f" {name}" if name else ""

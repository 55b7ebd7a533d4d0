"""The settings of the calling process that change results, and how a worker takes them on."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageFile

_turn = threading.Condition()
#: For each item at work in this process: its settings, and those to go back to.
_in_force: list[tuple["Settings", "Settings"]] = []


@dataclass(frozen=True)
class Settings:
    """What a process has only one of."""

    folder: Path | None
    pixel_limit: int | None
    reads_truncated_images: bool

    @classmethod
    def current(cls) -> "Settings":
        folder = None
        with suppress(OSError):  # it has been removed
            folder = Path.cwd()
        return cls(folder, Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Hold these for a while. Threads that need others wait their turn."""
        with _turn:
            _turn.wait_for(lambda: not _in_force or _in_force[0][0] == self)
            _in_force.append(_in_force[0] if _in_force else (self, Settings.current()))
            self._set()
        try:
            yield
        finally:
            with _turn:
                _, before = _in_force.pop()
                if not _in_force:
                    before._set()
                    _turn.notify_all()

    def _set(self) -> None:
        Image.MAX_IMAGE_PIXELS = self.pixel_limit
        ImageFile.LOAD_TRUNCATED_IMAGES = self.reads_truncated_images
        if self.folder is not None:
            with suppress(OSError):  # absolute paths do without it
                os.chdir(self.folder)

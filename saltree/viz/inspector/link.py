"""Python's end of a widget's link to its page. web/notebook/link.js is the other.

Python speaks by traits, which the page never sets. The page speaks by calls, since a notebook holds
back changes to traits while the kernel is busy, and a later cell would then overtake them.
"""

import math
import threading
import time
from typing import Any, ClassVar

import anywidget
import traitlets

from saltree.errors import SaltreeError

_PATIENCE = 2  # seconds


class LinkedWidget(anywidget.AnyWidget):
    #: The methods that the page may call.
    calls: ClassVar[tuple[str, ...]]

    markup = traitlets.Unicode().tag(sync=True)
    data = traitlets.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        # The page takes the width that it is given, and in a box it would be given none.
        super().__init__(layout={"width": "100%", "min_width": "0"}, **traits)
        #: JupyterLab has calls run on a thread of their own, beside the cells.
        self.lock = threading.RLock()
        #: Whether it has been handed out for a page that has not yet arrived.
        self.is_expected = False
        self._pages: set[str] = set()
        self._is_abandoned = False
        self._idle_since = 0.0
        self._caller: int | None = None
        self._pong = threading.Event()
        self.on_msg(self._receive)

    def catch_up(self) -> None:
        """Wait for the calls that the page has made so far, if another thread has them."""
        if not self._pages or self._caller == threading.get_ident():
            return
        self._pong.clear()
        self.send({"ping": True})
        while not self._pong.wait(_PATIENCE):
            if time.monotonic() > self._idle_since + _PATIENCE:
                # The browser has been closed. Do not wait for it again until it calls.
                self._caller = threading.get_ident()
                return

    def abandon(self) -> None:
        """Close once no page shows this. Until then, ipywidgets keeps it in memory."""
        self._is_abandoned = True
        if not self._pages and not self.is_expected:
            self.layout.close()
            self.close()

    def arrive(self, page: str) -> None:
        self._pages.add(page)
        self.is_expected = False

    def leave(self, page: str) -> None:
        self._pages.discard(page)
        if self._is_abandoned:
            self.abandon()

    def _receive(self, _widget: Any, call: dict[str, Any], _buffers: Any) -> None:
        if "pong" in call:
            self._pong.set()
        elif call["method"] in ("arrive", "leave", *self.calls):
            self._caller, self._idle_since = threading.get_ident(), math.inf
            try:
                with self.lock:
                    reply = {"result": getattr(self, call["method"])(*call["args"])}
            except Exception as error:  # raised, it would end in a log that nobody reads
                reply = {"problem": str(error) if isinstance(error, SaltreeError) else repr(error)}
            self._idle_since = time.monotonic()
            self.send({"id": call.get("id"), **reply})

"""The one way in which a function, its items and its results travel, to any kind of worker."""

import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from saltree._internal.source import source_digest
from saltree.errors import ClusterError
from saltree.parallel.import_guard import forget_imports, guarding_imports
from saltree.parallel.module_copies import NotSentError, NotSentInterrupt
from saltree.parallel.own_modules import own_among
from saltree.parallel.pickling import Message, dumps, loads
from saltree.parallel.settings import Settings, check_environment, environment_digests

_INTERPRETER = uuid.uuid4().hex


@dataclass(frozen=True)
class _Caller:
    process: tuple[str, int]
    settings: Settings
    numpy_errors: dict[str, Any]
    own_modules: set[str]
    salt: str
    environment: dict[str, str]


class Job:
    """The caller's side: a function with the state that it has at this moment."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        import numpy as np

        code, sent = dumps(function)
        self._definitions = sent.definitions
        salt = uuid.uuid4().hex
        caller = _Caller(
            (_INTERPRETER, os.getpid()),
            Settings.current(),
            dict(np.geterr()),
            own_among(list(sys.modules)),
            salt,
            environment_digests(sent.environment_variables, salt),
        )
        #: What each worker gets once, to make its `ReceivedJob`.
        self.data = pickle.dumps((_versions(), pickle.dumps(caller), code))

    def encode(self, item: Any) -> tuple[bytes, Callable[[bytes], Any]]:
        """Return what to send for an item, and the function that reads the worker's reply."""
        data, sent = dumps(item, self._definitions)

        def decode(reply: bytes) -> Any:
            result, error = loads(reply, self._definitions + sent.definitions).value
            if error is not None:
                raise error
            return result

        return data, decode


class ReceivedJob:
    """A worker's side. It holds all that the job has loaded, which therefore ends with it."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._lock = threading.Lock()
        self._loaded: tuple[_Caller, Message] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ReceivedJob, (self._data,)

    def run(self, data: bytes) -> bytes:
        """Do one item, and return the reply."""
        import numpy as np

        outcome: tuple[Any, BaseException | None]
        caller, function = self._load()
        is_caller = caller.process == (_INTERPRETER, os.getpid())  # in a cluster of threads
        with caller.settings.applied(), np.errstate(**caller.numpy_errors):
            item = loads(data, function.definitions, caller.own_modules)
            if item.has_relative_path:
                caller.settings.check_folder()
            with nullcontext() if is_caller else guarding_imports(caller.own_modules, item.copies):
                try:
                    outcome = function.value(item.value), None
                except (Exception, NotSentInterrupt) as error:
                    # Its class may be the user's, so it travels as a value.
                    outcome = None, error
        if lacking := function.copies.lacking or item.copies.lacking:
            raise NotSentError(lacking)
        return dumps(outcome, function.definitions + item.definitions)[0]

    def _load(self) -> tuple[_Caller, Message]:
        with self._lock:
            if self._loaded is None:
                versions, pickled_caller, code = pickle.loads(self._data)
                if versions != _versions():
                    raise ClusterError(
                        "a worker has another version of saltree or Python; install the same on all"
                    )
                caller = pickle.loads(pickled_caller)
                check_environment(caller.environment, caller.salt)
                forget_imports()
                with caller.settings.applied():
                    self._loaded = caller, loads(code, own_modules=caller.own_modules)
            return self._loaded


def _versions() -> tuple[Any, ...]:
    return source_digest(), sys.version_info[:2]

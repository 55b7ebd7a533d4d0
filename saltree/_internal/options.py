"""Checks of option values, so that each kind of mistake has one message.

An `optional` value may also be None.
"""

import math
from collections.abc import Collection, Hashable
from numbers import Integral, Real

from saltree.errors import OptionError


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def check_count(name: str, value: object, *, least: int = 1, optional: bool = False) -> None:
    if optional and value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number, at least {least}; got {value!r}")


def check_number(name: str, value: object, *, zero: bool = False, optional: bool = False) -> None:
    """Require a finite number above zero, or from zero up if `zero` is allowed."""
    if optional and value is None:
        return
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf or (value == 0 and not zero):
        bound = "0 or more" if zero else "above 0"
        raise OptionError(f"{name} must be a finite number, {bound}; got {value!r}")


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise OptionError(f"{name} must be a number from 0 to 1; got {value!r}")


def check_flag(name: str, value: object, *, optional: bool = False) -> None:
    if optional and value is None:
        return
    if not isinstance(value, Hashable) or value not in (True, False):
        raise OptionError(f"{name} must be True or False; got {value!r}")

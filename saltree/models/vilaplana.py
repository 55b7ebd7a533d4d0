"""The two models of V. Vilaplana, "Saliency maps on image hierarchies", 2015."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from saltree._internal.options import check_choice, check_count, check_number
from saltree._internal.parts import option_fields, plain_option, set_field, with_options
from saltree.builders import BPT
from saltree.cues import SOH, Affinity, Cue, Normalized, PartitionContrast, weigh
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.schema import SIGMA_COLOR, STACK
from saltree.models.base import Model
from saltree.models.fusion import LoopyPropagation
from saltree.models.learned_fusion import has_shipped_networks

_PAPER_TREE = {"start": "flat_zones", "cost": "area", "working_size": None}


@dataclass(frozen=True, kw_only=True, repr=False)
class _VilaplanaModel(Model):
    affinity: Affinity | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.affinity, Affinity | None):
            raise OptionError(f"affinity must be an Affinity or None; got {self.affinity!r:.60}")
        if self.affinity is not None and not isinstance(self.fusion, LoopyPropagation):
            raise OptionError(
                'sigma_color= and affinity= weigh the adjacency edges, which only fusion="lbp" uses'
            )

    def _fuse(self, regions: Regions) -> None:
        if self.affinity is not None:
            weigh(regions, self.affinity)
        super()._fuse(regions)

    def _with(self, options: dict[str, Any]) -> Self:
        is_left_open = "auto_exposure" not in options and not has_shipped_networks(self.fusion)
        model = super()._with(options)
        if is_left_open and has_shipped_networks(model.fusion):  # as every trained model does
            return replace(model, builder=with_options(model.builder, {"auto_exposure": True}))
        return model

    def _keywords(self) -> list[str]:
        return [*super()._keywords(), "sigma_color", "preset"]

    def _expanded(self, options: dict[str, Any]) -> dict[str, Any]:
        if (preset := options.pop("preset", None)) is not None:
            check_choice("preset", preset, ["paper"])
            options = self._paper(options) | options
        if (sigma := options.pop("sigma_color", None)) is not None:
            check_number("sigma_color", sigma)
            if options.get("affinity") is not None:
                raise OptionError("sigma_color= stands for an affinity=; give one of them")
            usual = getattr(self.affinity or self.cue, "distance", "sliced")
            distance = options.get("distance", usual)
            options["affinity"] = Affinity(distance, sigma)
            if "distance" not in option_fields(self.cue):
                options.pop("distance", None)
        return options

    def _paper(self, options: dict[str, Any]) -> dict[str, Any]:
        """Return those of the paper's settings that the model's parts use."""
        paper: dict[str, Any] = {}
        if isinstance(self.builder, BPT):
            paper |= _PAPER_TREE
        if isinstance(self.cue, SOH | PartitionContrast):
            paper["distance"] = "emd"
            if options.get("contrast", getattr(self.cue, "contrast", None)) != "local":
                paper["sigma2"] = 4.0
        if isinstance(self.fusion, LoopyPropagation) and "affinity" not in options:
            paper |= {"distance": "emd", "sigma_color": SIGMA_COLOR}
        return paper


@dataclass(frozen=True, kw_only=True, repr=False)
class SOHModel(_VilaplanaModel):
    """Saliency over the hierarchy: score every node, and average along ancestors.

    It writes ``soh``, its factors and ``saliency`` on the nodes. Beside the fields of its parts,
    `replace` takes ``sigma_color=s`` for ``affinity=Affinity(distance, s)``, and
    ``preset="paper"``, which follows the paper as closely as its text allows, however slowly.

    Parameters
    ----------
    builder, cue, fusion, closer_look, training, name : optional
        As in `Model`. The default cue is `saltree.cues.SOH`.
    affinity : Affinity, optional
        For the fusion "lbp", weigh the adjacency edges anew. By default they stay as they are.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, section 4.2.

    Examples
    --------
    >>> import saltree
    >>> from saltree import builders, cues, models
    >>> model = models.SOHModel(builder=builders.UCM(), cue=cues.SOH(distance="mean"))
    >>> model == models.soh.replace(hierarchy="ucm", distance="mean")
    True
    """

    attribute = "soh"

    cue: Cue = field(default_factory=SOH)


@dataclass(frozen=True, kw_only=True, repr=False)
class HPModel(_VilaplanaModel):
    """Saliency on a hierarchy of partitions: score each of a few levels, and fuse them.

    It returns the stack of levels, with ``hp``, its factors and ``saliency`` on the nodes. The
    scores are scaled to 0-1 over all levels together. `replace` takes ``sigma_color`` and
    ``preset`` as for `SOHModel`.

    Parameters
    ----------
    builder, cue, fusion, closer_look, training, name : optional
        As in `Model`. The default cue is `saltree.cues.PartitionContrast`.
    affinity : Affinity, optional
        For the fusion "lbp", weigh the adjacency edges anew. By default they stay as they are.
    levels : int or sequence of int, optional
        The number of levels from 100 to 3 regions, or the number of regions in each. A count above
        that of the leaves stands for the leaves. By default there are 6, and a stack is used as
        it is.

    References
    ----------
    V. Vilaplana, "Saliency maps on image hierarchies", 2015, section 4.1.

    Examples
    --------
    >>> import saltree
    >>> saltree.models.HPModel(levels=[50, 12, 3])(saltree.bpt(saltree.demo_photo())).structure
    'stack'
    """

    attribute = "hp"

    cue: Cue = field(default_factory=PartitionContrast)
    levels: int | Sequence[int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        set_field(self, "levels", plain_option(self.levels))
        if self.levels is not None:
            for count in self.levels if isinstance(self.levels, tuple) else [self.levels]:
                check_count("levels", count)

    def prepare(self, h: Hierarchy | Regions) -> Regions:
        h = h.graph if isinstance(h, Regions) else h
        if not isinstance(h, Hierarchy) or (self.levels is None and h.structure == STACK):
            return Regions(h)
        if isinstance(self.levels, Sequence):
            n_leaves = len(h.leaves)
            return Regions(h.levels(sorted({min(count, n_leaves) for count in self.levels})))
        return Regions(h.levels() if self.levels is None else h.levels(self.levels))

    def _scores(self) -> Cue:
        return Normalized(self.cue)


#: The model "soh".
soh = SOHModel(name="soh")
#: The model "hp".
hp = HPModel(name="hp")

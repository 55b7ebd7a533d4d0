"""A model: the settings of the steps build, score and fuse."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, Self

from saltree._internal.options import check_count, check_flag, check_number
from saltree._internal.parts import (
    NO_OPTION,
    PART,
    OwnFunction,
    option_fields,
    plain_option,
    set_field,
    walk,
    with_options,
)
from saltree.backbones import DINOv2, Network
from saltree.builders import BPT, Builder, ObjectTree
from saltree.builders.base import as_builder
from saltree.builders.closer_look import Viewer
from saltree.cues import Affinity, Normalized, score, weigh
from saltree.cues.base import as_cue, needs_of
from saltree.cues.needs import holds, provide
from saltree.errors import OptionError
from saltree.graph import Hierarchy, Regions
from saltree.graph.operations.expose import exposed
from saltree.graph.schema import EMBEDDING, FUSION, STACK, forget_derivation
from saltree.image import ImageLike, Picture
from saltree.models.closer_look import ANY_SIZE, look_at_any_size, look_at_large_photo
from saltree.models.estimate import note_estimate
from saltree.models.fusion.base import Fusion, LoopyPropagation, Mean, as_fusion
from saltree.models.fusion.fuse import confine_saliency, fuse
from saltree.models.kong import reinforce
from saltree.models.learned.cue import Learned, OnCopy
from saltree.models.options import changed_copy, check_for_built


@dataclass(frozen=True, kw_only=True, repr=False)
class Model:
    """A saliency model: a builder makes the graph, a cue scores it, and a fusion joins the scores.

    A model cannot be changed; `replace` gives a changed copy. Pass one to `saltree.saliency`,
    `saltree.compare` or `saltree.save_model`. Calling it on a hierarchy, with any options of
    `replace`, runs `score` and `fuse` on that graph and returns the scored one.

    Parameters
    ----------
    builder : Builder
        What makes the hierarchy of a picture. By default, a BPT of 100 leaves.
    cue : Cue or None
        What scores the nodes. With None and no `function`, a graph stays as it is.
    fusion : Fusion
        What joins the scores. By default, their mean along ancestors.
    function : callable, optional
        Your own ``function(h, ...)``, in place of the cue and the fusion. It returns a hierarchy
        whose nodes have a ``saliency`` in 0-1, and its keywords are options of the model.
    network : Network, optional
        What gives the nodes the attributes that the cue needs, where a graph lacks them. By
        default that is the builder's network if the cue names it, and else the shipped one.
    auto_exposure : bool, optional
        Stretch each picture's tones to the full range, so that exposure and bit depth do not
        matter. Of a graph that was built without that, the cue scores a stretched copy. It is on
        in a trained model. By default it is left to the builder.
    closer_look : bool or "any_size"
        With True, look again at the subject of a photo of a megapixel or more, for its thin parts.
        With "any_size", take the step `saltree.look_closer` for a small subject in any picture,
        and for the parts of a panorama. It needs an object tree, and there it is True in a trained
        model.
    levels : int, sequence of int or "auto", optional
        Score a stack of cuts in place of the tree, and scale the scores to 0-1 over all levels
        together. Give the number of levels from 100 to 3 regions, or the number of regions in
        each. A count above that of the leaves stands for the leaves. "auto" takes six levels, or
        a stack as it is.
    affinity : Affinity, optional
        For the fusion "lbp", weigh the adjacency edges anew. By default they stay as they are.
    reinforcement : float, optional
        After the fusion, multiply each node by its pixels' mean of exp(-r^2 / reinforcement), and
        stretch the map. Here r is the distance from the saliency-weighted center, in an image that
        spans 0-1. The factor stays on the nodes as ``reinforcement``.
    attribute : str
        The node attribute for the cue's scores. It is ``probability`` in a trained model.
    training : dict
        For a trained model: the number of images, the seed and the validation scores.
    name : str
        What tables call it.

    Examples
    --------
    >>> import saltree
    >>> model = saltree.models.get_model("boosted")
    >>> central = model.replace(cue=model.cue * saltree.cues.CenterPrior(), n_regions=150)
    >>> central.builder.n_regions, central.name
    (150, 'boosted * center_prior')
    >>> saltree.saliency(saltree.demo_photo(), central).shape
    (400, 600)
    """

    builder: Builder = field(default_factory=BPT, metadata=PART)
    cue: Any = field(metadata=PART)
    fusion: Fusion = field(default_factory=Mean, metadata=PART)
    function: OwnFunction | None = field(default=None, metadata=PART | NO_OPTION)
    network: Network | None = field(default=None, metadata=PART | NO_OPTION)
    auto_exposure: bool | None = None
    closer_look: bool | Literal["any_size"] = False
    levels: int | Sequence[int] | Literal["auto"] | None = None
    affinity: Affinity | None = None
    reinforcement: float | None = None
    attribute: str = field(default="score", repr=False, metadata=NO_OPTION)
    training: Mapping[str, Any] = field(
        default_factory=dict, repr=False, compare=False, metadata=NO_OPTION
    )
    name: str = field(default="model", repr=False, compare=False, metadata=NO_OPTION)

    def __post_init__(self) -> None:
        set_field(self, "builder", as_builder(self.builder))
        set_field(self, "fusion", as_fusion(self.fusion))
        set_field(self, "levels", plain_option(self.levels))
        if self.cue is not None:
            set_field(self, "cue", as_cue(self.cue))
        if callable(self.function):
            set_field(self, "function", OwnFunction(self.function))
        if self.auto_exposure is not None:
            check_flag("auto_exposure", self.auto_exposure)
            if "auto_exposure" in option_fields(self.builder):
                exposure = {"auto_exposure": self.auto_exposure}
                set_field(self, "builder", with_options(self.builder, exposure))
        self._set_network()
        self._check()

    @cached_property
    def _needs(self) -> dict[str, str | None]:
        """What the cue asks for, and the features of the builder that it was trained on."""
        network = getattr(self.builder, "network", None)
        if not (isinstance(network, Network) and network.name):
            return needs_of(self.cue)
        learned = (each for each in walk(self.cue) if isinstance(each, Learned))
        vectors = {name.partition("[")[0] for each in learned for name in each.feature_names or ()}
        trained_on = sorted(vectors & {network.features, EMBEDDING})
        return dict.fromkeys(trained_on, network.name) | needs_of(self.cue)

    def _set_network(self) -> None:
        """Hold DINOv2 if the cue needs it, so that ``backbone=`` and ``device=`` can reach it."""
        needed = [self._network(name) for name in self._needs.values() if name]
        if self.network is None:
            large = (each for each in needed if isinstance(each.backbone, DINOv2))
            set_field(self, "network", next(large, None))
        elif self.network not in needed and None not in self._needs.values():
            raise OptionError(
                f"the cue needs nothing of {self.network}. A backbone of your own needs a model "
                "that is trained on it: see saltree.cues.BackboneFeatures"
            )

    def _check(self) -> None:
        if self.cue is not None and self.function is not None:
            raise OptionError("a function takes the place of the cue; pass cue=None")
        if self.cue is None and (self.fusion != Mean() or self.reinforcement is not None):
            raise OptionError("without a cue there is no fusion, and no reinforcement")
        if not isinstance(self.closer_look, str) or self.closer_look != ANY_SIZE:
            check_flag(f'closer_look, if not "{ANY_SIZE}",', self.closer_look)
        if self.closer_look and (type(self.builder) is not ObjectTree or not self.scores):
            raise OptionError('a closer_look needs hierarchy="object_tree" and scores')
        if self.levels not in (None, "auto"):
            for count in self.levels if isinstance(self.levels, tuple) else [self.levels]:
                check_count("levels", count)
        if not isinstance(self.affinity, Affinity | None):
            raise OptionError(f"affinity must be an Affinity or None; got {self.affinity!r:.60}")
        if self.affinity is not None and not isinstance(self.fusion, LoopyPropagation):
            raise OptionError(
                'sigma_color= and affinity= weigh the adjacency edges, which only fusion="lbp" uses'
            )
        check_number("reinforcement", self.reinforcement, optional=True)

    def __repr__(self) -> str:
        shown = (f.name for f in fields(self) if f.repr and getattr(self, f.name) != f.default)
        return "Model(\n" + "".join(f"    {k}={getattr(self, k)!r},\n" for k in shown) + ")"

    def __call__(self, h: Hierarchy | Regions, **options: Any) -> Hierarchy:
        model = self.replace(**options)
        check_for_built(model, options)
        regions = model.score(h)
        model.fuse(regions)
        scored: Hierarchy = regions.graph
        return scored

    @property
    def scores(self) -> bool:
        """Whether it has a cue or a function, as every model but "none" does."""
        return self.cue is not None or self.function is not None

    def replace(self, **options: Any) -> Self:
        """Return a changed copy.

        The copy loses the validation scores. With another cue it is named after that cue, and
        it keeps its record of training only if it still holds what was trained.

        Parameters
        ----------
        **options
            ``builder`` (or ``hierarchy``), ``cue`` and ``fusion`` replace a whole part. A builder
            that is given by name has its own defaults, and a fusion that is given by name keeps
            the settings that it shares with the old one. Any other keyword sets the field of that
            name, in the model or in its parts. ``sigma_color=s`` is short for
            ``affinity=Affinity(distance, s)``. For "soh" and "hp", ``preset="paper"`` follows the
            paper as closely as its text allows, however slowly.

        Returns
        -------
        Model
            The copy.

        Raises
        ------
        OptionError
            If no part takes an option, or its value is out of range.
        """
        copy: Self = changed_copy(self, options)
        return copy

    def build(self, image: ImageLike) -> Hierarchy:
        """Make the hierarchy of a picture, with the closer look if the model takes one.

        Parameters
        ----------
        image : path, PIL image or array
            The picture.

        Returns
        -------
        Hierarchy
            A new graph.
        """
        if not (self.closer_look and isinstance(self.builder, ObjectTree)):
            return self.builder(image)
        viewer = Viewer(self.builder, Picture.read(image))
        if self.closer_look == ANY_SIZE:
            return look_at_any_size(viewer)
        return look_at_large_photo(viewer, self)

    def score(self, h: Hierarchy | Regions) -> Regions:
        """Write the cue's scores and their factors on the nodes, after what the cue needs there.

        Parameters
        ----------
        h : Hierarchy, or its Regions
            A graph of the model's builder, or any other.

        Returns
        -------
        Regions
            The read of the scored graph. That is `h`, or with `levels` a stack of its cuts.
        """
        regions = self._prepared(h)
        if self.function is not None:
            return Regions(_called(self.function, regions.graph))
        if self.cue is not None:
            cue = self.cue if self.levels is None else Normalized(self.cue)
            cue = OnCopy(cue, exposed) if self.auto_exposure else cue
            score(regions, cue, self.attribute, factors=True)
        return regions

    def fuse(self, h: Hierarchy | Regions) -> None:
        """Join the scores into the attribute ``saliency``, and keep its map within 0-1.

        The graph attribute ``expected_iou`` then estimates how right that map is.

        Parameters
        ----------
        h : Hierarchy, or its Regions
            What `score` has returned.
        """
        regions = Regions.of(h)
        if self.cue is not None:
            self._join(regions)
        if self.scores:
            note_estimate(regions)

    def _join(self, regions: Regions) -> None:
        if self.affinity is not None:
            weigh(regions, self.affinity)
        fuse(regions, self.attribute, self.fusion)
        if not self.fusion.stretch:
            confine_saliency(regions)
        if self.reinforcement is not None:
            reinforce(regions, self.reinforcement)
        notes = regions.graph.graph
        notes[FUSION] = notes[FUSION] | {"model": self.name}  # for the inspector

    def _prepared(self, h: Hierarchy | Regions) -> Regions:
        """Read the graph that the cue scores, and give its nodes what the cue needs."""
        regions = Regions.of(h if self.levels is None else _stack(h, self.levels))
        for attribute, name in self._needs.items():
            network = self._network(name) if name else self.network
            if network is not None and not holds(regions, attribute, network):
                seen = exposed(regions) if self.auto_exposure else regions
                provide(regions, attribute, network, seen)
        return regions

    def _network(self, name: str) -> Network:
        held = self.network, getattr(self.builder, "network", None)
        fitting = (each for each in held if isinstance(each, Network) and each.name == name)
        return next(fitting, None) or Network(name)


def _stack(h: Hierarchy | Regions, levels: int | Sequence[int] | str) -> Hierarchy | Regions:
    graph = h.graph if isinstance(h, Regions) else h
    if not isinstance(graph, Hierarchy):  # the read names what is wrong with it
        return h
    if isinstance(levels, str):
        return h if graph.structure == STACK else graph.levels()
    if isinstance(levels, int):
        return graph.levels(levels)
    return graph.levels(sorted({min(count, len(graph.leaves)) for count in levels}))


def _called(own: OwnFunction, h: Hierarchy) -> Hierarchy:
    forget_derivation(h)  # the function may leave none of its own
    try:
        scored = own.function(h, **own.options)
    except AttributeError as error:
        if error.obj is not h:
            raise
        raise OptionError(
            f"a function as a model gets the whole hierarchy, which has no {error.name!r}; "
            "if it scores one region, make it a cue with saltree.cue"
        ) from error
    if not isinstance(scored, Hierarchy):
        raise OptionError(f"a model must return the scored Hierarchy; got {scored!r:.60}")
    return scored

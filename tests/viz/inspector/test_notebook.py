"""The live inspector, from Python alone."""

import gc
import json
import sys
import weakref

import numpy as np
import pytest
from PIL import Image

import saltree
from saltree.errors import DatasetError, HierarchyError, OptionError
from tests import pictures

pytest.importorskip("anywidget")

CENTER = {"point": [24, 32], "label": True}


def mark(view, *marks):
    """Do as the page does."""
    view.widget.edit(view.widget.marks, [*view.widget.marks, *marks])


@pytest.mark.parametrize("model", ["soh", "hp", "logistic"])
def test_the_mask_is_that_of_the_chosen_nodes(scene, model):
    view = saltree.inspect(scene, model=model)
    h = view.graph
    assert (view.nodes, view.selection()) == ([], None)
    for nodes in ([0, h.root - 1], [h.root]):
        view.nodes = np.array(nodes)
        assert view.nodes == nodes
        assert np.array_equal(view.mask(), np.any([h.mask(node) for node in nodes], axis=0))


def test_with_nothing_marked_or_chosen_there_is_no_mask(tree):
    view = saltree.inspect(tree)
    with pytest.raises(OptionError, match="nothing is marked or chosen"):
        view.mask()
    mark(view, {"point": [3, 3], "label": False})
    assert not view.mask().any()
    view.widget.marks = []
    with pytest.raises(OptionError, match="nothing is marked or chosen"):
        view.mask()


@pytest.mark.parametrize("length", [5, 30])
def test_strokes_on_both_sides_of_an_object_are_not_joined_across_it(length):
    picture, disc = pictures.scene((96, 128))
    view = saltree.inspect(picture, model="soh")
    left, right = ([[48, column], [48 + length, column]] for column in (4, 123))
    made = [
        {"point": [40, 64], "label": True},
        *({"line": s, "label": False} for s in (left, right)),
    ]
    mark(view, *made)
    marks = json.loads(json.dumps(view.marks))
    assert marks == {"marks": made}
    by_kind = [view.marks[kind] for kind in ("clicks", "box", "foreground", "background")]
    assert by_kind == [[[40, 64, True]], None, [], [left, right]]
    assert view.mask()[disc].mean() > 0.98
    np.testing.assert_array_equal(saltree.select(view.graph, **marks), view.selection())
    corrected = saltree.correct(view.graph, **marks)
    assert corrected[disc].mean() > 0.8
    assert (corrected[40, 64], corrected[50, 4], corrected[50, 123]) == pytest.approx((1, 0, 0))


def test_bad_nodes_are_refused_and_a_bad_mark_is_told_in_the_widget(tree):
    view = saltree.inspect(tree.subtree(tree.root - 1))
    with pytest.raises(HierarchyError, match="999"):
        view.nodes = [999]
    with pytest.raises(OptionError, match="a list"):
        view.nodes = 3
    mark(view, {"point": np.argwhere(view.graph.labels < 0)[0].tolist(), "label": True})
    with pytest.raises(OptionError, match="outside this subtree"):
        view.mask()
    assert "outside this subtree" in view.widget.selection["problem"]


@pytest.mark.parametrize("newer", [True, False])
@pytest.mark.parametrize("older", [{"point": [24, 32]}, {"line": [[24, 28], [24, 36]]}])
def test_the_newer_mark_wins(tree, older, newer):
    view = saltree.inspect(tree)
    mark(view, older | {"label": not newer}, {"line": [[24, 26], [24, 38]], "label": newer})
    assert set(view.mask()[24, 26:39]) == {newer}
    assert np.array_equal(view.selection(), saltree.select(tree, view.marks["marks"]))


def test_the_selection_stays_as_it_is_shown_until_a_refresh(tree):
    view = saltree.inspect(tree)
    mark(view, CENTER)
    shown = view.selection()
    for _, _, data in tree.edges(data=True):
        data["weight"] = 1e-3
    edited = saltree.select(tree, [CENTER])
    assert not np.array_equal(edited, shown)
    assert np.array_equal(view.selection(), shown)
    view.refresh()
    assert np.array_equal(view.selection(), edited)


def test_marks_come_back_from_their_file_and_only_for_their_picture(tree, tmp_path):
    path = tmp_path / "new/marks.json"
    mark(saltree.inspect(tree, marks=path), CENTER)
    assert saltree.inspect(tree, marks=path).marks["marks"] == [CENTER]
    with pytest.raises(DatasetError, match="holds the marks of 'Hierarchy'"):
        saltree.inspect(tree, marks=path, title="b.jpg")


def test_an_inspector_holds_no_pixels_of_a_file_and_goes_with_its_page(scene, tmp_path):
    Image.fromarray(scene).save(tmp_path / "a.png")
    view = saltree.inspect(tmp_path / "a.png", model="soh", working_size=30)
    (tmp_path / "a.png").unlink()
    mark(view, CENTER)
    assert np.array_equal(view.selection(), saltree.select(view.graph, [CENTER], guide=scene))
    graph, widget = weakref.ref(view.graph), weakref.ref(view.widget)
    widget().arrive("page")
    del view
    gc.collect()
    widget().leave("page")  # so it still served the page
    gc.collect()
    assert (graph(), widget()) == (None, None)


def test_without_anywidget_it_is_a_page_that_names_the_extra(tree, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    view = saltree.inspect(tree, title='"><script>')
    assert view._repr_mimebundle_()["text/html"].count("<") == 2
    with pytest.raises(OptionError, match="extra notebook"):
        view.mask()

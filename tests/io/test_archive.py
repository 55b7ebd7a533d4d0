import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import saltree
from saltree.errors import FormatError
from tests import pictures

FORMAT_1 = Path(__file__).parents[1] / "released" / "format-1.saltree"

KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary(max_size=4)
NUMBERS = hnp.boolean_dtypes() | hnp.integer_dtypes() | hnp.floating_dtypes()
VALUES = st.recursive(
    KEYS
    | st.floats()
    | hnp.arrays(NUMBERS, hnp.array_shapes(min_side=0, max_side=2))
    | NUMBERS.flatmap(hnp.from_dtype),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=2)
        | st.sets(KEYS, max_size=1)
    ),
    max_leaves=4,
)


def contents(h):
    """Everything in a graph, as text that tells types apart."""
    edges = sorted((min(u, v), max(u, v), repr(data)) for u, v, data in h.edges(data=True))
    return (
        repr(sorted(h.graph.items())),
        repr(list(h.nodes(data=True))),
        edges,
        h.graph["picture"],
        h.graph["labels"],
    )


@given(
    pictures.trees() | pictures.trees().map(lambda h: h.levels(3)) | pictures.pyramids(),
    KEYS,
    VALUES,
)
def test_a_loaded_graph_is_equal_and_gives_the_same_map(tmp_path_factory, h, name, value):
    path = tmp_path_factory.mktemp("archive") / "a.saltree"
    saltree.models.soh(h)
    h.nodes[0][name] = h.graph["note"] = value
    for u, v, kind in list(h.edges(data="kind"))[::3]:
        h.edges[u, v][name] = value
        if kind == "adjacency":
            h.remove_edge(u, v)
    saltree.save(h, path)
    back = saltree.load(path)
    assert contents(back) == contents(h)
    for fusion in ("mean", "lbp"):
        np.testing.assert_array_equal(
            *(saltree.saliency(g, "soh", fusion=fusion) for g in (path, h))
        )


def test_format_1_opens_whole():
    h = saltree.load(FORMAT_1)
    h.validate()
    assert sorted(h.tree.edges) == [(3, 0), (3, 2), (4, 1), (4, 3)]
    assert h.labels.tolist() == [[0, 0, 1], [2, 2, 1]]
    assert h.picture.rgb.ravel().tolist() == list(range(0, 180, 10))
    assert h.nodes[3]["bbox"] == (0, 0, 2, 2)
    assert h.edges[1, 3]["boundary"] == 2
    assert repr(h.nodes[0]["mine"]) == repr(
        [np.array([1, 2], np.float32), np.True_, None, {1: "é"}, float("inf")]
    )
    assert saltree.explain(h, pixel=(0, 2)).value == pytest.approx(
        saltree.render(h)[0, 2], abs=1e-6
    )


def rewritten(folder, name, change):
    path = folder / "changed.saltree"
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("graph.json", lambda b: json.dumps(json.loads(b) | {"version": 2}), "version 2.*upgrade"),
        (
            "graph.json",
            lambda b: json.dumps(json.loads(b) | {"image_shape": [1, 1]}),
            "do not agree",
        ),
        ("graph.json", lambda b: b.replace(b'"<f4"', b'"|O"'), "unknown array type"),
        ("labels.npy", lambda b: b[:-4] + (-5).to_bytes(4, "little", signed=True), "do not agree"),
        ("pixels.npy", lambda b: pickle.dumps([1]), "is damaged"),
    ],
)
def test_a_wrong_file_gets_the_cause(tmp_path, name, change, cause):
    with pytest.raises(FormatError, match=f"changed.saltree.*{cause}"):
        saltree.load(rewritten(tmp_path, name, change))


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    whole, path, expected = (
        FORMAT_1.read_bytes(),
        tmp_path / "a.saltree",
        contents(saltree.load(FORMAT_1)),
    )
    for place in range(0, len(whole), 11):
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            path.write_bytes(damaged)
            try:
                h = saltree.load(path)
            except FormatError:
                continue
            assert contents(h) == expected


def test_a_failed_save_names_the_attribute_and_keeps_the_old_file(tree, tmp_path):
    path = tmp_path / "a.saltree"
    saltree.save(tree, path)
    before = path.read_bytes()
    tree.nodes[7]["tool"] = print
    with pytest.raises(FormatError, match="'tool' of node 7"):
        saltree.save(tree, path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_empty_numpy_text_is_kept(tree, tmp_path):
    tree.nodes[0].update(text=np.str_(""), data=np.bytes_(b""))
    saltree.save(tree, tmp_path / "a.saltree")
    assert saltree.load(tmp_path / "a.saltree").nodes[0] == tree.nodes[0]

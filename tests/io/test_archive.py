import io
import json
import pickle
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import saltree
from saltree.errors import FormatError, HierarchyError
from saltree.io.archive import encode_archive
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
    return (
        repr(h.graph),
        repr(list(h.nodes(data=True))),
        repr(list(h.edges(data=True))),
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


def test_format_1_gets_todays_records(tmp_path):
    strengths = {"dict": [["inclusion", 0.3]]}

    def add_attributes(text):
        document = json.loads(text)
        document["graph"]["rows"][0][-1]["dict"] += [["method", "bp"], ["strengths", strengths]]
        for names in document["nodes"]["names"]:
            names += ["soh.mine", "soh.note"]
        for row in document["nodes"]["rows"]:
            row += [0.5, "no factor"]
        return json.dumps(document)

    h = saltree.load(rewritten(tmp_path, "graph.json", add_attributes))
    assert h.graph["fusion"]["settings"] == {"inclusion": 0.3}
    assert "strengths" not in h.graph["fusion"]
    factors = ["soh.boundary_prior", "soh.center_prior", "soh.global_contrast", "soh.mine"]
    assert h.graph["factors"] == {"soh": factors}
    assert contents(saltree.load(encode_archive(h))) == contents(h)


def rewritten(folder, name, change, source=FORMAT_1, method=zipfile.ZIP_STORED):
    path = folder / "changed.saltree"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w", method) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.fixture
def format_2(tree):
    layers = {"depth": np.ones(tree.picture.rgb.shape[:2])}
    tree.graph["picture"] = replace(tree.picture, layers=layers)
    return io.BytesIO(encode_archive(tree))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("graph.json", lambda b: json.dumps(json.loads(b) | {"version": 3}), "version 3.*upgrade"),
        (
            "graph.json",
            lambda b: json.dumps(json.loads(b) | {"image_shape": [1, 1]}),
            "do not agree",
        ),
        ("graph.json", lambda b: b.replace(b'"<f4"', b'"|O"'), "unknown array type"),
        ("labels.npy", lambda b: b[:-4] + (-5).to_bytes(4, "little", signed=True), "do not agree"),
        ("pixels.npy", lambda b: pickle.dumps([1]), "is damaged"),
        ("pixels.npy", lambda b: npy(np.array([print])), "no array of numbers"),
    ],
)
def test_a_wrong_file_gets_the_cause(tmp_path, name, change, cause):
    with pytest.raises(FormatError, match=f"changed.saltree.*{cause}"):
        saltree.load(rewritten(tmp_path, name, change))


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        (lambda d: d["ends"][1], lambda a: a + 100, "what is not there"),
        (lambda d: d["ends"][0], lambda a: a.astype(int) - 1, "what is not there"),
        (lambda d: d["ends"][0], np.zeros_like, "an edge twice"),
        (lambda d: d["ends"][0], lambda a: a[1:], "do not agree"),
        (lambda d: d["names"][1], np.zeros_like, "a node or an edge twice"),
        (lambda d: d["nodes"]["group"], lambda a: a[1:], "22 values in place of 23"),
        (lambda d: "layers/0.npy", lambda a: a[1:], "layer 'depth'"),
    ],
)
def test_arrays_that_do_not_agree_are_refused(tmp_path, format_2, member, change, cause):
    name = member(json.loads(zipfile.ZipFile(format_2).read("graph.json")))
    path = rewritten(tmp_path, name, lambda b: npy(change(np.load(io.BytesIO(b)))), format_2)
    with pytest.raises(FormatError, match=cause):
        saltree.load(path)


@pytest.mark.parametrize(
    ("name", "change", "method"),
    [
        ("graph.json", lambda b: b + b" " * 20_000_000, zipfile.ZIP_DEFLATED),
        ("graph.json", lambda b: b, zipfile.ZIP_BZIP2),
        ("graph.json", lambda b: b.replace(b'"n_nodes":23', b'"n_nodes":2300000000'), 0),
        ("graph.json", lambda b: b.replace(b'.npy"],2]', b'.npy"],2000000000]'), 0),
        ("pixels.npy", lambda b: b.replace(b"(48, 64, 3), }      ", b"(48000, 64000, 3), }"), 0),
    ],
)
def test_a_stated_size_allocates_nothing(tmp_path, format_2, name, change, method):
    path = rewritten(tmp_path, name, change, format_2, method)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError):
            saltree.load(path)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_a_flat_picture_is_not_taken_for_a_bomb():
    h = saltree.from_merges(np.zeros((1500, 1500), np.uint8), np.zeros((1500, 1500), int), [])
    assert contents(saltree.load(encode_archive(h))) == contents(h)


@pytest.mark.parametrize("version", [1, 2])
def test_damage_anywhere_is_refused_or_harmless(version):
    small = saltree.bpt(pictures.noise((4, 5)), 10, start="pixels")
    whole = FORMAT_1.read_bytes() if version == 1 else encode_archive(small)
    expected = contents(saltree.load(whole))
    for place in range(0, len(whole), 11 * version):
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            try:
                h = saltree.load(damaged)
            except FormatError:
                continue
            assert contents(h) == expected


def alike(values):
    """Enough values of one kind to be stored as an array."""
    return st.lists(values, min_size=23, max_size=23)


@given(
    st.sampled_from([st.integers(), st.integers(-(2**63), 2**63 - 1), st.floats(), st.text(), KEYS])
    .flatmap(lambda one: st.sampled_from([one, st.tuples(one, one), st.lists(one, max_size=1)]))
    .flatmap(alike)
    | st.tuples(NUMBERS, hnp.array_shapes(min_dims=0, min_side=0, max_side=2)).flatmap(
        lambda form: alike(hnp.arrays(*form)) | alike(hnp.from_dtype(form[0]))
    )
)
def test_a_whole_column_keeps_its_types(values):
    h = saltree.bpt(pictures.noise((4, 5)), 12, start="pixels")
    for data, value in zip(h.nodes.values(), values, strict=True):
        data["mine"] = value
    assert contents(saltree.load(encode_archive(h))) == contents(h)


@pytest.mark.parametrize(
    "value",
    [
        *(
            True,
            -128,
            128,
            -129,
            2**63,
            -0.0,
            "\ud800",
            (1, 2.0),
            [0.5],
            (),
            ((1,),),
            np.float64(1),
        ),
        *(
            np.str_("a"),
            np.ones((2, 2), ">f4").T,
            np.array(1),
            np.ones(2, "M8[s]"),
            np.ones(1, "c8"),
        ),
    ],
    ids=repr,
)
def test_a_value_on_every_node_keeps_its_type(tree, value):
    for data in tree.nodes.values():
        data["mine"] = value
    back = saltree.load(encode_archive(tree))
    assert contents(back) == contents(tree)
    assert not isinstance(value, np.ndarray) or back.nodes[0]["mine"].flags.writeable


def test_own_nodes_edges_and_layers_are_kept(tree):
    names = ["sky", "1", ("frame", 2), -1, 2**70, 0.5, b"x", frozenset([1]), np.int16(99)]
    for k, name in enumerate(names):
        tree.add_node(name, **{"area": None, f"own{k}": k})
        tree.add_edges_from([(name, k), (name, name)], kind=("mine", k))
    tree.nodes[0][1], tree.nodes[1][True], tree.nodes[2][1.0] = "int", "bool", "float"
    shape = tree.picture.rgb.shape[:2]
    layers = {"../é\0": np.full(shape, np.nan), "": np.arange(2.0) * np.ones((*shape, 2))}
    tree.graph["picture"] = replace(tree.picture, layers=layers)
    back = saltree.load(io.BytesIO(encode_archive(tree)))
    assert contents(back) == contents(tree)
    back.edges[0, "sky"]["seen"] = True
    assert [data for *_, data in back.edges(data=True) if "seen" in data] == [back["sky"][0]]


def test_equal_graphs_give_equal_files(tree):
    other = tree.copy()
    tree.graph["tags"], other.graph["tags"] = {0, 8}, {8, 0}
    assert list(tree.graph["tags"]) != list(other.graph["tags"])
    whole = encode_archive(tree)
    assert whole == encode_archive(other) == encode_archive(saltree.load(whole))


def test_a_joint_graph_is_sent_to_split(tree, tmp_path):
    with pytest.raises(HierarchyError, match=r"saltree\.split"):
        saltree.save(saltree.join([tree, tree]), tmp_path / "a.saltree")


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

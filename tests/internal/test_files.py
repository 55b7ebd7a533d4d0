import pytest

from saltree._internal.files import source_digest

FILES = {"a.py": b"x = 1\n", "cues/weights.json": b"[1]\n", "net.onnx": b"\n"}


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"a.py": b"x = 2\n"}, False),
        ({"cues/weights.json": b"[2]\n"}, False),
        ({"net.onnx": b"\r\n"}, False),
        ({"empty.py": b""}, False),
        ({"a.py": b"x = 1\r\n"}, True),
        ({"cues/__pycache__/a.nbi": b"1", ".DS_Store": b"1"}, True),
    ],
)
def test_the_digest_sees_code_and_weights_but_no_caches(tmp_path, change, is_same):
    for folder, files in {"before": FILES, "after": FILES | change}.items():
        for name, contents in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(contents)
    assert (source_digest(tmp_path / "before") == source_digest(tmp_path / "after")) == is_same

"""Formats that need more than Pillow's plain reading, and files that are not given by a path.

The files in heif/ are COLORS as four rectangles, encoded with pillow-heif: in 8 bits and turned
by 90 degrees at 300 x 150 dpi, and in 10 bits as Display P3, BT.2100 PQ and BT.2100 HLG.
"""

import io
import os
import subprocess
import sys
import types
from importlib.util import find_spec
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import saltree
from saltree.errors import ImageError
from saltree.image import Picture, read_dpi, read_image
from tests.pictures import noise

HEIF = Path(__file__).with_name("heif")
COLORS = [[(200, 60, 40), (60, 170, 80)], [(50, 70, 190), (128, 128, 128)]]
RGB = noise((24, 36))
needs_heic = pytest.mark.skipif(not find_spec("pillow_heif"), reason="needs the extra heic")


def encoded(format, **options):
    Image.fromarray(RGB).save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def exif(**tags):
    data = Image.Exif()
    data.update({Image.ExifTags.Base[name]: value for name, value in tags.items()})
    return data


@pytest.mark.parametrize("name", ["turned.heic", "p3.hif", "pq.hif", "hlg.hif"])
@needs_heic
def test_heif_is_upright_srgb(name):
    pixels = read_image(HEIF / name)
    assert pixels.shape == (64, 96, 3)
    # The decoder gives 8 bits, whose steps are coarse in an HDR signal.
    np.testing.assert_allclose(pixels[16::32, 24::48].astype(int), COLORS, atol=8)


@needs_heic
def test_a_cut_off_heif_is_refused():
    whole = (HEIF / "turned.heic").read_bytes()
    for kept in (20, len(whole) // 2):
        with pytest.raises(ImageError):
            read_image(whole[:kept])


def test_a_folder_of_jpegs_loads_no_other_decoder(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded("JPEG"))
    code = """if True:
        import pathlib, sys, saltree.datasets.find
        saltree.read_image(*saltree.datasets.find.find_inputs(pathlib.Path(sys.argv[1])).names)
        print(*{"pillow_heif", "imagecodecs", "PIL.WebPImagePlugin"} & set(sys.modules))
    """
    assert not subprocess.check_output([sys.executable, "-c", code, tmp_path]).strip()


@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("container", ["jp2", "j2k"])
def test_color_jpeg_2000_of_any_depth_keeps_its_white(container, bits):
    values = np.rint(RGB / 255 * (2**bits - 1)).astype(np.uint16 if bits > 8 else np.uint8)
    contents = imagecodecs.jpeg2k_encode(values, codecformat=container, bitspersample=bits)
    assert RGB.max() == 255
    for source in (contents, Image.open(io.BytesIO(contents))):
        np.testing.assert_array_equal(read_image(source), RGB)


@pytest.mark.parametrize("installed", [None, types.SimpleNamespace(__version__="1.6.9")])
def test_without_a_safe_decoder_heic_names_its_extra(monkeypatch, installed):
    monkeypatch.setitem(sys.modules, "pillow_heif", installed)
    with pytest.raises(ImageError, match=r"turned\.heic: .*extra heic"):
        read_image(HEIF / "turned.heic")


@pytest.mark.parametrize("brands", [b"isom\0\0\2\0mp41", b"avif\0\0\0\0mif1", b"crx \0\0\0\1isom"])
def test_other_files_with_the_same_first_box_never_reach_that_decoder(monkeypatch, brands):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImageError, match=r"not an image|cannot decode"):
        read_image(b"\0\0\0\x14ftyp" + brands + b"\0\0\0\x40heic" + bytes(56))


@pytest.mark.skipif(".avif" not in Image.registered_extensions(), reason="needs a newer Pillow")
def test_an_avif_near_pillows_limit_is_read_or_names_that_limit(monkeypatch):
    Image.new("RGB", (800, 600), "red").save(file := io.BytesIO(), "AVIF", speed=10)
    assert read_image(file).shape == (600, 800, 3)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 894_785)  # a hundredth, as the picture is
    try:
        found = str(read_image(file).shape)
    except ImageError as error:
        found = str(error)
    assert found == "(600, 800, 3)" or "MAX_IMAGE_PIXELS" in found


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG", "TIFF"])
def test_a_file_of_several_frames_gives_the_first_and_their_number(format):
    first, *others = (Image.fromarray(noise((24, 36), seed, 4)) for seed in range(6))
    first.save(file := io.BytesIO(), format, save_all=True, append_images=others, lossless=True)
    picture = Picture.read(file)
    assert picture.n_frames == 6
    np.testing.assert_array_equal(picture.rgb, first)
    assert Picture.read(encoded(format)).n_frames == 1


@pytest.mark.parametrize("subfiletype", [0, 1], ids=["unmarked", "marked"])
def test_a_thumbnail_before_the_picture_is_passed(tmp_path, subfiletype):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RGB[::4, ::4], subfiletype=subfiletype)
        tiff.write(RGB)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), RGB)
    assert Picture.read(tmp_path / "a.tif").n_frames == 1


def test_of_several_pages_the_first_is_read(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RGB)
        tiff.write(noise((90, 40)))
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), RGB)


def test_a_raw_file_is_not_taken_for_its_thumbnail(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.dng") as tiff:
        tiff.write(RGB[::4, ::4], subfiletype=1, subifds=1)
        tiff.write(RGB)
    with pytest.raises(ImageError, match=r"a\.dng: only its thumbnail"):
        read_image(tmp_path / "a.dng")
    with Image.open(tmp_path / "a.dng") as picture, pytest.raises(ImageError, match="thumbnail"):
        read_image(picture)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP", "JPEG2000"])
@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, io.BytesIO])
def test_bytes_and_file_objects_are_read(kind, format):
    np.testing.assert_array_equal(read_image(kind(encoded(format))), RGB)


def test_an_open_file_can_be_read_twice_and_is_named_in_errors(tmp_path):
    (tmp_path / "a.png").write_bytes(encoded("PNG"))
    with (tmp_path / "a.png").open("rb") as stream:
        stream.seek(5)
        saliency = saltree.saliency(stream, "soh")
        np.testing.assert_array_equal(
            saltree.cutout(stream, saliency), saltree.cutout(RGB, saltree.saliency(RGB, "soh"))
        )
        assert stream.tell() == 5
    with (tmp_path / "a.png").open() as text, pytest.raises(ImageError, match=r"a\.png: .* text"):
        read_image(text)


def test_a_pipe_and_the_bytes_of_a_saved_graph_are_read(tmp_path):
    expected, h = saltree.saliency(RGB, "soh", return_graph=True)
    out, into = os.pipe()
    os.write(into, encoded("PNG"))
    os.close(into)
    with os.fdopen(out, "rb") as pipe:
        np.testing.assert_array_equal(saltree.saliency(pipe, "soh"), expected)
    saltree.save(h, tmp_path / "a.saltree")
    contents = (tmp_path / "a.saltree").read_bytes()
    np.testing.assert_allclose(saltree.saliency(contents, "soh"), expected)


@pytest.mark.parametrize(
    ("format", "options", "expected"),
    [
        ("JPEG", {"dpi": (300, 150)}, (300, 150)),
        ("TIFF", {"dpi": (300, 150)}, (300, 150)),
        ("PNG", {"dpi": (254, 127), "exif": exif(Orientation=8)}, (127, 254)),
        ("TIFF", {"dpi": (300, 150), "tiffinfo": {274: 6}}, (150, 300)),
        ("JPEG", {"exif": exif(XResolution=300, YResolution=150, Orientation=6)}, (150, 300)),
        ("WEBP", {"exif": exif(XResolution=100, YResolution=100, ResolutionUnit=3)}, (254, 254)),
        ("JPEG", {"exif": exif(Make="a camera")}, None),
        ("JPEG", {"exif": exif(XResolution=0, YResolution=0)}, None),
        ("TIFF", {}, None),
        ("PNG", {}, None),
    ],
)
def test_dpi_is_that_of_the_upright_picture(format, options, expected):
    contents = encoded(format, **options)
    assert (
        read_dpi(contents) == Picture.read(contents).dpi == (expected and pytest.approx(expected))
    )


@needs_heic
def test_dpi_of_a_turned_heif():
    assert read_dpi(HEIF / "turned.heic") == Picture.read(HEIF / "turned.heic").dpi == (150, 300)


def test_an_array_has_no_dpi():
    assert read_dpi(RGB) is None


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float64])
@pytest.mark.parametrize("compression", [None, "lzw", "zstd", "lerc"])
def test_a_tiff_of_any_type_and_compression(compression, dtype):
    values = RGB / 255 if dtype is np.float64 else RGB * dtype(np.iinfo(dtype).max // 255)
    tifffile.imwrite(file := io.BytesIO(), values, photometric="rgb", compression=compression)
    np.testing.assert_array_equal(read_image(file), RGB)

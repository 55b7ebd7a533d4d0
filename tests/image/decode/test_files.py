"""One picture, saved in the ways that users save theirs."""

import struct
import warnings
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from saltree.errors import ImageError
from saltree.image import read_gray, read_image, read_rgba
from tests.pictures import noise

RGB = noise((12, 18), levels=4)
GRAY = np.dstack([RGB[..., 0]] * 3)
BILEVEL = np.uint8(255) * (GRAY > 99)


@pytest.fixture(autouse=True, params=[40, 1 << 19], ids=["in bands", "whole"])
def band_size(request, monkeypatch):
    monkeypatch.setattr("saltree.image.samples._PIXELS_PER_BAND", request.param)


def png(width, height, depth=8, color_type=2, rows=b""):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    chunks = (b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


@pytest.mark.parametrize(
    ("mode", "expected", "suffixes"),
    [
        ("RGB", RGB, "png tif bmp webp ppm"),
        ("RGBA", RGB, "png tif webp"),
        ("P", RGB, "png tif bmp gif"),
        ("CMYK", RGB, "tif"),
        ("L", GRAY, "png tif bmp gif pgm"),
        ("LA", GRAY, "png tif"),
        ("1", BILEVEL, "png tif bmp"),
    ],
)
def test_every_mode_and_format_gives_the_same_pixels(tmp_path, mode, expected, suffixes):
    picture = Image.fromarray(expected)
    for suffix in suffixes.split():
        path = tmp_path / f"a.{suffix}"
        (picture.quantize() if mode == "P" else picture.convert(mode)).save(path, lossless=True)
        np.testing.assert_array_equal(read_image(path), expected)
        assert read_image(path).flags.writeable


@pytest.mark.parametrize("mode", ["RGB", "CMYK", "L"])
def test_jpeg_modes(tmp_path, mode):
    Image.fromarray(GRAY).convert(mode).save(tmp_path / "a.jpg", quality=100)
    np.testing.assert_allclose(read_image(tmp_path / "a.jpg"), GRAY.astype(int), atol=3)


def test_sixteen_bit_color(tmp_path):
    rows = b"".join(b"\0" + (row * np.uint16(257)).astype(">u2").tobytes() for row in RGB)
    (tmp_path / "a.png").write_bytes(png(18, 12, 16, rows=rows))
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), RGB)


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_a_transparent_palette_entry_is_white(tmp_path, suffix):
    picture = Image.fromarray(RGB).quantize()
    index = np.asarray(picture)[0, 0]
    picture.save(tmp_path / f"a.{suffix}", transparency=int(index))
    expected = np.where((np.asarray(picture) == index)[..., None], 255, RGB)
    np.testing.assert_array_equal(read_image(tmp_path / f"a.{suffix}"), expected)


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_agrees_with_pillow(tmp_path, suffix, orientation):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[274] = orientation
    Image.fromarray(RGB).save(path, exif=exif)
    with Image.open(path) as opened:
        expected = np.asarray(ImageOps.exif_transpose(opened))
    assert expected.shape[0] == (12 if orientation < 5 else 18)
    np.testing.assert_array_equal(read_image(path), expected)


def test_a_color_profile_is_applied_to_pictures_but_not_to_maps(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    for profile, expected in ((swapped, RGB[..., ::-1]), (srgb, RGB), (b"damaged", RGB)):
        Image.fromarray(RGB).save(tmp_path / "a.png", icc_profile=profile)
        np.testing.assert_allclose(read_image(tmp_path / "a.png"), expected.astype(int), atol=1)
        np.testing.assert_array_equal(read_gray(tmp_path / "a.png"), RGB.mean(axis=2) / 255)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_photos_open_whatever_the_hosts_pixel_limit(tmp_path, monkeypatch, suffix):
    Image.fromarray(RGB).save(tmp_path / f"a.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5)
    with warnings.catch_warnings(action="error"):
        assert read_image(tmp_path / f"a.{suffix}").shape == RGB.shape
    assert Image.MAX_IMAGE_PIXELS == 5


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    (tmp_path / "a.png").write_bytes(png(90_000, 90_000))
    with pytest.raises(ImageError, match=r"a\.png: 90000 x 90000 is past the limit"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "gif"])
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_file_cut_anywhere_is_named(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(noise((40, 40))).save(path)
    whole = path.read_bytes()
    for kept in (3, 20, 60, len(whole) // 2, len(whole) - 100):
        path.write_bytes(whole[:kept])
        with pytest.raises(ImageError, match=rf"a\.{suffix}: (cannot decode|not an image)"):
            read_image(path)


def test_postscript_is_not_run(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "EPS")
    with pytest.raises(ImageError, match="does not run it"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp"])
def test_unreadable_exif_is_ignored(tmp_path, suffix):
    Image.fromarray(RGB).save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0" + bytes(40), dpi=(72, 72))
    assert read_image(tmp_path / f"a.{suffix}").shape == RGB.shape


def test_odd_sixteen_bit_tiffs_are_not_misread(tmp_path):
    deep, path = RGB * np.uint16(257), tmp_path / "a.tif"
    tifffile.imwrite(path, ~deep[..., 0], photometric="miniswhite")
    np.testing.assert_array_equal(read_image(path), GRAY)
    tifffile.imwrite(path, np.moveaxis(deep, 2, 0), photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(read_image(path), RGB)
    with Image.open(path) as picture, pytest.raises(ImageError, match="stored per channel"):
        read_image(picture)


def test_eight_bit_values_in_32_bits_are_not_read_as_black():
    with pytest.raises(ImageError, match="no known range"):
        read_image(Image.fromarray(RGB[..., 0]).convert("I"))


def srgb_of(light):
    return 255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [("jpg", "L"), ("png", "L"), ("png", "LA"), ("png", "I;16"), ("tif", "L"), ("tif", "I;16")],
)
def test_a_gray_profile_is_applied_to_pictures_but_not_to_maps(tmp_path, suffix, mode):
    ramp, path = np.tile(np.arange(256, dtype=np.uint8), (8, 1)), tmp_path / f"a.{suffix}"
    picture = Image.fromarray(ramp * np.uint16(257) if mode == "I;16" else ramp).convert(mode)
    picture.save(path, icc_profile=imagecodecs.cms_profile("gray", gamma=1.8), quality=100)
    np.testing.assert_allclose(read_image(path)[..., 0], srgb_of((ramp / 255) ** 1.8), atol=2)
    np.testing.assert_allclose(read_gray(path), ramp / 255, atol=0.005)


@pytest.mark.parametrize("scale", [np.uint16(65535), np.float32(1)])
def test_a_deep_picture_is_converted_before_it_loses_bits(tmp_path, scale):
    light = (noise((12, 18)) / 255) ** 4
    srgb = [0.64, 0.33, 0.2126, 0.30, 0.60, 0.7152, 0.15, 0.06, 0.0722]
    linear = imagecodecs.cms_profile("rgb", whitepoint=[0.3127, 0.329, 1], primaries=srgb, gamma=1)
    values = (light * scale).astype(scale.dtype)
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="rgb", iccprofile=linear)
    np.testing.assert_allclose(read_image(tmp_path / "a.tif"), srgb_of(light), atol=2)


def test_premultiplied_colors_are_made_straight(tmp_path):
    stored = np.dstack([RGB // 5, np.full(RGB.shape[:2], 51, np.uint8)])
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    found = read_rgba(tmp_path / "a.tif", transparency=True)
    np.testing.assert_allclose(found[..., :3], RGB.astype(int), atol=1)


def test_a_sixteen_bit_png_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    data = b"eXIf" + exif.tobytes()[6:]
    chunk = struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))
    contents = imagecodecs.png_encode(np.rot90(RGB).copy() * np.uint16(257))
    for place in (33, len(contents) - 12):  # before and after the pixels
        np.testing.assert_array_equal(read_image(contents[:place] + chunk + contents[place:]), RGB)

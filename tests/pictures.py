"""Makes the files that people really have out of one clean picture."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from tests.support import sface_weights_folder

# How a camera must store a picture so that each EXIF orientation shows it upright.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def rgb(path):
    with Image.open(path) as image:
        return image.convert("RGB")


def saved(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIC":
        pillow_heif.register_heif_opener()
        image.save(file, "HEIF", quality=70, exif=options.get("exif"), enc_params={"preset": "ultrafast"})
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def stored_sideways(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = image.transpose(STORED_AS[orientation]) if orientation in STORED_AS else image
    return saved(stored, kind, exif=exif.tobytes(), quality=95)


def deep_grey(image, bits=16):
    return Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) << (bits - 8))


def with_alpha(image, mode, alpha):
    image = image.convert(mode)
    image.putalpha(alpha)
    return image


def deep_colour(image, suffix):
    return cv2.imencode(suffix, np.asarray(image)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


COLOUR_FILES = {
    "jpeg": lambda image: saved(image, "JPEG", quality=95),
    "progressive jpeg": lambda image: saved(image, "JPEG", quality=95, progressive=True),
    "jpeg with a second picture": lambda image: saved(
        image, "MPO", quality=95, save_all=True, append_images=[Image.new("RGB", (64, 64))]
    ),
    "motion photo": lambda image: saved(image, "JPEG", quality=95) + b"\0\0\0\x18ftypmp42" + bytes(999),
    "cmyk jpeg": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "png": lambda image: saved(image, "PNG", compress_level=1),
    "palette png": lambda image: saved(image.quantize(method=Image.Quantize.FASTOCTREE), "PNG"),
    "alpha png": lambda image: saved(with_alpha(image, "RGB", 200), "PNG", compress_level=1),
    "png with unused alpha": lambda image: saved(with_alpha(image, "RGB", 0), "PNG", compress_level=1),
    "16-bit colour png": lambda image: deep_colour(image, ".png"),
    "webp": lambda image: saved(image, "WEBP", quality=90, method=0),
    "heic": lambda image: saved(image, "HEIC"),
    "avif": lambda image: saved(image, "AVIF", quality=90, speed=10),
    "gif": lambda image: saved(image.quantize(method=Image.Quantize.FASTOCTREE), "GIF"),
    "bmp": lambda image: saved(image, "BMP"),
    "tiff": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "cmyk tiff": lambda image: saved(image.convert("CMYK"), "TIFF"),
    "16-bit colour tiff": lambda image: deep_colour(image, ".tiff"),
    "ppm": lambda image: saved(image, "PPM"),
}
GREY_FILES = {
    "grey jpeg": lambda image: saved(image.convert("L"), "JPEG", quality=95),
    "grey alpha png": lambda image: saved(with_alpha(image, "L", 255), "PNG", compress_level=1),
    "16-bit png": lambda image: saved(deep_grey(image), "PNG", compress_level=1),
    "12 bits in a 16-bit png": lambda image: saved(deep_grey(image, 12), "PNG", compress_level=1),
    "16-bit tiff": lambda image: saved(deep_grey(image), "TIFF"),
    "32-bit tiff": lambda image: saved(image.convert("I"), "TIFF"),
    "pgm": lambda image: saved(image.convert("L"), "PPM"),
    "16-bit pgm": lambda image: saved(deep_grey(image), "PPM"),
}


def side_by_side(*images):
    canvas = Image.new("RGB", (sum(image.width for image in images), max(image.height for image in images)))
    left = 0
    for image in images:
        canvas.paste(image, (left, 0))
        left += image.width
    return canvas


def identity_card(portrait, ghost_share):
    """A card with lines of text, the portrait, and a smaller, paler copy of it."""
    card = Image.new("RGB", (1012, 638), (214, 226, 232))
    for line in range(6):
        ImageDraw.Draw(card).text((370, 90 + 45 * line), "SPECIMEN 0123 456 789", fill="black", font_size=26)
    card.paste(ImageOps.fit(portrait, (300, 380)), (40, 130))
    ghost = ImageOps.fit(portrait.convert("L"), (round(300 * ghost_share), round(380 * ghost_share)))
    card.paste(ghost, (990 - ghost.width, 620 - ghost.height), Image.new("L", ghost.size, 140))
    return card


def write_video(path, frames, rate=30, codec="mp4v"):
    writer = None
    for frame in frames:
        bgr = cv2.cvtColor(np.asarray(frame), cv2.COLOR_RGB2BGR)
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate, bgr.shape[1::-1])
        writer.write(bgr)
    writer.release()
    return path


def mark_as_turned_clockwise(mp4):
    """Set the track's display matrix, as a phone held upright does."""
    content = bytearray(mp4.read_bytes())
    matrix = content.rindex(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -(1 << 16), 0)
    mp4.write_bytes(content)


def use_spoofing_weights(monkeypatch, faces, tmp_path):
    """Point SIDELIGHT_MODELS at a folder that also holds the anti-spoofing weights."""
    sources = list((faces.parent / "models").glob("*.pth"))
    if not sources:
        pytest.skip("put the MiniFASNet files in `models`, beside SIDELIGHT_FACES")
    folder = tmp_path / "models-with-spoofing"
    folder.mkdir(exist_ok=True)
    for source in (*sources, *sface_weights_folder().glob("*.onnx")):
        if not (folder / source.name).exists():
            (folder / source.name).symlink_to(source)
    monkeypatch.setenv("SIDELIGHT_MODELS", str(folder))
    return folder


def write_examples(folder, grace, eileen):
    """The photos that the manual speaks of."""
    hopper, collins = rgb(grace), rgb(eileen)
    photos = {
        "front.jpg": hopper,
        "left.jpg": hopper.transpose(Image.Transpose.FLIP_LEFT_RIGHT).rotate(8, Image.Resampling.BICUBIC),
        "door.jpg": hopper.resize((384, 450)).rotate(-6, Image.Resampling.BICUBIC).point(lambda v: 0.7 * v),
        "stranger.jpg": collins,
        "group.jpg": side_by_side(hopper.resize((282, 330)), collins),
    }
    for name, image in (("grace", hopper), ("eileen", collins)):
        photos[f"people/{name}/1.jpg"] = image
        photos[f"people/{name}/2.jpg"] = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        photos[f"people/{name}/3.jpg"] = image.rotate(10, Image.Resampling.BICUBIC).point(lambda v: 0.8 * v)
    for name, image in photos.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(folder / name, quality=92)

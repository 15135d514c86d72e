"""Flaws of the whole picture: of the lens, the light, the coding, or what lies between."""

import io

import cv2
import numpy as np
from PIL import Image, ImageFilter

from benchmarks.spoiling.tools import as_bytes, at, coded, grain, grid, in_grey, moved, through


def smeared(pixels, box, level):
    return cv2.blur(pixels, (round(box.width * level / 15), 1))


def overexposed(pixels, box, level):
    return as_bytes(pixels * 2 ** (0.6 * level))


def hazy(pixels, box, level):
    return as_bytes(200 + (pixels - 200.0) * 0.49**level)


def compressed(pixels, box, level):
    return coded(pixels, ".jpg", cv2.IMWRITE_JPEG_QUALITY, (20, 9, 3)[level - 1])


def pixelated(pixels, box, level):
    return through(pixels, (30, 20, 12)[level - 1] / box.width, cv2.INTER_NEAREST)


def tiny(pixels, box, level):
    scale = (40, 28, 18)[level - 1] / box.width
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def frosted(pixels, box, level):
    x, y = grid(pixels)
    return moved(
        pixels, *(axis + grain.uniform(-1, 1, x.shape) * box.width * 0.025 * level for axis in (x, y))
    )


def rippled(pixels, box, level):
    x, y = grid(pixels)
    return moved(pixels, x + np.sin(y * 25 / box.width) * box.width * 0.02 * level, y)


def swirled(pixels, box, level):
    x, y = grid(pixels)
    offsets = x - box.centre.x + 1j * (y - box.centre.y)
    turned = offsets * np.exp(0.45j * level * np.exp(-((np.abs(offsets) / (0.45 * box.width)) ** 2)))
    return moved(pixels, turned.real + box.centre.x, turned.imag + box.centre.y)


def zoom_blurred(pixels, box, level):
    zooms = (cv2.getRotationMatrix2D(box.centre, 0, 1 + 0.02 * level * step) for step in range(-3, 5))
    return as_bytes(np.mean([cv2.warpAffine(pixels, zoom, pixels.shape[1::-1]) for zoom in zooms], axis=0))


def interlaced(pixels, box, level):
    x, y = grid(pixels)
    return moved(pixels, x + (y % 2) * box.width * 0.05 * level, y)


def halftoned(pixels, box, level):
    x, y = (axis * 2 * np.pi / (box.width * 0.015 * (level + 1.5)) for axis in grid(pixels))
    return as_bytes(255.0 * (in_grey(pixels) > 128 + 60 * (np.sin(x) + np.sin(y))[..., None]))


def sketched(pixels, box, level):
    grey = in_grey(pixels)
    return as_bytes(255 * grey / (cv2.GaussianBlur(grey, (0, 0), box.width * 0.12 / level**1.5) + 1))


def false_colour(pixels, box, level):
    scheme = (cv2.COLORMAP_BONE, cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET)[level - 1]
    return cv2.applyColorMap(as_bytes(in_grey(pixels)), scheme)


def webp(pixels, box, level):
    scale = (60, 45, 32)[level - 1] / box.width
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return coded(small, ".webp", cv2.IMWRITE_WEBP_QUALITY, 5)


def snowed_on(pixels, box, level):
    pixels = pixels.copy()
    for _ in range(round(120 * level * pixels.shape[0] * pixels.shape[1] / box.area / 3)):
        place = (grain.random(2) * pixels.shape[1::-1]).astype(int).tolist()
        cv2.circle(pixels, place, max(round(box.width * 0.025), 1), (250, 250, 250), -1, cv2.LINE_AA)
    return pixels


def written_over(pixels, box, level):
    pixels = pixels.copy()
    for row in range(level):
        font = cv2.FONT_HERSHEY_SIMPLEX, box.width / 110, (255, 40, 40), max(round(box.width / 35), 1)
        cv2.putText(pixels, "SPECIMEN", at(box, -0.15, 0.88 - 0.2 * row), *font)
    return pixels


def crystallised(pixels, box, level):
    seeds = grain.random(pixels.shape[:2]) < (box.width * 0.015 * (level + 1)) ** -2
    _, cells = cv2.distanceTransformWithLabels(
        as_bytes(~seeds * 1), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return pixels[seeds][cells - 1]


def through_glass_blocks(pixels, box, level):
    side = box.width / 6
    return moved(pixels, *(axis + (axis % side - side / 2) * 0.2 * level for axis in grid(pixels)))


def behind_a_fence(pixels, box, level):
    x, y = (axis / (box.width * 0.3) for axis in grid(pixels))
    wire = ((x + y) % 1 < 0.07 * level) | ((x - y) % 1 < 0.07 * level)
    return as_bytes(np.where(wire[..., None], 90, pixels))


def spun(pixels, box, level):
    turns = (cv2.getRotationMatrix2D(box.centre, 1.2 * level * step, 1) for step in range(-4, 5))
    return as_bytes(np.mean([cv2.warpAffine(pixels, turn, pixels.shape[1::-1]) for turn in turns], axis=0))


def equalised(pixels, box, level):
    local = cv2.createCLAHE(4.0 * level**2, (6 * level, 6 * level))
    return cv2.merge([local.apply(plane) for plane in cv2.split(pixels)])


def fish_eyed(pixels, box, level):
    x, y = grid(pixels)
    offsets = x - box.centre.x + 1j * (y - box.centre.y)
    offsets *= np.clip(np.abs(offsets) / (0.7 * box.width), 1e-3, 1.5) ** (0.17 * level)
    return moved(pixels, offsets.real + box.centre.x, offsets.imag + box.centre.y)


def vignetted(pixels, box, level):
    x, y = grid(pixels)
    distance = np.hypot(x - box.centre.x, y - box.centre.y) / box.width
    return as_bytes(pixels * np.exp(-1.8 * level**1.5 * distance**2)[..., None])


def moire(pixels, box, level):
    x, y = grid(pixels)
    phase = 9 * (np.hypot(x + box.width, y - 3 * box.width) / box.width) ** 2
    return as_bytes(pixels * (1 + 0.14 * level * np.sin(phase[..., None] + (0, 2, 4))))


def watermarked(pixels, box, level):
    x, y = (axis / (0.45 * box.width) for axis in grid(pixels))
    radius = np.hypot(x % 1 - 0.5, y % 1 - 0.5)
    mark = (np.abs(radius - 0.3) < 0.06) | (np.abs((x + y) % 1 - 0.5) < 0.04)
    return as_bytes(pixels + (255 - pixels) * 0.27 * level * mark[..., None])


def keystoned(pixels, box, level):
    x, y = grid(pixels)
    depth = np.maximum(1 + 0.22 * level * (box.centre.y - y) / box.height, 0.3)
    return moved(pixels, box.centre.x + (x - box.centre.x) * depth, box.centre.y + (y - box.centre.y) * depth)


def finger_on_the_lens(pixels, box, level):
    x, y = grid(pixels)
    distance = np.hypot(x - box.left, y - box.bottom) / box.width
    cover = (1 - np.tanh((distance - 0.25 - 0.2 * level) * 6))[..., None] / 2
    return as_bytes(pixels * (1 - cover) + cover * (190, 90, 70))


def night_vision(pixels, box, level):
    red = cv2.GaussianBlur(pixels[..., 0], (0, 0), box.width * 0.005 * level) / 255
    glow = 255 * red ** (0.7**level) + grain.normal(0, 5 * level, red.shape)
    return as_bytes(glow[..., None] * (0.35, 1, 0.4))


def oil_painted(pixels, box, level):
    brush = ImageFilter.ModeFilter(round(box.width * 0.025 * level) * 2 + 1)
    return np.asarray(Image.fromarray(pixels // 16 * 16).filter(brush))


def wavelet_coded(pixels, box, level):
    file, ratio = io.BytesIO(), box.width**2 / (90, 50, 25)[level - 1]
    Image.fromarray(pixels).save(file, "JPEG2000", quality_layers=[ratio], irreversible=True, mct=1)
    return np.asarray(Image.open(file))

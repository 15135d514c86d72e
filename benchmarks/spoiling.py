"""Ways to spoil a whole photo, for checking the gate on references. They share no code with its training.

Each takes RGB pixels, the face's box and a level from 1 (slight) to 3 (heavy).
"""

import cv2
import numpy as np

_grain = np.random.default_rng(0)


def _bytes(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def _grid(pixels):
    return np.meshgrid(*(np.arange(side, dtype=np.float32) for side in pixels.shape[1::-1]))


def _moved(pixels, x, y):
    return cv2.remap(pixels, *np.float32([x, y]), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _grey(pixels):
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)[..., None].repeat(3, 2)


def _at(box, x, y):
    return round(box.left + x * box.width), round(box.top + y * box.height)


def _coded(pixels, suffix, option, quality):
    return cv2.imdecode(cv2.imencode(suffix, pixels, [option, quality])[1], cv2.IMREAD_COLOR)


def _through(pixels, scale, interpolation):
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=interpolation)


def smeared(pixels, box, level):
    return cv2.blur(pixels, (round(box.width * level / 15), 1))


def overexposed(pixels, box, level):
    return _bytes(pixels * 2 ** (0.6 * level))


def hazy(pixels, box, level):
    return _bytes(200 + (pixels - 200.0) * 0.49**level)


def compressed(pixels, box, level):
    return _coded(pixels, ".jpg", cv2.IMWRITE_JPEG_QUALITY, (20, 9, 3)[level - 1])


def pixelated(pixels, box, level):
    return _through(pixels, (30, 20, 12)[level - 1] / box.width, cv2.INTER_NEAREST)


def tiny(pixels, box, level):
    scale = (40, 28, 18)[level - 1] / box.width
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def masked(pixels, box, level):
    corners = _at(box, 0.05, 0.8 - 0.1 * level), _at(box, 0.95, 1)
    return cv2.rectangle(pixels.copy(), *corners, (150, 190, 230), -1)


def frosted(pixels, box, level):
    x, y = _grid(pixels)
    return _moved(
        pixels, *(axis + _grain.uniform(-1, 1, x.shape) * box.width * 0.025 * level for axis in (x, y))
    )


def rippled(pixels, box, level):
    x, y = _grid(pixels)
    return _moved(pixels, x + np.sin(y * 25 / box.width) * box.width * 0.02 * level, y)


def swirled(pixels, box, level):
    x, y = _grid(pixels)
    offsets = x - box.centre.x + 1j * (y - box.centre.y)
    turned = offsets * np.exp(0.45j * level * np.exp(-((np.abs(offsets) / (0.45 * box.width)) ** 2)))
    return _moved(pixels, turned.real + box.centre.x, turned.imag + box.centre.y)


def zoom_blurred(pixels, box, level):
    zooms = (cv2.getRotationMatrix2D(box.centre, 0, 1 + 0.02 * level * step) for step in range(-3, 5))
    return _bytes(np.mean([cv2.warpAffine(pixels, zoom, pixels.shape[1::-1]) for zoom in zooms], axis=0))


def interlaced(pixels, box, level):
    x, y = _grid(pixels)
    return _moved(pixels, x + (y % 2) * box.width * 0.05 * level, y)


def halftoned(pixels, box, level):
    x, y = (axis * 2 * np.pi / (box.width * 0.015 * (level + 1.5)) for axis in _grid(pixels))
    return _bytes(255.0 * (_grey(pixels) > 128 + 60 * (np.sin(x) + np.sin(y))[..., None]))


def sketched(pixels, box, level):
    grey = _grey(pixels)
    return _bytes(255 * grey / (cv2.GaussianBlur(grey, (0, 0), box.width * 0.12 / level**1.5) + 1))


def painted(pixels, box, level):
    shape = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(box.width * 0.025 * (level + 0.7)),) * 2)
    return cv2.erode(pixels, shape)


def false_colour(pixels, box, level):
    scheme = (cv2.COLORMAP_BONE, cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET)[level - 1]
    return cv2.applyColorMap(_bytes(_grey(pixels)), scheme)


def webp(pixels, box, level):
    scale = (60, 45, 32)[level - 1] / box.width
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return _coded(small, ".webp", cv2.IMWRITE_WEBP_QUALITY, 5)


def snowed_on(pixels, box, level):
    pixels = pixels.copy()
    for _ in range(round(120 * level * pixels.shape[0] * pixels.shape[1] / box.area / 3)):
        place = (_grain.random(2) * pixels.shape[1::-1]).astype(int).tolist()
        cv2.circle(pixels, place, max(round(box.width * 0.025), 1), (250, 250, 250), -1, cv2.LINE_AA)
    return pixels


def written_over(pixels, box, level):
    pixels = pixels.copy()
    for row in range(level):
        font = cv2.FONT_HERSHEY_SIMPLEX, box.width / 110, (255, 40, 40), max(round(box.width / 35), 1)
        cv2.putText(pixels, "SPECIMEN", _at(box, -0.15, 0.88 - 0.2 * row), *font)
    return pixels


def dark_glasses(pixels, box, level):
    pixels = pixels.copy()
    for x in (0.28, 0.72):
        cv2.circle(pixels, _at(box, x, 0.39), round(box.width * (0.09 + 0.05 * level)), (10, 10, 10), -1)
    return pixels


def crystallised(pixels, box, level):
    seeds = _grain.random(pixels.shape[:2]) < (box.width * 0.015 * (level + 1)) ** -2
    _, cells = cv2.distanceTransformWithLabels(
        _bytes(~seeds * 1), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return pixels[seeds][cells - 1]


def through_glass_blocks(pixels, box, level):
    side = box.width / 6
    return _moved(pixels, *(axis + (axis % side - side / 2) * 0.2 * level for axis in _grid(pixels)))


def behind_a_fence(pixels, box, level):
    x, y = (axis / (box.width * 0.3) for axis in _grid(pixels))
    wire = ((x + y) % 1 < 0.07 * level) | ((x - y) % 1 < 0.07 * level)
    return _bytes(np.where(wire[..., None], 90, pixels))


def spun(pixels, box, level):
    turns = (cv2.getRotationMatrix2D(box.centre, 1.2 * level * step, 1) for step in range(-4, 5))
    return _bytes(np.mean([cv2.warpAffine(pixels, turn, pixels.shape[1::-1]) for turn in turns], axis=0))


def big_eyed(pixels, box, level):
    x, y = _grid(pixels)
    for across, down in (_at(box, 0.28, 0.39), _at(box, 0.72, 0.39)):
        pull = 0.17 * level * np.exp(-((x - across) ** 2 + (y - down) ** 2) / (0.18 * box.width) ** 2)
        x, y = x - (x - across) * pull, y - (y - down) * pull
    return _moved(pixels, x, y)


def equalised(pixels, box, level):
    local = cv2.createCLAHE(4.0 * level**2, (6 * level, 6 * level))
    return cv2.merge([local.apply(plane) for plane in cv2.split(pixels)])


TRAINED_ON = (
    smeared,
    overexposed,
    hazy,
    compressed,
    pixelated,
    tiny,
    masked,
    interlaced,
    painted,
    rippled,
    swirled,
)
"""Kinds that the training has in some form."""
LEFT_OUT = (
    frosted,
    halftoned,
    webp,
    written_over,
    zoom_blurred,
    sketched,
    false_colour,
    snowed_on,
    dark_glasses,
)
"""Kinds that it lacks, on which the limit was chosen."""
KEPT_FOR_LAST = (crystallised, through_glass_blocks, behind_a_fence, spun, big_eyed, equalised)
"""Kinds that it lacks, and that nothing was chosen on."""

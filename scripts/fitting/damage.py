"""Broad random damage to a square picture of a face, from which the quality network learns.

Each kind takes the picture as floats, a strength from 0 to 1, and a generator that is seeded alike for
every face of one recipe, so that strangers can be spoiled in the very same way.
"""

import cv2
import numpy as np

KINDS = []
_grain = np.random.default_rng(0)
"""For what differs from photo to photo even under one recipe."""


def kind(cause, often=1):
    """Common kinds, and subtle ones, are drawn more `often`."""

    def register(function):
        KINDS.extend([(cause, function)] * often)
        return function

    return register


def as_bytes(image):
    return cv2.convertScaleAbs(np.maximum(image, 0))


def any_colour(draw):
    return (draw.uniform(0, 255, 3) if draw.random() < 0.5 else np.full(3, draw.uniform(0, 255))).tolist()


def field(image, draw, cells, channels=3):
    """Smooth noise of unit deviation."""
    noise = draw.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(noise, image.shape[:2], interpolation=cv2.INTER_CUBIC).reshape(*image.shape[:2], -1)


def places(image):
    steps = np.linspace(-1, 1, len(image), dtype=np.float32)
    return np.meshgrid(steps, steps)


def moved(image, x, y):
    half = (len(image) - 1) / 2
    x, y = ((axis * half + half).astype(np.float32) for axis in (x, y))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _point(image, draw, low=0.25, high=0.75):
    return (draw.uniform(low, high, 2) * len(image)).astype(int).tolist()


def _shrunk(image, side):
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)


@kind("blurred", often=2)
def out_of_focus(image, strength, draw):
    return cv2.GaussianBlur(image, (0, 0), len(image) * (0.004 + 0.045 * strength))


@kind("blurred")
def shaken(image, strength, draw):
    reach = int(len(image) * 0.1 * strength) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    turn = np.exp(1j * draw.uniform(0, np.pi)) * reach
    end = np.array([turn.real, turn.imag])
    path = np.array([-end, draw.normal(0, 0.2 * reach, 2), end]) + reach
    cv2.polylines(kernel, [path.round().astype(np.int32)], False, 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


@kind("blurred", often=4)
def smeared(image, strength, draw):
    """Along a straight line, and mostly sideways or up and down, as when a person walks past."""
    length = int(len(image) * 0.11 * strength) * 2 + 3
    kernel = np.zeros((length, length), np.float32)
    kernel[length // 2] = 1
    angle = draw.choice([0, 0, 90, draw.uniform(0, 180)]) + draw.normal(0, 4)
    kernel = cv2.warpAffine(kernel, cv2.getRotationMatrix2D((length // 2,) * 2, angle, 1), kernel.shape)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


@kind("blurred", often=2)
def ghosted(image, strength, draw):
    shift = draw.choice([0, 0, np.pi / 2, draw.uniform(0, np.pi)]) + draw.normal(0, 0.05)
    across, down = (0.015 + 0.08 * strength) * np.array([np.cos(shift), np.sin(shift)])
    x, y = places(image)
    return (moved(image, x + across, y + down) + moved(image, x - across, y - down)) / 2


@kind("blurred")
def doubled(image, strength, draw):
    shift = (draw.normal(0, 0.09, 2) * strength * len(image)).astype(int)
    return cv2.addWeighted(image, 0.55, np.roll(image, shift, (0, 1)), 0.45, 0)


@kind("blurred")
def smoothed(image, strength, draw):
    return cv2.medianBlur(as_bytes(image), int(len(image) * 0.07 * strength) * 2 + 3)


@kind("coarse")
def enlarged(image, strength, draw):
    small = _shrunk(image, round(90 * (12 / 90) ** strength))
    return cv2.resize(small, image.shape[:2], interpolation=int(draw.choice([1, 2, 4])))


@kind("coarse", often=2)
def pixelated(image, strength, draw):
    small = _shrunk(image, round(80 * (12 / 80) ** strength))
    return cv2.resize(small, image.shape[:2], interpolation=cv2.INTER_NEAREST_EXACT)


@kind("coarse", often=2)
def compressed(image, strength, draw):
    small = as_bytes(_shrunk(image, min(len(image), int(draw.uniform(60, 260)))))
    encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, round(45 * (1 / 45) ** strength)])[1]
    return cv2.resize(cv2.imdecode(encoded, cv2.IMREAD_COLOR), image.shape[:2])


@kind("coarse")
def few_levels(image, strength, draw):
    step = 255 / round(10 * 0.1**strength)
    dither = _grain.uniform(-0.5, 0.5, (*image.shape[:2], 1)).astype(np.float32) * (draw.random() < 0.3)
    planes = image.mean(axis=2, keepdims=True).repeat(3, 2) if draw.random() < 0.5 else image
    return np.round(planes / step + dither) * step


@kind("washed out", often=2)
def overexposed(image, strength, draw):
    return image * 2 ** (2.6 * strength) if draw.random() < 0.7 else image + 190 * strength


@kind("washed out", often=2)
def hazy(image, strength, draw):
    contrast = 0.7 * 0.07**strength
    return image * contrast + (1 - contrast) * np.float32(draw.uniform(90, 245) + draw.normal(0, 8, 3))


@kind("washed out")
def glare(image, strength, draw):
    x, y = places(image)
    across, down = draw.uniform(-0.5, 0.5, 2).tolist()
    spot = np.exp(-((x - across) ** 2 + (y - down) ** 2) / float(draw.uniform(0.05, 0.8)))
    return image + 420 * strength * spot[..., None]


@kind("dark")
def crushed(image, strength, draw):
    return (image - np.percentile(image[::8, ::8], 45 + 50 * strength)) * draw.uniform(0.3, 1.5)


@kind("dark")
def underexposed(image, strength, draw):
    noise = _grain.standard_normal(image.shape, np.float32) * draw.uniform(0.3, 5)
    return image * (0.25 * 0.08**strength) + noise + draw.uniform(0, 25)


@kind("noisy")
def grainy(image, strength, draw):
    cells = int(len(image) / draw.choice([1, 1, 2, 4, 8]))
    return image + field(image, _grain, cells, int(draw.choice([1, 3]))) * (6 + 70 * strength)


@kind("noisy")
def speckled(image, strength, draw):
    hit = _grain.random((*image.shape[:2], 1), np.float32) < 0.01 + 0.45 * strength**2
    return np.where(hit, field(image, _grain, len(image), int(draw.choice([1, 3]))) * 1000, image)


@kind("noisy")
def striped(image, strength, draw):
    x, y = places(image)
    angle, waves = draw.choice([0, np.pi / 2, draw.uniform(0, np.pi)]), np.exp(draw.uniform(2.2, 5))
    wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) * waves).astype(np.float32)[..., None]
    wave = np.sign(wave - draw.uniform(0, 0.8)) if draw.random() < 0.5 else wave
    return image * (1 - 0.5 * strength * (1 + wave)) if draw.random() < 0.5 else image + 80 * strength * wave


@kind("noisy")
def overlaid(image, strength, draw):
    pattern = 128 + 90 * field(image, draw, int(np.exp(draw.uniform(1.5, 4))), int(draw.choice([1, 3])))
    return image + (pattern - image) * 0.65 * strength


@kind("altered")
def tinted(image, strength, draw):
    mixing = np.eye(3) + draw.normal(0, 0.6 * strength, (3, 3))
    return cv2.transform(image, mixing / np.abs(mixing.sum(axis=1)).max())


@kind("altered")
def recoloured(image, strength, draw):
    knots = np.linspace(0, 255, 6)
    curves = [np.interp(range(256), knots, knots + draw.normal(0, 130 * strength, 6)) for _ in range(3)]
    table = np.stack(curves if draw.random() < 0.5 else curves[:1] * 3, axis=1)
    return cv2.LUT(as_bytes(image), as_bytes(table)[None])


@kind("altered")
def negative(image, strength, draw):
    return np.where(image > 255 * (1 - strength) ** 2, 255 - image, image)


@kind("altered")
def filtered(image, strength, draw):
    kernel = draw.normal(0, 1, (3, 3)).astype(np.float32)
    detail = cv2.filter2D(cv2.GaussianBlur(image, (0, 0), draw.uniform(0.5, 2)), -1, kernel - kernel.mean())
    detail = np.abs(detail) * draw.choice([-1, 1]) if draw.random() < 0.5 else detail
    kept = 1 - strength * (draw.random() < 0.6)
    return image * kept + (1 - kept) * draw.uniform(30, 230) + detail * 6 * strength


@kind("altered")
def oversharpened(image, strength, draw):
    return image + (image - cv2.GaussianBlur(image, (0, 0), draw.uniform(1, 6))) * 12 * strength


@kind("altered")
def misregistered(image, strength, draw):
    shifts = (draw.normal(0, 0.05, (3, 2)) * strength * len(image)).astype(int)
    return cv2.merge([np.roll(image[..., plane], shift, (0, 1)) for plane, shift in enumerate(shifts)])


@kind("altered", often=4)
def thickened(image, strength, draw):
    side = int(len(image) * 0.06 * strength) + 2
    shape = cv2.getStructuringElement(int(draw.integers(3)), (side, side))
    operation = draw.choice(
        [cv2.MORPH_ERODE, cv2.MORPH_ERODE, cv2.MORPH_DILATE, cv2.MORPH_OPEN, cv2.MORPH_CLOSE]
    )
    return cv2.morphologyEx(image, int(operation), shape)


@kind("altered")
def cartooned(image, strength, draw):
    flat = cv2.medianBlur(as_bytes(image), int(len(image) * 0.025 * strength) * 2 + 3)
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    paper = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 9, 9 - 7 * strength)
    step = int(draw.integers(1, 2 + 50 * strength))
    return (flat // step * step) * paper[..., None]


@kind("covered", often=2)
def masked(image, strength, draw):
    top, wide = 0.72 - 0.24 * strength, draw.uniform(0.22, 0.33)
    outline = [(-wide, top + 0.04), (0, top), (wide, top + 0.04), (0.8 * wide, 0.84), (0, 0.94)]
    points = (np.array([*outline, (-0.8 * wide, 0.84)]) + np.array([0.5, 0])) * len(image)
    return cv2.fillPoly(image.copy(), [points.astype(np.int32)], any_colour(draw))


@kind("covered")
def blotted(image, strength, draw):
    image, count = image.copy(), int(draw.choice([1, 1, 2, 4]))
    for _ in range(count):
        centre = np.array(_point(image, draw, 0.33, 0.7))
        half = (len(image) * (0.05 + 0.22 * strength) * np.exp(draw.normal(0, 0.4, 2)) / count**0.5).astype(
            int
        )
        if draw.random() < 0.5:
            cv2.rectangle(image, (centre - half).tolist(), (centre + half).tolist(), any_colour(draw), -1)
        else:
            cv2.ellipse(
                image, centre.tolist(), half.tolist(), draw.uniform(0, 180), 0, 360, any_colour(draw), -1
            )
    return image


@kind("covered")
def scribbled(image, strength, draw):
    image, colour, width = image.copy(), any_colour(draw), int(draw.integers(1, 6))
    for _ in range(int(2 + 60 * strength / width)):
        cv2.line(image, _point(image, draw, 0.1, 0.9), _point(image, draw, 0.1, 0.9), colour, width)
    return image


@kind("covered")
def partly_spoiled(image, strength, draw):
    """One side of a line is blank, or has heavy damage of another kind."""
    x, y = places(image)
    angle = draw.choice([draw.uniform(0, 2 * np.pi), draw.integers(4) * np.pi / 2])
    beyond = (x * np.cos(angle) + y * np.sin(angle) > 0.5 - 0.65 * strength)[..., None]
    other = (out_of_focus, pixelated, overlaid, None)[draw.integers(4)]
    return np.where(beyond, other(image, 1.0, draw) if other else np.float32(any_colour(draw)), image)


def spoiled(crop, seed, kinds=KINDS):
    """The crop under the recipe of this number, and the cause of its first and strongest step."""
    draw = np.random.default_rng(seed)
    side = int(draw.choice([112, 144, 192]))  # a photo is damaged at its own resolution
    steps = draw.choice(len(kinds), draw.choice([1, 2, 3], p=[0.6, 0.3, 0.1]), replace=False)
    strength, image = draw.uniform(0, 1), cv2.resize(crop, (side, side))
    for order in draw.permutation(len(steps)):
        share = draw.uniform(0, 0.6) if order else 1
        image = as_bytes(kinds[steps[order]][1](image.astype(np.float32), float(strength * share), draw))
    return cv2.resize(image, crop.shape[:2]), kinds[steps[0]][0]


def drawing(size, draw):
    """A drawn face, or a heap of shapes: what a detector sometimes takes for a person."""
    image = np.full((size, size, 3), any_colour(draw), np.float32)
    for _ in range(int(draw.choice([0, 0, 5, 40]))):
        image = blotted(image, draw.random(), draw)
        image = np.roll(image, draw.integers(0, size, 2), (0, 1))
    if draw.random() < 0.75:

        def oval(x, y, across, down, colour, arc=360, width=-1):
            centre, axes = (np.multiply(pair, size).astype(int).tolist() for pair in ((x, y), (across, down)))
            cv2.ellipse(image, centre, axes, 0, 0, arc, colour, width)

        skin = np.multiply(draw.uniform(0.5, 1.1), draw.normal((240, 200, 130), (15, 20, 50))).tolist()
        ink, eye = draw.uniform(0, 90, 3).tolist(), draw.uniform(0.015, 0.05, 2)
        head, stroke = draw.uniform(0.26, 0.42, 2), int(draw.integers(2, 8))
        oval(0.5, 0.55, *head, skin if draw.random() < 0.7 else any_colour(draw))
        if draw.random() < 0.5:
            oval(0.5, 0.55, *head, ink, width=stroke)
        whites = draw.random() < 0.4
        for x in (0.385, 0.615):
            oval(x, 0.47, *eye * 1.8 * whites, (250, 250, 250))
            oval(x, 0.47, *eye, ink)
        oval(0.5, 0.6, *draw.uniform(0, 0.03, 2), ink)
        oval(
            0.5, 0.69, draw.uniform(0.07, 0.2), draw.uniform(0, 0.1), ink, 180, int(draw.choice([-1, stroke]))
        )
    image = image * (1 + draw.uniform(0, 0.2) * field(image, draw, int(draw.integers(3, 40)), 1))
    return as_bytes(cv2.GaussianBlur(image, (0, 0), draw.uniform(0.3, 2.5)))

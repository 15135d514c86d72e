"""Edits to the parts of a face, as filters and drawing tools make them. Most are alike on both sides."""

import cv2
import numpy as np

from scripts.fitting.damage import any_colour, field, moved, places, thickened
from scripts.fitting.distortions import bulged, twisted, warped

_PARTS = np.array(
    [
        (0.23, -0.06),  # an eye, which counts three times since embedders read the eyes most
        (0.23, -0.06),
        (0.23, -0.06),
        (0.24, -0.19),  # a brow
        (0, -0.05),  # the bridge of the nose
        (0, 0.2),  # its tip
        (0, 0.46),  # the mouth
        (0.3, 0.22),  # a cheek
        (0.36, 0.55),  # the jaw
        (0, 0.72),  # the chin
    ]
)


def _some_parts(draw):
    chosen = draw.choice(_PARTS, draw.choice([1, 1, 2, 3]))
    return chosen + draw.normal(0, 0.025, chosen.shape) * (chosen != 0)


def _window(x, y, part, reach, hardness=1.0):
    """Near 1 within `reach`, across and down, of the part."""
    return np.exp(-((((x - part[0]) / reach[0]) ** 2 + ((y - part[1]) / reach[1]) ** 2) ** hardness))


def reshaped(image, strength, draw):
    """Parts grow, shrink, tilt or move."""
    x, y = places(image)
    side, x = np.sign(x), np.abs(x)
    for part in _some_parts(draw):
        reach = draw.uniform(0.12, 0.3) * np.exp(draw.normal(0, 0.15, 2))
        change = np.eye(2) * draw.choice([-0.5, -0.5, 0, 0.6]) + draw.normal(0, 0.2, (2, 2))
        offsets = np.dstack([x - part[0], y - part[1]]) @ change + draw.normal(0, 0.03, 2)
        offsets *= (0.3 + 0.9 * strength) * _window(x, y, part, reach)[..., None]
        x, y = x + offsets[..., 0] * np.minimum(x / 0.1, 1), y + offsets[..., 1]
    return moved(image, x * side, y)


def reproportioned(image, strength, draw):
    """The face's width and height change smoothly from its top to its bottom, or from its middle outward."""
    x, y = places(image)

    def curve(along, deviation):
        return np.interp(along, np.linspace(-1, 1, 7), draw.normal(0, deviation * strength, 7))

    if draw.random() < 0.3:
        zoom = np.exp(curve(np.hypot(x, y - 0.15), 0.25))
        return moved(image, x * zoom, 0.15 + (y - 0.15) * zoom)
    return moved(image, x * np.exp(curve(y, 0.25)), y + curve(y, 0.1))


def in_perspective(image, strength, draw):
    """As a print that is seen at an angle, or a face that is very near the lens."""
    x, y = places(image)
    angle = draw.choice([-np.pi / 2, np.pi / 2]) + draw.normal(0, 0.5)
    depth = np.maximum(1 + (0.1 + 0.55 * strength) * (x * np.cos(angle) + (y - 0.1) * np.sin(angle)), 0.3)
    depth **= draw.choice([-1, 1])
    return moved(image, x * depth, 0.1 + (y - 0.1) * depth)


def hooded(image, strength, draw):
    """Something plain or streaked comes down to the brows or the eyes, or now and then up to the mouth."""
    x, y = places(image)
    reach = draw.uniform((0.45, 0.2), (0.8, 0.45))
    edge, side = (-0.28 + 0.25 * strength, -1) if draw.random() < 0.8 else (0.62 - 0.3 * strength, 1)
    cover = _window(x, y, (draw.normal(0, 0.05), edge + side * reach[1]), reach, draw.choice([3, 10]))
    streaks = cv2.blur(field(image, draw, len(image), 1), draw.integers(1, 12, 2).tolist())[..., None]
    paint = np.float32(any_colour(draw)) * draw.choice([0.25, 1]) + streaks * draw.uniform(0, 80)
    return image + (paint - image) * cover[..., None]


def made_up(image, strength, draw):
    """Parts are darkened, lightened or coloured."""
    x, y = places(image)
    for part in _some_parts(draw):
        reach = draw.uniform(0.08, 0.26) * np.array([1, draw.uniform(0.35, 1)])
        cover = (0.3 + 0.7 * strength) * _window(np.abs(x), y, part, reach, draw.choice([1, 2, 5]))
        paint = np.float32(any_colour(draw)) * draw.choice([0, 0.3, 1])
        image = image + (paint - image) * cover[..., None]
    return image


def outlined(image, strength, draw):
    """Rings, frames, arcs and strokes on the parts."""
    ink, half = np.zeros(image.shape[:2], np.uint8), len(image) / 2
    width = max(round(len(image) * 0.03 * strength), 1)
    for part in _some_parts(draw):
        centre, axes = (part + 1) * half, draw.uniform(0.06, 0.24) * np.array([1, draw.uniform(0.3, 1.1)])
        start, arc = draw.uniform(0, 360), draw.choice([360, 360, draw.uniform(60, 240)])
        shape = centre.astype(int).tolist(), (axes * half).astype(int).tolist(), 0
        outline = cv2.ellipse2Poly(*shape, int(start), int(start + arc), int(draw.choice([10, 10, 60, 90])))
        cv2.polylines(ink, [np.array(outline)], False, 255, width, cv2.LINE_AA)
    cover = np.maximum(ink, ink[:, ::-1])[..., None] / 255
    return image + (np.float32(any_colour(draw)) * draw.choice([0.1, 1]) - image) * cover


def shaded(image, strength, draw):
    """Light that falls on some of the face alone: a spot, a ring or patches."""
    x, y = places(image)
    if draw.random() < 0.5:
        lit = _window(x, y, draw.normal((0, 0.12), 0.08), draw.uniform(0.3, 0.8, 2), draw.choice([1, 1, 3]))
        shade = (1 - lit if draw.random() < 0.75 else lit)[..., None]
    else:
        patches = field(image, draw, int(draw.integers(4, 14)), 1)
        shade = (1 + np.tanh(draw.uniform(1, 4) * (patches + patches[:, ::-1] * draw.integers(2)))) / 2
    return image * np.exp(-3.5 * strength * shade)


def folded(image, strength, draw):
    """Mirrored in a line that lies beside the nose."""
    x, y = places(image)
    line = draw.choice([-1, 1]) * (0.02 + 0.14 * strength)
    return moved(image, line + draw.choice([-1, 1]) * np.abs(x - line), y)


def _slight(kind):
    """Heavy damage of these kinds is refused. What is taken looks like an edit."""
    return lambda image, strength, draw: kind(image, 0.45 * strength, draw)


_HOW_OFTEN = {
    reshaped: 9,
    reproportioned: 4,
    in_perspective: 4,
    hooded: 2,
    made_up: 3,
    outlined: 2,
    shaded: 2,
    folded: 1,
    _slight(thickened): 3,
    _slight(bulged): 1,
    _slight(twisted): 1,
    _slight(warped): 1,
}
EDITS = [("altered", edit) for edit, times in _HOW_OFTEN.items() for _ in range(times)]

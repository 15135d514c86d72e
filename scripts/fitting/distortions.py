"""Damage that moves a face's parts about, which makes strangers alike long before it looks severe."""

import numpy as np

from scripts.fitting.damage import field, kind, moved, places


def _centre(draw):
    """Somewhere near the nose."""
    return complex(*draw.normal((0, 0.12), 0.1))


@kind("altered", often=2)
def warped(image, strength, draw):
    x, y = places(image)
    cells = int(np.exp(draw.uniform(1.4, 3.6)))
    offsets = field(image, draw, cells, 2) * 0.32 * strength / cells**0.5
    return moved(image, x + offsets[..., 0], y + offsets[..., 1])


@kind("altered", often=2)
def twisted(image, strength, draw):
    x, y = places(image)
    offsets = x + 1j * y - (centre := _centre(draw))
    reach = np.exp(-((np.abs(offsets) / draw.uniform(0.25, 0.8)) ** draw.choice([1, 2])))
    turned = centre + offsets * np.exp(1.6j * draw.choice([-1, 1]) * strength * reach)
    return moved(image, turned.real, turned.imag)


@kind("altered", often=2)
def bulged(image, strength, draw):
    x, y = places(image)
    offsets = x + 1j * y - (centre := _centre(draw))
    reach = np.exp(-(np.abs(offsets) ** 2) / draw.uniform(0.03, 0.4))
    zoomed = centre + offsets * np.exp(draw.choice([-0.9, 0.7]) * strength * reach)
    return moved(image, zoomed.real, zoomed.imag)


@kind("altered", often=2)
def wavy(image, strength, draw):
    x, y = places(image)
    along, across = draw.choice([0, np.pi / 2, draw.uniform(0, np.pi)], 2)
    waves = np.exp(draw.uniform(1.5, 3.8))
    shift = np.sin((x * np.cos(along) + y * np.sin(along)) * waves + draw.uniform(0, 7))
    shift *= 0.3 * strength / waves**0.5
    return moved(image, x + shift * np.cos(across), y + shift * np.sin(across))


@kind("altered")
def stretched(image, strength, draw):
    x, y = places(image)
    wider, sheared, tapered = draw.normal(0, 0.28 * strength, 3)
    return moved(image, x * np.exp(wider + tapered * y) + y * sheared, y * np.exp(-wider))


@kind("altered")
def torn(image, strength, draw):
    x, y = places(image)
    bands = int(np.exp(draw.uniform(2, 4.5)))
    return moved(image, x + draw.normal(0, 0.14 * strength, bands)[((y + 1) / 2.001 * bands).astype(int)], y)


@kind("altered", often=2)
def combed(image, strength, draw):
    x, y = places(image)
    angle = draw.choice([0, 0, np.pi / 2]) + draw.normal(0, 0.1)
    wave = np.sign(np.sin((y * np.cos(angle) + x * np.sin(angle)) * draw.uniform(50, 180)))
    shift = wave * (0.015 + 0.07 * strength)
    return moved(image, x + shift * np.cos(angle), y - shift * np.sin(angle))

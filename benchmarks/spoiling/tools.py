"""What the ways of spoiling have in common."""

import cv2
import numpy as np

grain = np.random.default_rng(0)


def as_bytes(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def grid(pixels):
    return np.meshgrid(*(np.arange(side, dtype=np.float32) for side in pixels.shape[1::-1]))


def moved(pixels, x, y):
    return cv2.remap(pixels, *np.float32([x, y]), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def in_grey(pixels):
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)[..., None].repeat(3, 2)


def at(box, x, y):
    return round(box.left + x * box.width), round(box.top + y * box.height)


def coded(pixels, suffix, option, quality):
    return cv2.imdecode(cv2.imencode(suffix, pixels, [option, quality])[1], cv2.IMREAD_COLOR)


def through(pixels, scale, interpolation):
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=interpolation)

"""Worse versions of a photo, to learn how alike strangers look when both pictures are bad."""

import cv2
import numpy as np

WAYS = ("blurred", "small", "dark", "side-lit")
"""`small` is also cut tight, as profile sets gathered from the web are."""


def spoiled(pixels, box, way, generator):
    if way == "blurred":
        return cv2.GaussianBlur(pixels, (0, 0), box.width * generator.uniform(0.015, 0.045))
    if way == "small":
        left, top, right, bottom = np.maximum(
            np.add(box, np.array([-1, -1, 1, 1]) * 0.12 * box.width), 0
        ).astype(int)
        scale = generator.uniform(22, 45) / box.width
        small = cv2.resize(
            pixels[top:bottom, left:right], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
        return cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR)
    if way == "dark":
        gain = generator.uniform(0.05, 0.2)
    else:
        across = (np.arange(pixels.shape[1]) - box.centre.x) / box.width
        gain = (0.06 + 0.47 * (1 + np.tanh(across * generator.uniform(3, 8))))[:, None]
    noise = generator.standard_normal(pixels.shape, np.float32) * generator.uniform(0, 2.5)
    return np.clip(pixels * gain + noise + 0.5, 0, 255).astype(np.uint8)

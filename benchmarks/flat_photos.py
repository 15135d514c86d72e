"""Simulates a camera that films a print, or a screen, while somebody turns and tilts it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

FRAME = (640, 480)


@dataclass(frozen=True)
class Print:
    """A photo held before a camera. Lengths are in the frame's pixels."""

    photo: np.ndarray
    centre: tuple[float, float]
    """The point of the photo that it is turned about."""
    scale: float
    distance: float
    """The camera's focal length too; the shorter, the stronger the perspective."""
    noise: float = 2.0
    blur: float = 0.6
    curl: float = 0.0
    """One over the radius about which the paper is bent, with its middle toward the camera."""

    @classmethod
    def held_at_random(cls, photo, box, random, curled=False):
        width = random.uniform(110, 220)
        return cls(
            photo,
            box.centre,
            scale=width / box.width,
            distance=random.uniform(350, 900),
            noise=random.uniform(1, 5),
            blur=random.uniform(0.3, 1.3),
            curl=1 / (width * random.uniform(0.7, 1.5)) if curled else 0.0,
        )

    def filmed(self, yaw, pitch, random):
        """A JPEG frame. Yaw and pitch have the signs of a head's, and the hand adds a little roll."""
        turn = Rotation.from_euler("yxz", [yaw, -pitch, random.normal(0, 4)], degrees=True).as_matrix()
        place = np.array([*random.normal(0, 12, 2), self.distance])
        source = self._points_seen(turn, place) / self.scale + self.centre
        source = cv2.resize(source.astype(np.float32), FRAME)
        frame = cv2.remap(self.photo, source, None, cv2.INTER_CUBIC, borderValue=(110, 110, 110))
        glare = np.linspace(*random.uniform(0.75, 1.15, 2), FRAME[0], dtype=np.float32)[:, None]
        grain = self.noise * random.standard_normal((*FRAME[::-1], 1), np.float32)
        frame = np.clip(cv2.GaussianBlur(frame, (0, 0), self.blur) * glare + grain, 0, 255).astype(np.uint8)
        return cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()

    def _points_seen(self, turn, place, step=4):
        """Where the ray of every few pixels meets the paper, which is z = curl * x^2 / 2 in its own axes."""
        x, y = np.meshgrid(*(np.arange(step / 2, side, step) - side / 2 for side in FRAME))
        rays, eye = np.stack([x, y, np.full_like(x, self.distance)], axis=-1) @ turn, -place @ turn
        a = self.curl / 2 * rays[..., 0] ** 2
        b = self.curl * eye[0] * rays[..., 0] - rays[..., 2]
        c = self.curl / 2 * eye[0] ** 2 - eye[2]
        with np.errstate(invalid="ignore", divide="ignore"):
            length = 2 * c / (np.sqrt(b**2 - 4 * a * c) - b)
        hits = eye[:2] + length[..., None] * rays[..., :2]
        return np.where(((length > 0) & (length < 4))[..., None], hits, 1e4)

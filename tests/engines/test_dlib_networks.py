"""The rebuilt networks against dlib's own outputs."""

import cv2
import dlib
import numpy as np
import pytest
from PIL import Image

from sidelight.engines import dlib_networks as networks
from sidelight.engines.dlib_format import read_weights
from sidelight.engines.processor import bf16_arithmetic
from sidelight.engines.runtime import openvino
from sidelight.engines.weights import dlib_file
from sidelight.errors import ModelError

DLIB_BORDER = 11  # dlib surrounds its pyramid with this many pixels of the mean colour


def compiled(model, precision):
    if precision == "bf16" and not bf16_arithmetic():
        pytest.skip("this processor has no bf16")
    return openvino().Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": precision})


@pytest.fixture(scope="module")
def portraits(grace, eileen):
    """Each picture, with dlib's five points."""
    predictor = dlib.shape_predictor(str(dlib_file("shape_predictor_5_face_landmarks.dat")))
    pictures = [np.asarray(Image.open(path).convert("RGB")) for path in (grace, eileen)]
    boxes = [dlib.rectangle(170, 120, 356, 306), dlib.rectangle(179, 83, 266, 170)]
    return [(picture, predictor(picture, box)) for picture, box in zip(pictures, boxes, strict=True)]


@pytest.fixture(scope="module")
def chips_and_descriptors(portraits):
    chips = [dlib.get_face_chip(picture, points) for picture, points in portraits]
    chips.append(np.random.default_rng(0).integers(0, 256, chips[0].shape, np.uint8))
    reference = dlib.face_recognition_model_v1(str(dlib_file(networks.RESNET_FILE)))
    return np.stack(chips), np.array([reference.compute_face_descriptor(chip) for chip in chips])


@pytest.mark.parametrize(("precision", "distance"), [("f32", 1e-4), ("bf16", 0.03)])
def test_descriptors_equal_dlibs(chips_and_descriptors, precision, distance):
    chips, expected = chips_and_descriptors
    published = read_weights(dlib_file(networks.RESNET_FILE))
    found = compiled(networks.resnet_model(published), precision)(chips)[0]
    assert np.linalg.norm(found - expected, axis=1).max() < distance


@pytest.fixture(scope="module")
def two_faces(grace, eileen):
    """Two faces of the detector's own size, far from the edge where dlib tiles its smaller levels."""
    picture = Image.new("RGB", (330, 230))
    picture.paste(Image.open(grace).resize((196, 230)))
    picture.paste(Image.open(eileen).resize((400, 400)).crop((110, 0, 244, 230)), (196, 0))
    pixels = np.asarray(picture)
    return pixels, dlib.cnn_face_detection_model_v1(str(dlib_file(networks.DETECTOR_FILE)))(pixels)


@pytest.mark.parametrize(("precision", "tolerance"), [("f32", 1e-3), ("bf16", 0.03)])
def test_detections_equal_dlibs(two_faces, precision, tolerance):
    pixels, expected = two_faces
    mean = read_weights(dlib_file(networks.DETECTOR_FILE)).mean.round().tolist()
    level = cv2.copyMakeBorder(pixels, *[DLIB_BORDER] * 4, cv2.BORDER_CONSTANT, value=mean)
    found = networks.detections(compiled(networks.detector_model(), precision)(level[None])[0])

    assert len(found) == len(expected) == 2
    for (box, confidence), face in zip(
        sorted(found), sorted(expected, key=lambda f: f.rect.left()), strict=True
    ):
        corners = face.rect.left(), face.rect.top(), face.rect.right(), face.rect.bottom()
        assert np.array(box) - DLIB_BORDER == pytest.approx(corners, abs=1)
        assert confidence == pytest.approx(face.confidence, abs=tolerance)


@pytest.mark.parametrize("length", [0, 3, 100, 5000, 729_939])
def test_a_cut_file_is_a_model_error(tmp_path, length):
    path = tmp_path / "cut.dat"
    path.write_bytes(dlib_file(networks.DETECTOR_FILE).read_bytes()[:length])
    with pytest.raises(ModelError, match=r"cut\.dat .* ends early"):
        read_weights(path)

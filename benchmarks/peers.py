"""Other libraries, each set up as well as we know how, behind one shape.

`embed(path, which)` gives a row for each face: the largest, the central one, or all. `compare` scores rows.
"""

import functools
import math
import sys
import types

import cv2
import numpy as np

from sidelight.engines.weights import cache_folder, dlib_file, sface_files


def chosen(faces, boxes, which, shape):
    """Boxes are (left, top, width, height)."""
    if which == "all" or not len(faces):
        return list(faces)
    middle = (shape[1] / 2, shape[0] / 2)
    if which == "central":
        return [faces[np.argmin([math.dist((x + w / 2, y + h / 2), middle) for x, y, w, h in boxes])]]
    return [faces[np.argmax([w * h for _, _, w, h in boxes])]]


def unit_rows(rows):
    rows = np.reshape(rows, (-1, 128))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@functools.cache
def float_weights():
    """The two networks with their packed weights written out as floats, which OpenCV can load."""
    import onnx
    from onnx import numpy_helper
    from onnx.reference import ReferenceEvaluator

    paths = [cache_folder() / f"float-{path.name}" for path in sface_files()]
    for source, target in zip(sface_files(), paths, strict=True):
        if target.exists():
            continue
        model = onnx.load(source)
        graph = model.graph
        values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for node in list(graph.node):
            if node.op_type in ("DequantizeLinear", "Reshape") and all(name in values for name in node.input):
                values[node.output[0]] = ReferenceEvaluator(node).run(
                    None, {n: values[n] for n in node.input}
                )[0]
                graph.node.remove(node)
        used = {name for node in graph.node for name in node.input}
        inputs = [each for each in graph.input if each.name in used and each.name not in values]
        del graph.input[:], graph.initializer[:]
        graph.input.extend(inputs)
        graph.initializer.extend(numpy_helper.from_array(values[name], name) for name in used & set(values))
        target.parent.mkdir(parents=True, exist_ok=True)
        onnx.save(model, target)
    return paths


class OpenCv:
    """FaceDetectorYN and FaceRecognizerSF: confidence 0.6, photos reduced to 640, tight crops framed."""

    name = "OpenCV"

    def __init__(self, longest=640):
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        detector, recogniser = map(str, float_weights())
        self._detector = cv2.FaceDetectorYN.create(detector, "", (640, 480), 0.6)
        self._recogniser = cv2.FaceRecognizerSF.create(recogniser, "")
        self._longest = longest

    def embed(self, path, which):
        pixels = cv2.imread(str(path))
        if (scale := self._longest / max(pixels.shape)) < 1:
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if max(pixels.shape) < 200:
            pixels = cv2.copyMakeBorder(pixels, 60, 60, 60, 60, cv2.BORDER_CONSTANT)
        if self._detector.getInputSize() != pixels.shape[1::-1]:
            self._detector.setInputSize(pixels.shape[1::-1])
        faces = self._detector.detect(pixels)[1]
        faces = [] if faces is None else chosen(faces, faces[:, :4], which, pixels.shape)
        return unit_rows(
            [self._recogniser.feature(self._recogniser.alignCrop(pixels, face)) for face in faces]
        )

    @staticmethod
    def compare(probes, references):
        return probes @ references.T


class FaceRecognition:
    """With its defaults: the HOG detector, upsampled once, and the five-point predictor."""

    name = "face_recognition"

    def __init__(self):
        # The real module imports the retired pkg_resources, only to give these four paths.
        files = {
            "pose_predictor": "shape_predictor_5_face_landmarks.dat",
            "pose_predictor_five_point": "shape_predictor_5_face_landmarks.dat",
            "cnn_face_detector": "mmod_human_face_detector.dat",
            "face_recognition": "dlib_face_recognition_resnet_model_v1.dat",
        }
        paths = {f"{name}_model_location": dlib_file(file).__str__ for name, file in files.items()}
        sys.modules["face_recognition_models"] = types.SimpleNamespace(**paths)
        import face_recognition

        del sys.modules["face_recognition_models"]
        self._library = face_recognition

    def embed(self, path, which):
        pixels = self._library.load_image_file(path)
        places = self._library.face_locations(pixels)
        boxes = [(left, top, right - left, bottom - top) for top, right, bottom, left in places]
        return np.reshape(
            self._library.face_encodings(pixels, chosen(places, boxes, which, pixels.shape)), (-1, 128)
        )

    @staticmethod
    def compare(probes, references):
        squares = (probes**2).sum(axis=1)[:, None] + (references**2).sum(axis=1)
        return 2 * probes @ references.T - squares


class DeepFace:
    """SFace behind YuNet, given the same float weights."""

    name = "deepface"

    def __init__(self):
        import os

        home = cache_folder() / "deepface"
        folder = home / ".deepface" / "weights"
        folder.mkdir(parents=True, exist_ok=True)
        names = ("face_detection_yunet_2023mar.onnx", "face_recognition_sface_2021dec.onnx")
        for name, source in zip(names, float_weights(), strict=True):
            (folder / name).write_bytes(source.read_bytes())
        os.environ |= {"DEEPFACE_HOME": str(home), "yunet_score_threshold": "0.6"}
        from deepface import DeepFace

        self._represent = DeepFace.represent

    def embed(self, path, which):
        faces = self._represent(
            str(path), "SFace", detector_backend="yunet", enforce_detection=False, max_faces=1
        )
        return unit_rows([face["embedding"] for face in faces])

    compare = staticmethod(OpenCv.compare)

"""Guards the default method on a quick subset of the held-out people. benchmarks/ has the full runs."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from sidelight import Gallery
from sidelight.engines import load_engine
from sidelight.engines.batch import in_parallel
from sidelight.evaluation.datasets import by_person
from sidelight.evaluation.protocols import build_protocol
from sidelight.methods.adaptive import AdaptiveMethod
from sidelight.methods.consistency import outsiders
from sidelight.quality.coverage import coverage, widest_cover


@pytest.mark.parametrize(
    ("source", "protocol", "step", "most_rejected"),
    [
        ("yaleb", "light", 2, {"sface": 0.02, "dlib": 0.12}),
        ("pointing04", "angle-1", 2, {"sface": 0.06, "dlib": 0.42}),
        ("pointing04", "angle-7", 2, {"sface": 0.06, "dlib": 0.33}),
        ("london", "studio", 1, {"sface": 0.04, "dlib": 0.33}),
        ("lfw", "lfw", 1, {"sface": 0.04, "dlib": 0.3}),
    ],
)
def test_rejections_at_the_default_and_false_matches_at_one_in_a_thousand(
    engine_name, unseen, find, tmp_path, source, protocol, step, most_rejected
):
    trial = build_protocol(protocol, unseen(source)).trials[0]
    with Gallery(tmp_path / "g.db", engine=engine_name) as gallery:
        people = [(name, find(engine_name, photos)) for name, photos in trial.references.items()]
        reports = gallery.enroll_many(people)
        enrolled = {name for name, each in reports if not isinstance(each, Exception) and not each.skipped}
        assert len(enrolled) >= 0.98 * len(people)
        probes = [probe for probe in trial.probes[::step] if probe.person in enrolled]
        rows = list(
            in_parallel(lambda sample: gallery.scores(sample) if sample else {}, find(engine_name, probes))
        )
    genuine = [row.pop(probe.person, 0) for row, probe in zip(rows, probes, strict=True)]
    strangers = np.array([score for row in rows for score in row.values()])
    assert np.mean(np.array(genuine) < 4) <= most_rejected[engine_name]
    assert np.sum(strangers >= 3) <= 2e-3 * len(strangers) + 1


@pytest.mark.parametrize("flaw", ["profile", "soft", "blurred", "dark"])
def test_strangers_do_not_pass_because_both_pictures_are_poor(engine_name, unseen, find, flaw):
    engine = load_engine(engine_name)
    photos = [p for p in unseen("london").photos if ("profile" if flaw == "profile" else "front") in p.angle]
    spoil = {
        "soft": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 4),
        "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 8),
        "dark": lambda pixels: pixels // 14,
    }
    if flaw in spoil:
        samples = [
            engine.find_main(spoil[flaw](cv2.imread(str(p.path), cv2.IMREAD_COLOR_RGB))) for p in photos
        ]
    else:
        samples = find(engine_name, photos)
    method, people = AdaptiveMethod(engine), np.array([photo.person for photo in photos])
    templates = method.extract(samples)
    alone = np.hstack([method.fit([template[None]]).scores(templates) for template in templates])
    same = people[:, None] == people
    # Both orders of a pair count, and with so few people one pair of look-alikes is 2 in 1,000.
    assert np.sum(alone[~same] >= 3) <= 2e-3 * np.sum(~same) + 2
    if flaw == "blurred":  # so much that most such references are refused, and the rest face a very high bar
        return
    # A photo always matches itself, so only a person's other photos count.
    genuine = alone[same & ~np.eye(len(same), dtype=bool)]
    assert np.mean(genuine >= 3) >= {"sface": 0.9, "dlib": 0.35 if flaw == "profile" else 0.45}[engine_name]


def test_yaw_is_within_eight_degrees(unseen, find):
    photos = [p for p in unseen("pointing04").photos if abs(p.pan) <= 60 and abs(p.tilt) <= 30][::2]
    errors = [
        sample.face.yaw - photo.pan for photo, sample in zip(photos, find("sface", photos), strict=True)
    ]
    assert np.abs(errors).mean() < 8


def test_a_profile_reads_as_at_most_ninety_degrees(unseen, find):
    profiles = find("sface", [photo for photo in unseen("london").photos if "profile" in photo.angle])
    assert max(abs(sample.face.yaw) for sample in profiles) == 90


def test_the_light_side_is_the_pictures(unseen, find):
    photos = [p for p in unseen("yaleb").photos if 35 <= abs(p.azimuth) <= 95 and abs(p.elevation) <= 20][::2]
    faces = [(p, sample.face) for p, sample in zip(photos, find("sface", photos), strict=True) if sample]
    assert np.mean([face.light.side == ("left" if p.azimuth > 0 else "right") for p, face in faces]) > 0.95


def test_someone_elses_photo_is_caught_and_ones_own_is_not(engine_name, unseen, find):
    engine = load_engine(engine_name)
    people = [find(engine_name, photos) for photos in by_person(unseen("lfw").photos).values()]
    own = [outsiders(engine, samples[:1], samples[1:2])[0] for samples in people]
    other = [outsiders(engine, a[:1], b[1:2])[0] for a, b in pairwise(people)]
    assert np.mean(own) <= {"sface": 0.015, "dlib": 0.06}[engine_name]
    assert np.mean(other) >= 0.98


def test_a_few_frames_of_a_head_turn_cover_what_all_of_them_do(unseen, find):
    photos = next(iter(by_person(unseen("pointing04").photos).values()))
    turn = find("sface", [p for p in photos if p.series == 1 and abs(p.pan) <= 60 and abs(p.tilt) <= 30])
    kept = widest_cover(turn)
    assert len(kept) <= 9 < len(turn)
    assert "turned left" in coverage([kept[0].face]).missing
    poses = {"front", "turned left", "turned right", "looking up", "looking down"}
    assert poses <= set(coverage(sample.face for sample in kept).covered)

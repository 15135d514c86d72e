from datetime import UTC, datetime

import numpy as np
import pytest

from sidelight import Gallery
from sidelight.errors import (
    DifferentPersonError,
    DuplicateFaceError,
    ImageError,
    InvalidArgumentError,
    NoFaceError,
    SeveralFacesError,
)
from sidelight.gallery import EnrollReport
from tests.pictures import rgb, write_video

WALL = np.full((120, 160, 3), 128, np.uint8)


def test_photos_add_to_earlier_ones_and_record_their_origin(gallery, hopper):
    before = datetime.now(UTC)
    first = gallery.enroll("grace", hopper[0])
    second = gallery.enroll("grace", iter(hopper[1:3]), consent="form 7", source="kiosk")

    photos = gallery.person("grace").photos
    assert photos == first.added + second.added
    assert [(each.source, each.consent) for each in photos] == [
        ("library", "not stated"),
        *[("kiosk", "form 7")] * 2,
    ]
    assert before <= photos[0].enrolled_at <= datetime.now(UTC)
    assert "front" in second.coverage.covered
    assert "turned left" in second.coverage.missing


def test_the_same_photo_is_stored_once_however_it_is_given(gallery, grace):
    with grace.open("rb") as stream:
        report = gallery.enroll(
            "grace", [grace, grace.read_bytes(), stream, rgb(grace), np.asarray(rgb(grace))]
        )
    again = gallery.enroll("grace", str(grace))

    assert (len(report.added), len(report.duplicates)) == (1, 4)
    assert (again.added, again.duplicates) == ((), report.added)
    assert gallery.count_photos() == 1


def test_unusable_photos_are_reported_and_the_rest_are_kept(gallery, hopper, both, tmp_path):
    report = gallery.enroll("grace", [WALL, hopper[0], tmp_path / "absent.jpg", both])

    assert len(report.added) == 1
    assert [type(each.error) for each in report.skipped] == [NoFaceError, ImageError, SeveralFacesError]
    assert "absent.jpg" in report.skipped[1].reason


@pytest.mark.parametrize(
    ("images", "error"),
    [
        (WALL, NoFaceError),
        ([WALL, b""], NoFaceError),
        (b"text", ImageError),
        (None, ImageError),
        ([], InvalidArgumentError),
    ],
)
def test_nobody_is_added_when_nothing_is_usable(file, images, error):
    gallery = Gallery(file)
    with pytest.raises(error):
        gallery.enroll("grace", images)
    assert gallery.people() == []


def test_someone_elses_photo_needs_force(team, hopper, collins):
    team.remove("eileen")
    with pytest.raises(DifferentPersonError, match="force"):
        team.enroll("grace", collins[1])
    mixed = team.enroll("grace", [collins[1], hopper[2]])
    assert (len(mixed.added), [type(each.error) for each in mixed.skipped]) == (1, [DifferentPersonError])
    assert not team.verify("grace", collins[1])

    assert len(team.enroll("grace", collins[1], force=True).added) == 1


def test_a_choice_picks_one_of_several_faces(file, both, hopper):
    gallery = Gallery(file)
    assert len(gallery.enroll("someone", both, face="largest").added) == 1
    with pytest.raises(InvalidArgumentError, match="largest"):
        gallery.enroll("someone", hopper[0], face="biggest")


def test_a_video_gives_a_few_frames_of_its_main_person(file, tmp_path, grace, eileen, hopper, collins):
    portrait, passer_by = (rgb(each).resize((256, 288)) for each in (grace, eileen))
    video = write_video(
        tmp_path / "turn.mp4", [*(portrait.rotate(angle) for angle in range(12)), passer_by, passer_by]
    )
    gallery = Gallery(file)

    assert 1 <= len(gallery.enroll("grace", video).added) <= 9
    assert gallery.verify("grace", hopper[0])
    assert not gallery.verify("grace", collins[0])
    with pytest.raises(NoFaceError, match=r"wall\.mp4"):
        gallery.enroll("wall", write_video(tmp_path / "wall.mp4", [WALL] * 2))


def test_bulk_enrollment_reports_each_person_in_order(gallery, hopper, collins):
    people = [
        ("grace", hopper[:2]),
        ("", hopper[0]),
        ("nobody", []),
        ("broken", b"text"),
        ("eileen", collins[0]),
        ("grace", collins[1]),
        ("grace", hopper[2]),
    ]
    seen = []
    results = list(gallery.enroll_many(people, on_image=lambda: seen.append(1)))

    assert [name for name, _ in results] == [name for name, _ in people]
    assert [type(result) for _, result in results] == [
        EnrollReport,
        InvalidArgumentError,
        InvalidArgumentError,
        ImageError,
        EnrollReport,
        DuplicateFaceError,
        EnrollReport,
    ]
    assert [(each.name, len(each.photos)) for each in gallery.details()] == [("eileen", 1), ("grace", 3)]
    assert len(seen) == 6


def test_bulk_enrollment_reports_only_what_is_stored_and_reads_little_ahead(file, hopper, monkeypatch):
    monkeypatch.setattr("sidelight.gallery.enrollment.PHOTOS_A_COMMIT", 3)
    people = ((f"person {number}", hopper[0]) for number in range(100_000))
    name, _ = next(Gallery(file).enroll_many(people))

    assert name in Gallery(file).people()
    assert int(next(people)[0].split()[1]) < 2000

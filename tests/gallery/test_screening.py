"""One face has one name, and one name has one face."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from sidelight import Gallery, Outcome
from sidelight.errors import (
    DifferentPersonError,
    DuplicateFaceError,
    InvalidArgumentError,
    MixedPeopleError,
    SimilarNameError,
)
from sidelight.gallery import EnrollReport
from tests.gallery import workers
from tests.pictures import rgb, write_video


def test_a_face_that_has_a_name_is_refused_another_and_can_be_merged(team, hopper):
    team.add_person("no photos yet")
    for name in ("G. Hopper", "no photos yet", "eileen"):
        with pytest.raises(DuplicateFaceError, match=r"enrolled as 'grace'.*merge") as raised:
            team.enroll(name, hopper[2:])
        assert (raised.value.other, [each.position for each in raised.value.skipped]) == ("grace", [0, 1])
    assert team.count_photos() == 3

    team.enroll("twin", hopper[:2], force=True)
    (decision,) = team.identify(hopper[3])
    assert (decision.outcome, decision.person, bool(decision.advice)) == (Outcome.AMBIGUOUS, None, True)
    assert team.verify("twin", hopper[3])
    team.rename("twin", "grace", merge=True)
    assert team.identify(hopper[3])[0].person == "grace"


def test_one_batch_cannot_give_a_face_two_names(gallery, hopper, collins):
    results = dict(
        gallery.enroll_many(
            {"grace": hopper[0], "eileen": collins[0], "hopper": hopper[2], "Eileen": collins[1]}
        )
    )
    assert [type(each) for each in results.values()] == [
        EnrollReport,
        EnrollReport,
        DuplicateFaceError,
        SimilarNameError,
    ]
    assert [bool(each) for each in results.values()] == [True, True, False, False]
    assert gallery.people() == ["eileen", "grace"]


@pytest.mark.parametrize("shared", ["face", "name"])
def test_of_processes_that_race_one_wins(processes, gallery, location, hopper, collins, shared):
    entries = (
        [("a", hopper[0]), ("b", hopper[2])] if shared == "face" else [("a", hopper[0]), ("a", collins[0])]
    )
    barrier = processes.Barrier(2)
    racing = [
        processes.Process(target=workers.enroll_in_step, args=(location, *each, barrier)) for each in entries
    ]
    for process in racing:
        process.start()
    for process in racing:
        process.join()
    assert sorted(process.exitcode for process in racing) == [0, workers.REFUSED]
    assert gallery.count_photos() == 1


def test_an_import_restores_whatever_its_archive_holds(file, tmp_path, hopper):
    with Gallery(file) as gallery, Gallery(tmp_path / "copy.db") as copy:
        for name in ("grace", "Grace", "twin"):
            gallery.enroll(name, hopper[0], force=True)
        gallery.export(archive := io.BytesIO())
        assert copy.import_(archive) == (3, 3)


@pytest.mark.parametrize(
    "name",
    [
        "ada king",
        "ADA KING",
        "Ada King\u200b",
        "A\u00adda King",
        "Ada\u00a0King",
        "Ada  King\ufe0f",
        "\u3164Ada King",
    ],
)
def test_a_name_that_only_seems_new_is_caught(file, hopper, name):
    with Gallery(file) as gallery:
        gallery.add_person("Ada King")
        gallery.add_person("other")
        for use in (
            lambda: gallery.enroll(name, hopper[0]),
            lambda: gallery.add_person(name),
            lambda: gallery.rename("other", name),
        ):
            with pytest.raises(SimilarNameError) as raised:
                use()
            assert raised.value.other == "Ada King"
        with pytest.raises(InvalidArgumentError, match="visible"):
            gallery.enroll("\u200b", hopper[0], force=True)
        gallery.rename("Ada King", name)
        assert gallery.people() == [name, "other"]


@pytest.mark.parametrize("order", ["hc", "hch", "hhcc", "chhhh"])
def test_a_new_name_with_two_people_stores_nothing(file, hopper, collins, order):
    faces = {"h": iter(hopper), "c": iter(collins)}
    with Gallery(file) as gallery:
        with pytest.raises(MixedPeopleError, match=r"one person is in photo 1.*another in photo") as raised:
            gallery.enroll("grace", [next(faces[each]) for each in order])
        assert sorted(map(len, raised.value.groups)) == sorted(map(order.count, "hc"))
        assert gallery.people() == []


def test_the_photos_that_disagree_are_named_and_one_stray_among_many_is_skipped(
    file, grace, eileen, hopper, tmp_path
):
    with Gallery(file) as gallery:
        with pytest.raises(MixedPeopleError, match=r"grace_hopper\.jpg, and another in .*astronaut\.png"):
            gallery.enroll("grace", [grace, eileen])
        video = write_video(
            tmp_path / "two.mp4", [rgb(each).resize((256, 288)) for each in (grace, grace, eileen)]
        )
        with pytest.raises(MixedPeopleError, match=r"two\.mp4"):
            gallery.enroll("grace", video)
        report = gallery.enroll("grace", [*hopper, eileen])
    assert (len(report.added), [(each.position, type(each.error)) for each in report.skipped]) == (
        4,
        [(4, DifferentPersonError)],
    )


def test_a_strangers_profile_does_not_join_a_person(file, faces):
    people = sorted((faces / "london").iterdir())[:16]
    with Gallery(file) as gallery:
        profiles = [gallery.detect(each / "smiling_left_profile.jpg")[0] for each in people[8:]]
        for person in people[:8]:
            gallery.enroll(person.name, person / "neutral_front.jpg")
            for profile in profiles:
                with pytest.raises(DifferentPersonError):
                    gallery.enroll(person.name, profile)


@pytest.mark.parametrize("kind", ["array", "image", "stream"])
def test_a_generator_may_refill_one_buffer(file, grace, eileen, kind):
    def frames():
        array, image, stream = np.zeros((300, 256, 3), np.uint8), Image.new("RGB", (256, 300)), io.BytesIO()
        for path in (grace, eileen):
            image.paste(ImageOps.pad(rgb(path), image.size))
            array[:] = image
            stream.seek(0)
            image.save(stream, "BMP")
            yield {"array": array, "image": image, "stream": stream}[kind]

    with Gallery(file) as gallery:
        assert all(
            result for _, result in gallery.enroll_many(zip(["grace", "eileen"], frames(), strict=True))
        )
        assert gallery.verify("grace", grace)
        assert [result[0].person for _, result in gallery.identify_many(frames())] == ["grace", "eileen"]

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, path):
    page.evaluate(DROP, [path.name, list(path.read_bytes())])


def choose(page, button, *files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
    )


def jpeg(image, **options):
    image.save(buffer := io.BytesIO(), "JPEG", **options)
    return buffer.getvalue()


def test_photos_need_consent_and_unusable_ones_are_named(page, server, sign_in, grace):
    sign_in("Enroll")
    page.get_by_label("Name").fill("Grace")
    drop(page, grace)
    expect(page.get_by_role("checkbox")).to_be_focused()

    page.get_by_role("checkbox").check()
    drop(page, grace)
    expect(page.get_by_role("button", name="Save 1 photo")).to_be_enabled()
    choose(page, "Choose photos", ("<b>notes.jpg", b"text"), ("wall.jpg", jpeg(Image.new("RGB", (99, 99)))))
    expect(page.get_by_role("alert")).to_contain_text("Left out wall.jpg: No face")
    expect(page.get_by_role("alert")).to_contain_text("Left out <b>notes.jpg")

    page.get_by_role("button", name="Save 1 photo").click()
    expect(page.get_by_text("Saved 1 photo of Grace.")).to_be_visible()
    assert server.gallery.verify("Grace", grace)
    expect(page.get_by_role("checkbox")).not_to_be_checked()

    page.get_by_label("Name").fill("Grace")
    page.get_by_role("checkbox").check()
    drop(page, grace)
    page.get_by_role("button", name="Save 1 photo").click()
    expect(page.get_by_text("Grace already has these photos")).to_be_visible()


def test_another_face_is_added_only_on_insistence(page, server, sign_in, grace, eileen):
    server.gallery.enroll("Grace", grace)
    sign_in("Enroll")
    page.get_by_label("Name").fill("Grace")
    page.get_by_role("checkbox").check()
    expect(page.get_by_text("Already has 1 photo")).to_be_visible()
    choose(page, "Choose photos", ("other.png", eileen.read_bytes()))
    page.get_by_role("button", name="Save 1 photo").click()
    expect(page.get_by_role("alert")).to_contain_text("other.png")
    assert server.gallery.count_photos() == 1

    page.get_by_role("button", name="save anyway").click()
    expect(page.get_by_text("Saved 1 photo of Grace.")).to_be_visible()
    assert server.gallery.count_photos() == 2


def test_withdrawing_consent_discards_the_photos(page, sign_in, grace):
    sign_in("Enroll")
    page.get_by_label("Name").fill("Grace")
    page.get_by_role("checkbox").check()
    drop(page, grace)
    expect(page.get_by_role("button", name="Remove photo")).to_be_visible()
    page.get_by_role("checkbox").uncheck()
    expect(page.get_by_role("button", name="Remove photo")).to_have_count(0)


def test_a_sideways_phone_photo_gets_its_box_on_the_face(page, server, sign_in, grace):
    server.gallery.enroll("Grace", grace)
    upright = Image.open(grace)
    exif = Image.Exif()
    exif[0x0112] = 6
    sign_in()
    choose(page, "Try a photo", ("phone.jpg", jpeg(upright.rotate(90, expand=True), exif=exif)))
    expect(page.locator(".box")).to_have_text("Grace")
    box, photo = page.locator(".box").bounding_box(), page.locator("canvas").bounding_box()
    scale = upright.width / photo["width"]
    centre = [(box[at] + box[size] / 2 - photo[at]) * scale for at, size in (("x", "width"), ("y", "height"))]
    assert centre == pytest.approx(server.gallery.detect(grace)[0].face.box.centre, abs=8)

    choose(page, "Try a photo", ("broken.jpg", b"text"))
    expect(page.get_by_role("alert")).to_contain_text("broken.jpg")
    expect(page.get_by_label("Result")).not_to_contain_text("Grace")


def test_a_group_photo_names_only_the_enrolled(page, server, sign_in, grace, eileen):
    server.gallery.enroll("Eileen", eileen)
    group = Image.new("RGB", (1024, 600))
    group.paste(Image.open(grace))
    group.paste(Image.open(eileen), (512, 0))
    sign_in()
    choose(page, "Try a photo", ("group.jpg", jpeg(group)))
    expect(page.locator(".box")).to_have_text(["", "Eileen"])
    expect(page.get_by_label("Result")).to_contain_text("Not recognised")
    expect(page.get_by_label("Result")).to_contain_text("Also in view: Eileen")


def test_the_words_never_overstate_a_score(page, server):
    page.goto(server.url)
    words = """async (scores) => {
      const { oddsInWords, scoreInFigures } = await import("/static/words.js");
      return scores.map((score) => [scoreInFigures(score), oddsInWords(score)]);
    }"""
    rare = "A stranger would match this well less than 1 time in"
    assert page.evaluate(words, [0.3, 3.99, 5.2, 300]) == [
        ["0.3", "Strangers often match this well."],
        ["3.9", f"{rare} 1,000."],
        ["5.2", f"{rare} 100,000."],
        ["300.0", f"{rare} 1,000,000."],
    ]

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidelight.engines import download
from sidelight.engines.weights import SFACE, YUNET, dlib_file, sface_available, sface_files
from sidelight.errors import ModelError
from tests.hub import loopback_hub
from tests.support import sface_weights_folder


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with loopback_hub(monkeypatch, tmp_path) as hub:
        yield hub


@pytest.fixture
def own_folder(hub, monkeypatch, tmp_path):
    for weights in (YUNET, SFACE):
        shutil.copy(sface_weights_folder() / weights.name, tmp_path)
    monkeypatch.setenv("SIDELIGHT_MODELS", str(tmp_path))
    return tmp_path


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_the_files_are_downloaded_once(hub):
    paths = sface_files()
    assert [path.read_bytes() for path in paths] == [
        (sface_weights_folder() / weights.name).read_bytes() for weights in (YUNET, SFACE)
    ]
    assert f"/opencv/face_recognition_sface/resolve/main/{SFACE.name}" in hub.requests
    hub.requests.clear()
    assert sface_files() == paths
    assert not hub.requests


def test_downloads_side_by_side_leave_just_the_whole_files(hub):
    with ThreadPoolExecutor() as pool:
        (paths,) = set(pool.map(lambda _: sface_files(), range(4)))
    assert sorted(paths[0].parent.iterdir()) == list(paths)
    assert SFACE.is_whole(paths[1])


def test_half_a_file_is_replaced(hub):
    cut_in_half(sface_files()[1])
    assert SFACE.is_whole(sface_files()[1])


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("refusing", "403"), ("silent", "no answer"), ("hanging up", "cut off"), ("login page", "SHA-256")],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(hub, monkeypatch, tmp_path, behaviour, cause):
    hub.behaviour = behaviour
    if behaviour == "silent":
        monkeypatch.setattr(download, "ANSWER_SECONDS", 0.1)
    with pytest.raises(ModelError, match=f"{YUNET.name}.*{cause}.*SIDELIGHT_MODELS"):
        sface_files()
    assert not sface_available()
    assert not list(tmp_path.rglob("*"))


def test_the_users_own_files_need_no_hub(hub, own_folder):
    assert sface_files() == (own_folder / YUNET.name, own_folder / SFACE.name)
    assert not hub.requests


def test_a_damaged_file_of_the_users_is_named_rather_than_passed_over(hub, own_folder):
    hub.behaviour = "refusing"
    cut_in_half(own_folder / SFACE.name)
    with pytest.raises(ModelError, match=f"{SFACE.name} is cut off or damaged"):
        sface_available()


def test_the_offline_switch_keeps_it_off_the_network(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert not sface_available()
    assert not hub.requests


def test_dlib_files_are_found_without_importing_their_package():
    assert dlib_file("mmod_human_face_detector.dat").is_file()
    assert "face_recognition_models" not in sys.modules
    with pytest.raises(ModelError, match=r"absent\.dat"):
        dlib_file("absent.dat")

import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sidelight.engines import choose_engine, download, weights
from sidelight.engines.weights import SFACE, YUNET, WeightsUnavailableError, checked, dlib_file, sface_files
from sidelight.errors import ModelError
from tests.hub import loopback_hub
from tests.support import sface_weights_folder


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with loopback_hub(monkeypatch, tmp_path) as hub:
        yield hub


@pytest.fixture
def own_folder(hub, monkeypatch, tmp_path):
    for each in (YUNET, SFACE):
        shutil.copy(sface_weights_folder() / each.name, tmp_path)
    monkeypatch.setenv("SIDELIGHT_MODELS", str(tmp_path))
    return tmp_path


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_the_files_are_downloaded_once(hub):
    paths = sface_files()
    assert [path.read_bytes() for path in paths] == [
        (sface_weights_folder() / each.name).read_bytes() for each in (YUNET, SFACE)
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
    [
        ("refusing", "403 Forbidden"),
        ("busy", "429 Too Many Requests"),
        ("busy for an hour", "429 Too Many Requests"),
        ("silent", "no answer"),
        ("hanging up", "cut off"),
        ("login page", "SHA-256"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_why(hub, monkeypatch, tmp_path, behaviour, cause):
    hub.behaviour = behaviour
    if behaviour in ("silent", "busy for an hour"):
        monkeypatch.setattr(download, "CONNECT_SECONDS", 2)
        monkeypatch.setattr(download, "SILENCE_SECONDS", 2)
    with pytest.raises(WeightsUnavailableError, match=f"{YUNET.name}.*{cause}.*SIDELIGHT_MODELS"):
        sface_files()
    assert choose_engine().name == "dlib"
    assert cause in choose_engine().cause
    assert not list(tmp_path.rglob("*"))


def test_a_hub_that_is_out_of_reach_is_named(hub, monkeypatch, capfd):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "127.0.0.1 cannot be reached" in choose_engine().cause
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("at_first", [["busy"] * 3, ["working", "busy"], ["working", "hanging up"]])
def test_a_passing_fault_costs_only_time(hub, at_first):
    hub.at_first = at_first
    assert choose_engine() == ("sface", None)


def test_a_hub_that_has_been_reached_may_answer_slowly(hub, monkeypatch):
    monkeypatch.setattr(download, "CONNECT_SECONDS", 2)
    hub.at_first, hub.slow_seconds = ["slow"], 2.2
    assert choose_engine() == ("sface", None)


def test_a_failure_is_tried_again_only_after_a_while(hub, monkeypatch):
    hub.at_first = ["refusing"]
    assert [choose_engine().name for _ in range(3)] == ["dlib"] * 3
    assert len(hub.requests) == 1
    later = weights.time.monotonic() + weights.RETRY_SECONDS
    monkeypatch.setattr(weights, "time", SimpleNamespace(monotonic=lambda: later))
    assert choose_engine().name == "sface"


def test_a_file_put_in_place_after_a_failure_is_used_at_once(hub, tmp_path):
    hub.behaviour = "refusing"
    assert choose_engine().name == "dlib"
    shutil.copytree(sface_weights_folder(), tmp_path / "models")
    assert choose_engine().name == "sface"


def test_only_the_hub_is_shown_the_users_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    checked(SFACE)
    assert hub.headers[0]["Authorization"] == "Bearer made-up"
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/mirror")
    assert YUNET.is_whole(checked(replace(YUNET, address=f"{hub.url}/elsewhere/{YUNET.name}")))
    assert "Authorization" not in hub.headers[-1]


def test_the_users_own_files_need_no_hub(hub, own_folder):
    assert sface_files() == (own_folder / YUNET.name, own_folder / SFACE.name)
    assert not hub.requests


def test_a_damaged_file_of_the_users_is_named_rather_than_passed_over(hub, own_folder):
    hub.behaviour = "refusing"
    cut_in_half(own_folder / SFACE.name)
    with pytest.raises(ModelError, match=f"{SFACE.name} is cut off or damaged"):
        choose_engine()


def test_the_offline_switch_keeps_it_off_the_network(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert choose_engine() == ("dlib", "HF_HUB_OFFLINE is set")
    assert not hub.requests


def test_dlib_files_are_found_without_importing_their_package():
    assert dlib_file("mmod_human_face_detector.dat").is_file()
    assert "face_recognition_models" not in sys.modules
    with pytest.raises(ModelError, match=r"absent\.dat"):
        dlib_file("absent.dat")

"""What watching cameras costs: `python -m benchmarks.cameras [empty] [eight] [latency] [soak] [--short]`.

`sidelight serve` watches streams from a real MediaMTX, which runs on the same cores. All are H.264 at 1080p
and 15 frames a second, made from the doorway video of benchmarks/doorway.py: its empty first frame with a
sensor's noise or without, and its crowd. Encoding them takes a minute; `--videos DIR` keeps them for later.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from PIL import Image

from benchmarks import doorway
from benchmarks.tables import faces_folder, print_table
from sidelight import Gallery
from sidelight.access import Access
from sidelight.cameras.registry import Cameras
from tests.cameras import servers
from tests.pictures import rgb, saved
from tests.service.running import Command, http

CAMERA = "-r 15 -c:v libx264 -preset veryfast -bf 0 -g 30 -maxrate 4M -bufsize 8M"
FULL_HD = "scale=1440:1080,pad=1920:1080:240,format=yuv420p"
FIRST_FRAME = f"trim=end_frame=1,{FULL_HD},loop=-1:1,setpts=N/15/TB"
VIDEOS = {
    "noisy": f"-vf {FIRST_FRAME},noise=alls=6:allf=t -t 4 {CAMERA}",
    "still": f"-vf {FIRST_FRAME} -t 4 {CAMERA}",
    "crowd": f"-ss 3 -vf {FULL_HD} {CAMERA}",
    # Many small frames, so that a connection is soon under way.
    "brief": f"-vf trim=2:5,scale=640:480,setpts=N/100/TB {CAMERA} -r 100 -g 5",
}
CROWD_SECONDS = 24
"""All 24 people pass in this time, and the video then repeats."""


def videos_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, options in VIDEOS.items():
        if not (folder / f"{name}.mp4").exists():
            source = faces_folder() / "chokepoint" / "doorway.mp4"
            servers.ffmpeg("-i", source, *options.split(), folder / f"{name}.mp4")
    return {name: folder / f"{name}.mp4" for name in VIDEOS}


def portrait(number=0):
    return sorted((faces_folder() / "london").glob("*/neutral_front.jpg"))[number]


class Site:
    """A service that publishes to a broker, with one person enrolled."""

    def __init__(self, stack):
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), servers.free_port()
        self.rtsp = stack.enter_context(servers.rtsp_server(folder))
        stack.enter_context(servers.mqtt_broker(folder, port))
        self.gallery = stack.enter_context(Gallery(folder / "site.db"))
        self.gallery.enroll("member", portrait())
        broker = f"mqtt://{servers.LOGIN}127.0.0.1:{port}"
        serve = stack.enter_context(Command(folder / "site.db", "--mqtt", broker))
        self.process = psutil.Process(serve.process.pid)
        self.admin = stack.enter_context(http(serve.url, Access(self.gallery).keys.create("a", "admin")[1]))
        self.heard = stack.enter_context(servers.subscribed(port))

    @contextmanager
    def watching(self, urls):
        ids = [
            self.admin.post("/v1/cameras", json={"name": name, "url": url}).json()["id"]
            for name, url in urls.items()
        ]
        for camera_id in ids:
            servers.wait_for(lambda each=camera_id: Cameras(self.gallery).get(each).state == "watching")
        yield
        for camera_id in ids:
            self.admin.delete(f"/v1/cameras/{camera_id}")

    def megabytes(self):
        return self.process.memory_info().rss / 1e6


def cores_used(processes, work):
    def spent():
        return [sum(process.cpu_times()[:2]) for process in processes]

    before, began = spent(), time.monotonic()
    work()
    return [(now - then) / (time.monotonic() - began) for now, then in zip(spent(), before, strict=True)]


def empty(site, videos, short):
    """The whole service beside ffmpeg, as both read the same stream at the same time."""
    rows = []
    for name in ("noisy", "still"):
        url = site.rtsp.url(name, login=servers.ESCAPED_LOGIN)
        with (
            site.rtsp.playing(name, videos[name]),
            site.watching({name: url}),
            servers.process("ffmpeg", "-rtsp_transport", "tcp", "-i", url, "-f", "null", "-") as ffmpeg,
        ):
            time.sleep(3)
            both = site.process, psutil.Process(ffmpeg.pid)
            ours, theirs = cores_used(both, lambda: time.sleep(4 if short else 60))
        rows.append((name, f"{ours:.1%}", f"{theirs:.1%}", f"{ours / theirs:.2f}x"))
    print_table(("Empty stream", "serve, of a core", "ffmpeg's decoding", "Ratio"), rows)


def eight(site, videos, short):
    """Six empty cameras and two with a crowd, while the API is asked for five decisions a second."""
    picture, waits = saved(rgb(portrait()).resize((480, 480)), "JPEG"), []

    def ask(seconds):
        waits.clear()
        for _ in range(5 * seconds):
            began = time.monotonic()
            site.admin.post("/v1/identify", files={"image": picture}).raise_for_status()
            waits.append(time.monotonic() - began)
            time.sleep(max(0.2 - waits[-1], 0))
        return f"{1000 * statistics.median(waits):.0f} ms, at worst {1000 * max(waits):.0f}"

    ask(1)
    alone, seconds = ask(1 if short else 5), 14 if short else 2 * CROWD_SECONDS
    urls = {f"empty {n}": site.rtsp.url("noisy") for n in range(6)}
    urls |= {f"busy {n}": site.rtsp.url("crowd") for n in range(2)}
    with (
        site.rtsp.playing("noisy", videos["noisy"]),
        site.rtsp.playing("crowd", videos["crowd"]),
        site.watching(urls),
    ):
        beside, earlier = [], len(site.heard.messages)
        (cores,) = cores_used([site.process], lambda: beside.append(ask(seconds)))
        topics = [message.topic for message in site.heard.messages[earlier:]]
        states = {each.state for each in Cameras(site.gallery).all()}
        megabytes = site.megabytes()
    events = " and ".join(str(topics.count(f"sidelight/busy {n}/event")) for n in range(2))
    print_table(
        (
            "Cores",
            "Memory",
            f"Events in {seconds} s",
            "States",
            "API alone",
            "API beside",
        ),
        [(f"{cores:.2f}", f"{megabytes:.0f} MB", events, ", ".join(states), alone, beside[0])],
    )


def latency(site, videos, short):
    """From a member's face entering an idle 1080p MJPEG stream to their event reaching a subscriber."""
    scene = Image.fromarray(next(doorway.doorway()).pixels).resize((1920, 1080))
    idle, rows = saved(scene, "JPEG"), []
    with servers.mjpeg_camera(idle) as camera, site.watching({"porch": camera.url}):
        for side in (480, 130):
            visited, delays = scene.copy(), []
            visited.paste(rgb(portrait().with_stem("smiling_front")).resize((side, side)), (1100, 400))
            face = saved(visited, "JPEG")
            for _ in range(1 if short else 8):
                time.sleep(6.3)  # so that it is a new visit
                count, began, camera.jpeg = len(site.heard.events("porch")), time.monotonic(), face
                servers.wait_for(lambda count=count: len(site.heard.events("porch")) > count)
                delays.append(site.heard.messages[-1].timestamp - began)
                camera.jpeg = idle
            width = site.gallery.detect(visited)[0].face.box.width
            rows.append((f"{width:.0f} pixels", f"{statistics.median(delays):.2f} s", f"{max(delays):.2f} s"))
    print_table(("Face", "Median", "Slowest"), rows)


def soak(site, videos, short):
    """Four cameras that someone walks past, whose connections are cut once they have carried some frames."""

    def rows(total):
        for tenth in range(1, 11):
            servers.wait_for(lambda tenth=tenth: cable.cuts >= total * tenth / 10, seconds=600)
            yield cable.cuts, f"{site.megabytes():.0f} MB", site.process.num_fds(), site.process.num_threads()

    with (
        site.rtsp.playing("brief", videos["brief"]),
        servers.cable_to(site.rtsp.port) as cable,
        site.watching({f"cut {n}": site.rtsp.url("brief", port=cable.port) for n in range(4)}),
    ):
        cable.cut_after = 200_000
        print_table(("Reconnections", "Memory", "Open files", "Threads"), rows(60 if short else 1000))


def main():
    parts = {part.__name__: part for part in (empty, eight, latency, soak)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--videos", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        videos = videos_in(arguments.videos or Path(scratch))
        for name in arguments.parts:
            with ExitStack() as stack:
                parts[name](Site(stack), videos, arguments.short)


if __name__ == "__main__":
    main()

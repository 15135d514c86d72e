"""What the HTTP service adds to the library, on loopback: python -m benchmarks.service [PART...]

The parts are latency, throughput, door, overload, memory, large and shutdown; all run by default. The
gallery holds 50 people from SIDELIGHT_FACES. The clients share the machine's cores with the service.
The door needs the anti-spoofing weights, and large needs Linux.
"""

import argparse
import asyncio
import io
import re
import statistics
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import httpx
from PIL import Image, ImageOps

from benchmarks.tables import faces_folder
from sidelight import Gallery
from sidelight.access import Access, Filter
from sidelight.engines.batch import in_parallel
from sidelight.vision.decode import MAX_PIXELS
from tests.pictures import rgb, saved
from tests.service.running import Command, http

PEOPLE = 50
CLIENTS = 16
ROUNDS = 7


class Bench:
    def __init__(self, gallery, probes, server):
        self.gallery, self.probes, self.server = gallery, probes, server
        # A fast machine would reach the usual rate limit, and these probes are not frames from a camera.
        self.key = Access(gallery).keys.create("benchmark", "admin", rate_limit=1e6, liveness="off")[1]
        self.verifications = [self.verification(name, photo) for name, photo in probes]

    def request(self, path, method="POST", key=None, **content):
        """Ready bytes, so that the client's own work hardly counts."""
        request = httpx.Request(
            method, self.server.url + path, headers={"x-api-key": key or self.key}, **content
        )
        head = [f"{method} {path} HTTP/1.1".encode(), *(b": ".join(pair) for pair in request.headers.raw)]
        return b"\r\n".join([*head, b"", request.read()])

    def verification(self, name, photo, **options):
        return self.request("/v1/verify", data={"person": name}, files={"image": ("a.jpg", photo)}, **options)

    def verify(self, probe):
        return self.gallery.verify(*probe, liveness="off")

    async def send(self, requests, clients=1):
        """The status and the seconds of each request, sent over that many connections."""
        waiting, results = iter(requests), []

        async def client():
            address = httpx.URL(self.server.url)
            reader, writer = await asyncio.open_connection(address.host, address.port)
            for request in waiting:
                start = time.perf_counter()
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
                results.append((int(head.split()[1]), time.perf_counter() - start))
            writer.close()

        await asyncio.gather(*(client() for _ in range(clients)))
        return results

    def metric(self, name):
        with http(self.server.url, self.key) as client:
            return float(re.search(rf"^{name} (\S+)", client.get("/metrics").text, re.MULTILINE)[1])


def repeated(items, count):
    return list(islice(cycle(items), count))


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


async def latency(bench):
    library, served = [], []
    for _ in range(ROUNDS + 1):
        library.append(statistics.median(seconds(bench.verify, probe) for probe in bench.probes))
        answers = await bench.send(bench.verifications)
        assert {status for status, _ in answers} == {200}
        served.append(statistics.median(took for _, took in answers))
    added = statistics.median(b - a for a, b in zip(library[1:], served[1:], strict=True))
    alone = statistics.median(library[1:])
    return (
        "A verify request over the library call",
        f"+{added * 1e3:.1f} ms on {alone * 1e3:.1f} ms",
    )


async def throughput(bench, count=96):
    ratios, rates, errors = [], [], 0
    for _ in range(ROUNDS + 1):
        library = seconds(list, in_parallel(bench.verify, repeated(bench.probes, count)))
        start = time.perf_counter()
        answers = await bench.send(repeated(bench.verifications, count), CLIENTS)
        served = time.perf_counter() - start
        errors += sum(status != 200 for status, _ in answers)
        ratios.append(library / served)
        rates.append(count / served)
    measured = (
        f"{statistics.median(ratios[1:]):.0%} ({statistics.median(rates[1:]):.0f} a second), {errors} errors"
    )
    return f"{CLIENTS} clients against the library's batch", measured


async def door(bench):
    """A door with its default liveness. The service's own health check stands in for the relay."""
    access = Access(bench.gallery)
    first, *others = sorted((faces_folder() / "nuaa" / "live" / "0001").iterdir())[:21]
    frames = [path.read_bytes() for path in others]
    bench.gallery.enroll("member", first)
    access.groups.add("staff", "member")
    requests = {}
    for name, relay in (("plain", None), ("relay", f"{bench.server.url}/health")):
        access.doors.add(name, allow=["staff"], unlock_url=relay)
        key = access.keys.create(name, door=name, rate_limit=1e6)[1]
        requests[name] = [bench.request("/v1/identify", key=key, files={"image": each}) for each in frames]
    rounds = []
    for _ in range(ROUNDS + 1):
        library = statistics.median(seconds(bench.gallery.identify, frame) for frame in frames)
        served = [statistics.median(took for _, took in await bench.send(each)) for each in requests.values()]
        rounds.append((library, *served))
    rows = access.log.page(Filter(door="relay"), limit=len(frames))
    assert all(row.live and row.unlock == "sent" for row in rows), rows
    library, plain, relay = (statistics.median(column) * 1e3 for column in zip(*rounds[1:], strict=True))
    measured = f"{plain:.1f} ms, or {relay:.1f} ms with a relay; `identify` alone takes {library:.1f} ms"
    return "A door's decision, with anti-spoofing, its rules and its log", measured


async def overload(bench, clients=200):
    flood = asyncio.create_task(bench.send(repeated(bench.verifications, 5000), clients))
    checks = []
    while not flood.done():
        checks += await bench.send([bench.request("/health", "GET")])
        await asyncio.sleep(0.02)
    statuses = Counter(status for status, _ in flood.result())
    assert set(statuses) == {200, 503}, statuses
    answered, slowest = sum(status == 200 for status, _ in checks), max(took for _, took in checks)
    measured = f"{answered} of {len(checks)} answered, the slowest in {slowest * 1e3:.0f} ms"
    return f"Health, while {clients} clients overfill the queue", measured


async def memory(bench, count=5000):
    name, photo = bench.probes[0]
    recognize = "/api/v1/recognition/recognize"
    others = [
        bench.verification(name, photo[:2000]),
        bench.verification(name, b"not a picture"),
        bench.verification(name, saved(Image.new("1", (MAX_PIXELS // 10_000 + 1, 10_000)), "PNG")),
        bench.verification(name, photo, key="00000000-0000-0000-0000-000000000002"),
        bench.verification("nobody", photo),
        bench.request("/v1/verify", json={"person": name}),
        bench.request("/v1/missing", "GET"),
        bench.request(recognize, json={"file": "not base64"}),
        bench.request(recognize, files={"file": ("a.jpg", photo)}),
        bench.request("/v1/identify", files={"image": ("a.jpg", photo)}),
    ]
    mix = [each for pair in zip(bench.verifications, cycle(others)) for each in pair]
    sizes = []
    for _ in range(11):  # the first tenth warms the allocator up
        answers = await bench.send(repeated(mix, count // 10), CLIENTS)
        assert max(status for status, _ in answers) < 500
        sizes.append(bench.metric("process_resident_memory_bytes") / 1e6)
    measured = f"{sizes[0]:.0f} MB before, {sizes[5]:.0f} half-way, {sizes[-1]:.0f} after"
    return f"Memory over {count:,} requests, two in five of them bad", measured


async def large(bench, count=6):
    name, photo = bench.probes[0]
    picture = Image.new("RGB", (12_000, 9_000), "white")
    picture.paste(Image.open(io.BytesIO(photo)).resize((2560, 1920)), (4000, 3000))
    request = bench.verification(name, saved(picture, "PNG", compress_level=3))
    del picture
    before = bench.metric("process_resident_memory_bytes")
    assert {status for status, _ in await bench.send([request] * count, count)} == {200}
    status = Path(f"/proc/{bench.server.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024
    measured = f"{before / 1e6:.0f} MB before, {peak / 1e6:.0f} at the peak"
    return f"Memory while {count} PNGs of 108 megapixels arrive at once", measured


async def shutdown(bench):
    burst = bench.request(
        "/v1/verify",
        data={"person": bench.probes[0][0]},
        files=[("image", ("a.jpg", bench.probes[0][1]))] * 16,
    )
    running = asyncio.create_task(bench.send([burst] * CLIENTS, CLIENTS))
    await asyncio.sleep(0.2)
    queued = await asyncio.to_thread(bench.metric, "sidelight_queue")
    await asyncio.to_thread(bench.server.stop)
    finished = sum(status == 200 for status, _ in await running)
    measured = f"{finished} of {CLIENTS} answered, exit status {bench.server.process.returncode}"
    return f"SIGTERM with {queued:.0f} requests running", measured


PARTS = {part.__name__: part for part in (latency, throughput, door, overload, memory, large, shutdown)}


def enroll_people(gallery):
    """Returns a 640x480 JPEG of each person, other than the enrolled one."""
    probes = []
    for folder in sorted(path for path in (faces_folder() / "london").iterdir())[:PEOPLE]:
        gallery.enroll(folder.name, folder / "neutral_front.jpg")
        frame = ImageOps.pad(rgb(folder / "smiling_front.jpg"), (640, 480), color="white")
        probes.append((folder.name, saved(frame, "JPEG", quality=90)))
    return probes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parser.add_argument("--gallery", help="the URL of an empty PostgreSQL database; SQLite by default")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    with tempfile.TemporaryDirectory() as folder:
        location = options.gallery or Path(folder, "gallery.db")
        with Gallery(location) as gallery, Command(location) as server:
            bench = Bench(gallery, enroll_people(gallery), server)
            print("| Measure | Result |\n|---|---|")
            for name, part in PARTS.items():
                if name in options.parts:
                    print(f"| {' | '.join(asyncio.run(part(bench)))} |", flush=True)


if __name__ == "__main__":
    main()

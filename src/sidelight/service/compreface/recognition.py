"""CompreFace's recognition, detection and verification calls, which any key may make."""

from collections.abc import Callable, Sequence

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from sidelight.gallery import Embedding, Ranking
from sidelight.service.checkpoint import Checkpoint
from sidelight.service.compreface import PREFIX
from sidelight.service.compreface.inputs import Given, image_id_of
from sidelight.service.compreface.scales import similarity
from sidelight.service.compreface.scene import Json, Scene
from sidelight.service.gate import Admitted, Call, ClientRoute
from sidelight.types import Decision

router = APIRouter(prefix=PREFIX, route_class=ClientRoute, include_in_schema=False)


@router.post("/recognition/recognize")
async def recognize(call: Admitted, given: Given) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface recognize")

    def work() -> Json:
        scene = Scene(call.service.gallery, given.image("file"), given.options)
        with scene.timing("calculator"):
            rankings = checkpoint.rank(scene.samples, given.options.prediction_count)
        faces = [
            scene.describe(sample) | {"subjects": _subjects(call, ranking)}
            for sample, ranking in zip(scene.samples, rankings, strict=True)
        ]
        return {"result": faces} | scene.versions()

    return await _answer(call, work)


@router.post("/recognition/faces/{image_id}/verify")
async def verify_example(call: Admitted, given: Given, image_id: str) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface verify")

    def work() -> Json:
        photo = call.service.gallery.photo(image_id_of(image_id))
        scene = Scene(call.service.gallery, given.image("file"), given.options)
        with scene.timing("calculator"):
            decisions = checkpoint.verify_against(photo, scene.samples)
        faces = [face | {"subject": photo.person} for face in _scored_faces(scene, decisions)]
        return {"result": faces} | scene.versions()

    return await _answer(call, work)


@router.post("/detection/detect")
async def detect(call: Admitted, given: Given) -> JSONResponse:
    def work() -> Json:
        scene = Scene(call.service.gallery, given.image("file"), given.options)
        return {"result": list(map(scene.describe, scene.samples))} | scene.versions()

    return await _answer(call, work)


@router.post("/verification/verify")
async def compare(call: Admitted, given: Given) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface compare")

    def work() -> Json:
        source_image, target_image = given.image("source_image"), given.image("target_image")
        source = Scene(call.service.gallery, source_image, given.options, only_one=True)
        target = Scene(call.service.gallery, target_image, given.options)
        with source.timing("calculator"), target.timing("calculator"):
            decisions = checkpoint.compare(source.samples[0], target.samples)
        result = {
            "source_image_face": source.describe(source.samples[0]),
            "face_matches": _scored_faces(target, decisions),
        }
        return {"result": [result | target.versions()]}

    return await _answer(call, work)


@router.post("/recognition/embeddings/recognize")
async def recognize_embeddings(call: Admitted, given: Given) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface recognize")

    def work() -> Json:
        embeddings = given.embeddings("embeddings")
        rankings = checkpoint.rank(embeddings, given.options.prediction_count)
        results = [
            {"embedding": embedding.values, "similarities": _subjects(call, ranking)}
            for embedding, ranking in zip(embeddings, rankings, strict=True)
        ]
        return {"result": results}

    return await _answer(call, work)


@router.post("/recognition/embeddings/faces/{image_id}/verify")
async def verify_embeddings(call: Admitted, given: Given, image_id: str) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface verify")

    def work() -> Json:
        embeddings = given.embeddings("embeddings")
        photo = call.service.gallery.photo(image_id_of(image_id))
        return _best_first(embeddings, checkpoint.verify_against(photo, embeddings))

    return await _answer(call, work)


@router.post("/verification/embeddings/verify")
async def compare_embeddings(call: Admitted, given: Given) -> JSONResponse:
    checkpoint = Checkpoint(call, "compreface compare")

    def work() -> Json:
        source, targets = given.embedding("source"), given.embeddings("targets")
        return _best_first(targets, checkpoint.compare(source, targets))

    return await _answer(call, work)


@router.get("/config")
async def config(call: Admitted) -> JSONResponse:
    limit = call.service.settings.max_body_bytes
    return JSONResponse({"clientMaxFileSize": limit, "clientMaxBodySize": limit})


@router.get("/consistence/status")
async def consistence() -> JSONResponse:
    """Always the same: there is no demo collection, and crops and templates change in one transaction."""
    faults = {"demoFaceCollectionIsInconsistent": False, "dbIsInconsistent": False}
    return JSONResponse({**faults, "saveImagesToDB": True, "status": "OK"})


async def _answer(call: Call, work: Callable[[], Json]) -> JSONResponse:
    return await call.service.workers.recognise(lambda: JSONResponse(work()))


def _subjects(call: Call, ranking: Ranking) -> list[Json]:
    """Some clients fail on an empty list, so it has a name even when everyone is locked out."""
    threshold = ranking.decision.threshold
    subjects = [
        {"subject": name, "similarity": similarity(score, threshold)} for name, score in ranking.candidates
    ]
    return subjects or [
        {"subject": each.person, "similarity": 0.0} for each in call.service.gallery.photos(limit=1)
    ]


def _scored_faces(scene: Scene, decisions: Sequence[Decision]) -> list[Json]:
    return [
        scene.describe(sample) | {"similarity": similarity(decision.score, decision.threshold)}
        for sample, decision in zip(scene.samples, decisions, strict=True)
    ]


def _best_first(embeddings: Sequence[Embedding], decisions: Sequence[Decision]) -> Json:
    results: list[Json] = [
        {"embedding": embedding.values, "similarity": similarity(decision.score, decision.threshold)}
        for embedding, decision in zip(embeddings, decisions, strict=True)
    ]
    return {"result": sorted(results, key=lambda result: -result["similarity"])}

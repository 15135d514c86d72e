"""CompreFace's recognition, detection and verification calls, which any key may make."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from sidelight.errors import NoFaceError
from sidelight.gallery import Embedding, Ranking
from sidelight.gallery.decisions import margin
from sidelight.service.compreface import PREFIX
from sidelight.service.compreface.inputs import Given, Inputs, image_id_of
from sidelight.service.compreface.scales import similarity
from sidelight.service.compreface.scene import Json, Scene
from sidelight.service.gate import Admitted, Call, ClientRoute
from sidelight.types import Decision

NOBODY = "unknown"
"""Stands in for a name that the caller may not learn, since some clients fail where there is none."""

router = APIRouter(prefix=PREFIX, route_class=ClientRoute, include_in_schema=False)


@router.post("/recognition/recognize")
async def recognize(call: Admitted, given: Given) -> JSONResponse:
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface recognize")
        scene = _probes(call, given, if_none=lambda: matching.rank([], 1))
        with scene.timing("calculator"):
            rankings = matching.rank(scene.samples, given.options.prediction_count)
        faces = [
            scene.describe(sample) | {"subjects": _subjects(call, ranking)}
            for sample, ranking in zip(scene.samples, rankings, strict=True)
        ]
        return {"result": faces} | scene.versions()

    return await _answer(call, work)


@router.post("/recognition/faces/{image_id}/verify")
async def verify_example(call: Admitted, given: Given, image_id: str) -> JSONResponse:
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface verify")
        photo = call.service.gallery.photo(image_id_of(image_id))
        scene = _probes(call, given, if_none=lambda: matching.verify_against(photo, []))
        with scene.timing("calculator"):
            decisions = matching.verify_against(photo, scene.samples)
        faces = [
            face | {"subject": photo.person if decision or call.is_admin else NOBODY}
            for face, decision in zip(_scored_faces(scene, decisions), decisions, strict=True)
        ]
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
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface compare")
        source_image, target_image = given.image("source_image"), given.image("target_image")
        source = Scene(call.service.gallery, source_image, given.options, only_one=True)
        target = Scene(call.service.gallery, target_image, given.options)
        call.charge_tries(len(target.samples))
        with source.timing("calculator"), target.timing("calculator"):
            decisions = matching.compare(source.samples[0], target.samples)
        result = {
            "source_image_face": source.describe(source.samples[0]),
            "face_matches": _scored_faces(target, decisions),
        }
        return {"result": [result | target.versions()]}

    return await _answer(call, work)


@router.post("/recognition/embeddings/recognize")
async def recognize_embeddings(call: Admitted, given: Given) -> JSONResponse:
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface recognize")
        embeddings = given.embeddings("embeddings")
        call.reserve_tries(len(embeddings))
        rankings = matching.rank(embeddings, given.options.prediction_count)
        results = [
            {"embedding": embedding.values, "similarities": _subjects(call, ranking)}
            for embedding, ranking in zip(embeddings, rankings, strict=True)
        ]
        return {"result": results}

    return await _answer(call, work)


@router.post("/recognition/embeddings/faces/{image_id}/verify")
async def verify_embeddings(call: Admitted, given: Given, image_id: str) -> JSONResponse:
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface verify")
        embeddings = given.embeddings("embeddings")
        call.reserve_tries(len(embeddings))
        photo = call.service.gallery.photo(image_id_of(image_id))
        return _best_first(embeddings, matching.verify_against(photo, embeddings))

    return await _answer(call, work)


@router.post("/verification/embeddings/verify")
async def compare_embeddings(call: Admitted, given: Given) -> JSONResponse:
    def work() -> Json:
        matching = call.service.access.matching(call.key, "compreface compare")
        source, targets = given.embedding("source"), given.embeddings("targets")
        call.reserve_tries(len(targets))
        return _best_first(targets, matching.compare(source, targets))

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


def _probes(call: Call, given: Inputs, *, if_none: Callable[[], object]) -> Scene:
    """A picture with no face is an error in this API, and `if_none` first gives it its row in the log."""
    try:
        scene = Scene(call.service.gallery, given.image("file"), given.options)
    except NoFaceError:
        if_none()
        raise
    call.charge_tries(len(scene.samples))
    return scene


def _subjects(call: Call, ranking: Ranking) -> list[Json]:
    """Only the accepted person's similarity is high. The list is empty only when the gallery is."""
    decision = ranking.decision
    subjects = [
        {
            "subject": name,
            "similarity": similarity(
                margin(replace(decision, score=score)), accepted=name == decision.person
            ),
        }
        for name, score in ranking.candidates
    ]
    if subjects or (decision.score is None and not call.service.gallery.photos(limit=1)):
        return subjects
    return [{"subject": NOBODY, "similarity": _similarity(decision)}]


def _similarity(decision: Decision) -> float:
    return similarity(margin(decision), accepted=decision.accepted)


def _scored_faces(scene: Scene, decisions: Sequence[Decision]) -> list[Json]:
    return [
        scene.describe(sample) | {"similarity": _similarity(decision)}
        for sample, decision in zip(scene.samples, decisions, strict=True)
    ]


def _best_first(embeddings: Sequence[Embedding], decisions: Sequence[Decision]) -> Json:
    results: list[Json] = [
        {"embedding": embedding.values, "similarity": _similarity(decision)}
        for embedding, decision in zip(embeddings, decisions, strict=True)
    ]
    return {"result": sorted(results, key=lambda result: -result["similarity"])}

"""The lab's addresses."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import LANGUAGES, Language, say, translate
from tuiyan.core.limits import MEGABYTE
from tuiyan.lab.course import course, picture
from tuiyan.lab.jobs import Jobs
from tuiyan.lab.runs import Run
from tuiyan.lab.uploads import MOST_UPLOAD_BYTES, Uploads
from tuiyan.working.palette import stylesheet
from tuiyan.working.render.html import STATIC as PLAYER

MOST_REQUEST_BYTES = 2 * MEGABYTE
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def application(default_language: Language) -> Starlette:
    uploads, jobs = Uploads(), Jobs()
    # Read now, so that no request can ever lead to a path.
    files = [file for folder in (Path(__file__).parent / "static", PLAYER) for file in folder.iterdir()]
    static = {file.name: file.read_text("utf-8") for file in files if file.suffix in MEDIA_TYPES}
    static["palette.css"] = stylesheet()

    def language_of(request: Request) -> Language:
        return one_of("language", request.query_params.get("language") or default_language, LANGUAGES)

    async def get_file(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in static:
            raise HTTPException(404)
        return Response(static[name], media_type=MEDIA_TYPES[Path(name).suffix])

    def get_course(request: Request) -> Response:
        return JSONResponse(course(language_of(request)))

    def get_picture(request: Request) -> Response:
        return JSONResponse({"svg": picture(*request.path_params.values(), language_of(request))})

    async def post_upload(request: Request) -> Response:
        name, data = request.query_params.get("name", "")[-200:], await _body(request, MOST_UPLOAD_BYTES)
        return JSONResponse(await run_in_threadpool(uploads.add, name, data))

    async def post_run(request: Request) -> Response:
        run = Run.read(await _body(request, MOST_REQUEST_BYTES))
        return StreamingResponse(
            jobs.stream(lambda: run.messages(uploads), run.describe, run.language), media_type="application/x-ndjson"
        )

    async def refuse(request: Request, error: Exception) -> Response:
        assert isinstance(error, InputError)
        language = next((each for each in LANGUAGES if each == request.query_params.get("language")), default_language)
        return JSONResponse({"error": translate(error.message, language)}, 400)

    routes = [
        Route("/", get_file),
        Route("/{name}", get_file),
        Route("/api/course", get_course),
        Route("/api/picture/{chapter}/{lesson}", get_picture),
        Route("/api/upload", post_upload, methods=["POST"]),
        Route("/api/run", post_run, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={InputError: refuse})


async def _body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            raise InputError(say("The request is larger than the limit of {most} MB.", most=most // MEGABYTE))
    return bytes(body)

import asyncio
import gzip
import json
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import lessons
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.lab.jobs import MOST_RUNNING, MOST_WAITING, Jobs
from tuiyan.lab.runs import Run
from tuiyan.lab.settings import as_settings
from tuiyan.lab.uploads import Uploads

LESSONS = [lesson for chapter in lessons.CHAPTERS for lesson in lessons.lessons_in(chapter).values()]


def run(client, lesson, **request):
    lines = client.post("/api/run", json={"lesson": lesson, **request}).text.split("\n")
    return [message for line in lines if line and "progress" not in (message := json.loads(line))]


def test_nothing_is_served_without_the_token(origin):
    with httpx.Client(base_url=origin, headers={"Origin": origin}, trust_env=False) as stranger:
        paths = ("/", "/lab.js", "/api/course", "/?token=wrong", "/?token=%E5%8C%97")
        assert {stranger.get(path).status_code for path in paths} == {403}
        assert stranger.post("/api/run", json={"lesson": "search/river"}).status_code == 403


@pytest.mark.parametrize("header", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}])
def test_another_host_or_origin_is_refused_even_with_the_token(client, header):
    assert client.post("/api/run", json={"lesson": "search/river"}).status_code == 200
    assert client.post("/api/run", json={"lesson": "search/river"}, headers=header).status_code == 403


def test_no_request_can_name_a_path(client, write):
    roads, maze = write("A,B,1\n"), write("type octile\nheight 1\nwidth 2\nmap\n..\n", "tiny.map")
    for settings in ({"file": str(roads)}, {"file.upload": str(roads)}, {"file": "?", "file.name": str(roads)}):
        assert run(client, "search/route", settings=settings | {"start": "A", "goal": "B"})[0]["field"] == "file"
    scenario = {"file": f"version 1\n0 {maze} 2 1 0 0 1 0 1\n", "file.name": f"{maze}.scen"}
    assert run(client, "search/maze", settings=scenario)[0]["field"] == "map"
    assert client.get("/..%2Fapi.py").status_code == 404


def test_limits_on_uploads_requests_and_work(client):
    assert (
        "limit of 64 MB"
        in client.post("/api/upload?name=a.gz", content=gzip.compress(bytes(65 << 20), 1)).json()["error"]
    )
    assert "limit of 2 MB" in client.post("/api/run", content=bytes(3 << 20)).json()["error"]
    assert run(client, "search/river", settings={"memory_limit": "99999"})[0]["field"] == "memory_limit"


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"[" * 100_000,
        b'{"lesson": 1}',
        b'{"lesson": "os/system"}',
        b'{"lesson": "search/river", "settings": {"boat": 2}}',
    ],
    ids=range(6),
)
def test_a_malformed_request_is_refused(client, body):
    assert client.post("/api/run", content=body).status_code == 400


def test_a_large_upload_is_kept_by_its_digest(client):
    roads = "".join(f"n{number},n{number + 1},1\n" for number in range(5000))
    digest = client.post("/api/upload?name=long.csv", content=roads).json()["upload"]
    [message] = run(client, "search/route", settings={"file.upload": digest, "start": "n0", "goal": "n9"})
    assert "Cost 9," in message["working"]["answer"][1]


SLOW = (
    "go match",
    "go review",
    "neural degrade",
    "neural cycle",
    "zero train",
    "zero imitate",
    "zero improve",
    "text translate",
    "vision detect",
)


@pytest.mark.parametrize(
    "lesson", [each for each in LESSONS if f"{each.chapter} {each.name}" not in SLOW], ids=lambda lesson: lesson.name
)
def test_the_command_and_the_python_shown_do_the_same(client, command, capsys, lesson, tmp_path, monkeypatch):
    shared = {
        name: value for name, value in lesson.example("zh-Hans").items() if not lesson.fields[name].about.per_side
    }
    shared.pop("hints", None)  # They depend on the time that they are given.
    settings = as_settings(lesson, {**shared, **lesson.rival})
    *_, message = run(client, f"{lesson.chapter}/{lesson.name}", settings=settings, language="zh-Hans")
    monkeypatch.chdir(tmp_path)
    for name in (name for name in settings if settings.get(f"{name}.name")):
        (tmp_path / settings[f"{name}.name"]).write_text(settings[name], "utf-8")
    exec(message["python"], {})  # noqa: S102 (what a user would paste)
    printed = capsys.readouterr().out
    assert command(*shlex.split(message["command"])[1:])[1] + "\n" == printed
    assert message["working"]["steps"][-1][0] in printed


NAMES = st.sampled_from(["cell", "start", "goal", "place", "road", "h", "move", "leaf"])
TARGETS = st.builds(
    lambda name, numbers: " ".join([name, *map(str, numbers)]), NAMES, st.lists(st.integers(0, 30), max_size=3)
)


@given(
    st.sampled_from([each for each in LESSONS if each.edit]),
    st.lists(TARGETS, min_size=1, max_size=3),
    st.sampled_from(["", "3", "-1", "x"]),
)
def test_any_edit_gives_a_working_or_a_message(lesson, targets, value):
    request = {"lesson": f"{lesson.chapter}/{lesson.name}", "edit": {"targets": targets, "value": value}}
    *_, last = Run.read(json.dumps(request).encode()).messages(Uploads())
    assert last.keys() & {"working", "error"}


def run_async(coroutine):
    with ThreadPoolExecutor() as pool:  # Playwright may be running a loop on this thread.
        pool.submit(asyncio.run, coroutine).result()


def test_closing_the_stream_stops_the_work():
    stopped = threading.Event()

    def endless():
        try:
            while True:
                report(say("Working…"))
        finally:
            stopped.set()

    async def listen_briefly():
        stream = Jobs().stream(endless, None, "en")
        assert b"Working" in await anext(stream)
        await stream.aclose()

    run_async(listen_briefly())
    assert stopped.wait(60)


def test_work_beyond_the_queue_is_refused():
    release, jobs = threading.Event(), Jobs()

    async def crowd():
        streams = [
            jobs.stream(lambda: [{"done": release.wait(60)}], None, "en")
            for _ in range(MOST_RUNNING + MOST_WAITING + 1)
        ]
        firsts = [asyncio.ensure_future(anext(stream)) for stream in streams]
        assert b"busy" in await firsts.pop()
        release.set()
        assert set(await asyncio.gather(*firsts)) == {b'{"done":true}\n'}

    run_async(crowd())


@pytest.mark.parametrize(
    "lesson",
    [each for each in LESSONS if each.chapter in ("basics", "vision") and each.edit],
    ids=lambda each: each.name,
)
def test_the_server_takes_the_gestures_that_it_offers(client, lesson):
    name = f"{lesson.chapter}/{lesson.name}"
    offered = re.findall(r'data-target=\\"([^\\]+)', json.dumps(run(client, name)))
    assert offered
    for target in {re.sub(r"[^a-z]", "", each): each for each in offered}.values():
        assert "settings" in run(client, name, edit={"targets": [target], "points": [[200, 150]]})[0]

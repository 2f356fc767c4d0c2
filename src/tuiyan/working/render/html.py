"""One page that plays the steps, and needs no network and no other file."""

import base64
import hashlib
import json
from html import escape
from pathlib import Path

from tuiyan.core.language import Language, translate
from tuiyan.working.model import Working
from tuiyan.working.palette import stylesheet
from tuiyan.working.render.script import script

STATIC = Path(__file__).parent.parent / "static"
START = """
const player = new Player(document.querySelector("main"));
player.load(JSON.parse(document.getElementById("working").textContent));
listenToKeys(() => player);
"""


def render(working: Working, language: Language) -> str:
    code = (STATIC / "player.js").read_text("utf-8") + START
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    # With no "<" in it, nothing in the data can end its element.
    data = json.dumps(script(working, language), ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    return f"""<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(translate(working.title, language))}</title>
<style>{stylesheet()}\n{(STATIC / "player.css").read_text("utf-8")}</style>
<main class="offline"></main>
<script type="application/json" id="working">{data}</script>
<script type="module">{code}</script>
</html>
"""

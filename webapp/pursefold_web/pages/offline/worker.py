"""The service worker. It stands at the root, and names its scripts by fingerprint, so each release replaces it."""

import json

from fastapi import Response

from pursefold_web.ui.assets import static_url
from pursefold_web.ui.guards import page_router

router = page_router()

_SCRIPTS = ["app/worker.js", "app/push.js"]


@router.get("/worker.js")
async def service_worker() -> Response:
    scripts = ", ".join(json.dumps(static_url(script)) for script in _SCRIPTS)
    source = f"const STATIC = {json.dumps(static_url(''))};\nimportScripts({scripts});\n"
    return Response(source, media_type="text/javascript")

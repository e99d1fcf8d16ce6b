"""The manual's guide."""

from fastapi import Request, Response
from fastapi.responses import FileResponse

from pursefold.domain.errors import NotFound
from pursefold_web.ui.folders import GUIDE
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.manual import chapters
from pursefold_web.ui.pages import render_for_user

router = page_router("/manual")


@router.get("/{chapter}")
def chapter_page(request: Request, caller: SignedIn, chapter: str) -> Response:
    if chapter not in chapters():
        raise NotFound("The manual has no such page.")
    return render_for_user(request, caller, "manual.html", chapter=chapters()[chapter], chapters=chapters())


@router.get("/pictures/{picture}")
def picture_file(caller: SignedIn, picture: str) -> Response:
    for path in (GUIDE / "pictures").iterdir():
        if path.name == picture:
            return FileResponse(path)
    raise NotFound("The manual has no such picture.")

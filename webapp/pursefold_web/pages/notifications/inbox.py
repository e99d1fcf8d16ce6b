"""What the bell opens, and what a tap on a push opens."""

from fastapi import Request, Response

from pursefold.notifications.inbox import read_notifications
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user

router = page_router("/notifications")


@router.get("")
def notifications_page(request: Request, caller: SignedIn) -> Response:
    return render_for_user(request, caller, "notifications/inbox.html", notifications=read_notifications(caller))


@router.get("/open")
def open_notification(request: Request, caller: SignedIn) -> Response:
    """Leads to the thing itself or, if it tells of several, to the list of them."""
    found = read_notifications(caller, request.query_params.get("id", ""))
    paths = {item.path for one in found for item in one.items}
    return redirect(paths.pop() if len(paths) == 1 else "/notifications")

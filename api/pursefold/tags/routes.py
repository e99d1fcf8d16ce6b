"""Routes for tags."""

from pursefold.core.routes import B, Route
from pursefold.tags.service import create_tag, delete_tag, get_tag, list_tags, merge_tags, update_tag

ROUTES = [
    Route("GET", B + "/tags", list_tags),
    Route("POST", B + "/tags", create_tag, 201),
    Route("GET", B + "/tags/{tag}", get_tag),
    Route("PATCH", B + "/tags/{tag}", update_tag),
    Route("DELETE", B + "/tags/{tag}", delete_tag),
    Route("POST", B + "/tags/{tag}/merge", merge_tags),
]

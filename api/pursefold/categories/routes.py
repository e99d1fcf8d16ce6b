"""Routes for categories and their groups."""

from pursefold.categories.groups import create_group, delete_group, get_group, list_groups, update_group
from pursefold.categories.merge import merge_categories
from pursefold.categories.order import place_category, place_group
from pursefold.categories.service import (
    add_category_to_group,
    create_category,
    delete_category,
    get_category,
    list_categories,
    update_category,
)
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/categories", list_categories),
    Route("POST", B + "/categories", create_category, 201),
    Route("GET", B + "/categories/{category}", get_category),
    Route("PATCH", B + "/categories/{category}", update_category),
    Route("DELETE", B + "/categories/{category}", delete_category),
    Route("POST", B + "/categories/{category}/merge", merge_categories),
    Route("PUT", B + "/categories/{category}/place", place_category),
    Route("GET", B + "/groups", list_groups),
    Route("POST", B + "/groups", create_group, 201),
    Route("GET", B + "/groups/{group}", get_group),
    Route("PATCH", B + "/groups/{group}", update_group),
    Route("DELETE", B + "/groups/{group}", delete_group),
    Route("PUT", B + "/groups/{group}/place", place_group),
    Route("POST", B + "/groups/{group}/categories", add_category_to_group, 201),
]

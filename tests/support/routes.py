"""The route table, flat, and a way to send an operation's fields to its route."""

from pursefold.rest.routes import ROUTES

BUDGET_ROUTES = [route for routes in ROUTES.values() for route in routes if "{budget}" in route.path]


def name_of(route):
    return route.operation.name


def in_its_path(route):
    return lambda path: path[0] in route.path_fields


def send(api, route, fields, headers=None, **query):
    """`api` is a household. The fields that the path names go there, and the rest into the body or the query."""
    path = route.path.partition("{budget}")[2].format(**fields)
    rest = {name: value for name, value in fields.items() if name not in route.path_fields}
    if route.has_body:
        return api.request(route.method, path, headers, params=query, json=rest)
    return api.request(route.method, path, headers, params=rest | query)

"""Filling in a page's form without a browser."""

import html
import re
from collections import defaultdict
from html.parser import HTMLParser


class _Fields(HTMLParser):
    """What a browser would send of a form that nobody has touched."""

    def __init__(self):
        super().__init__()
        self.sent, self._select, self._textarea = defaultdict(list), None, None

    def handle_starttag(self, tag, attrs):
        own = dict(attrs)
        if tag == "input" and "name" in own and (own.get("type") not in ("checkbox", "radio") or "checked" in own):
            self.sent[own["name"]].append(own.get("value", ""))
        elif tag == "select":
            self._select = self.sent[own["name"]]
            self._select.append(None)
        elif tag == "option" and self._select and (self._select[-1] is None or "selected" in own):
            self._select[-1] = own["value"]
        elif tag == "textarea":
            self._textarea = own["name"]

    def handle_data(self, data):
        if self._textarea:
            self.sent[self._textarea].append(data.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        self._textarea = None
        if tag == "select":
            self._select = None


class Pages:
    """One budget's pages, for a client without JavaScript."""

    def __init__(self, web, home):
        self.web, self.prefix = web, f"/budgets/{home.id}"

    def html(self, path, /, **query):
        reply = self.web.get(self.prefix + path, params=query or None)
        assert reply.status_code == 200, reply.text
        return reply.text

    def text(self, path, /, **query):
        return text_of(self.html(path, **query).partition("<main")[2])

    def form(self, path, /, **query):
        """The fields of the page's editor, or of the form that it previews."""
        markup = re.search(r'(?s)<form id="(editor|previewed)".*?</form>', self.html(path, **query))[0]
        fields = _Fields()
        fields.feed(re.sub(r"(?s)<template.*?</template>", "", markup))
        return dict(fields.sent)

    def post(self, path, fields=None):
        return self.web.post(self.prefix + path, data=fields, headers={"HX-Request": "true"})

    def save(self, path, /, **typed):
        reply = self.post(path, self.form(path) | typed)
        assert reply.status_code < 400, reply.text
        return reply

    def refusal(self, path, /, **typed):
        """The field that is blamed, and the message."""
        reply = self.post(path, self.form(path) | typed)
        assert 400 <= reply.status_code < 500, reply.text
        return reply.headers.get("Pursefold-Field"), reply.json()["detail"]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("\N{MINUS SIGN}", "-").split())

"""How one browser wants pages shown. It keeps its choices in cookies, so the first paint is already right."""

from dataclasses import dataclass

from fastapi import Request

from pursefold_web.pages.locales import PageLocale, preferred_locale

THEME_COOKIE = "pursefold_theme"
LOCALE_COOKIE = "pursefold_locale"
BLUR_COOKIE = "pursefold_blur"


@dataclass(frozen=True)
class Display:
    theme: str
    locale: PageLocale
    blurred: bool


def display_of(request: Request) -> Display:
    theme = request.cookies.get(THEME_COOKIE, "")
    languages = f"{request.cookies.get(LOCALE_COOKIE, '')},{request.headers.get('Accept-Language', '')}"
    return Display(
        theme=theme if theme in ("light", "dark") else "system",
        locale=preferred_locale(languages),
        blurred=request.cookies.get(BLUR_COOKIE) == "on",
    )

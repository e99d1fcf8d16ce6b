"""Configuration, from environment variables that start with PURSEFOLD_. All are optional."""

import secrets
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AnyHttpUrl, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pursefold.domain.errors import InvalidInput

ENV_PREFIX = "PURSEFOLD_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("pursefold", appauthor=False))
    database_url: str | None = Field(default=None, repr=False)
    base_url: str | None = None
    secret_key: SecretStr | None = Field(default=None, min_length=32)
    # Web apps that may call /mcp and /api/v1 from a browser, with commas between them.
    allowed_origins: Annotated[list[str], NoDecode] = Field(default_factory=list)
    rate_limit: bool = True
    # Set by `serve` from its host and port, not by users.
    served_url: str = "http://127.0.0.1:8000"

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            faults = [
                f"  {ENV_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            ]
            raise InvalidInput("\n".join(["The configuration has errors:", *faults])) from None

    @field_validator("data_dir")
    @classmethod
    def _is_a_folder(cls, path: Path) -> Path:
        path = path.expanduser().absolute()
        if any(part.exists() and not part.is_dir() for part in (path, *path.parents)):
            raise ValueError("must be a folder, not a file")
        return path

    @field_validator("database_url")
    @classmethod
    def _names_a_supported_database(cls, url: str | None) -> str | None:
        if url is None:
            return None
        scheme, _, rest = url.partition("://")
        if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
            urlsplit(url).port  # noqa: B018  Raises on a port that is no number.
            return f"postgresql+psycopg://{rest}"
        if scheme == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
            return url
        raise ValueError("must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")

    @field_validator("base_url")
    @classmethod
    def _is_an_origin(cls, text: str | None) -> str | None:
        if text is None:
            return None
        with suppress(ValidationError):
            url = AnyHttpUrl(text)
            if url.path == "/" and not (url.query or url.fragment or url.username):
                return str(url).removesuffix("/")
        raise ValueError("must be a scheme and a host with no path, such as https://budget.example.com")

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _are_origins(cls, value: str | list[str]) -> list[str | None]:
        texts = value.replace(",", " ").split() if isinstance(value, str) else value
        return [cls._is_an_origin(text) for text in texts]

    @property
    def public_url(self) -> str:
        """What every address that Pursefold hands out starts with. It has no trailing slash."""
        return self.base_url or self.served_url

    def data_file(self, name: str) -> Path:
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir / name

    @cached_property
    def secret(self) -> str:
        """The configured key or else one that is made on first use and kept in the data folder."""
        if self.secret_key:
            return self.secret_key.get_secret_value()
        path = self.data_file("secret.key")
        if not path.exists():
            # Written aside and then linked, so that processes that start together all read one whole key.
            with tempfile.NamedTemporaryFile("w", dir=self.data_dir) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                path.hardlink_to(draft.name)
        return path.read_text().strip()

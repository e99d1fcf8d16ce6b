"""Configuration, from environment variables that start with PURSEFOLD_. All are optional."""

import os
import re
import secrets
import time
from contextlib import suppress
from enum import StrEnum
from functools import cached_property, partial
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import joined, message

_LOOKS_FOR_THE_KEY = 20
ENV_PREFIX = "PURSEFOLD_"
# Where the workers of one server keep their metrics, if there are several.
SHARED_METRICS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
ENV_DELIMITER = "__"

PUBLIC_RATES_URL = "https://api.frankfurter.dev"
GOOGLE_ISSUER = "https://accounts.google.com"
GITHUB_ISSUER = "https://github.com"
_PRESETS = {
    "google": {"issuer": GOOGLE_ISSUER, "label": "Google"},
    "github": {"issuer": GITHUB_ISSUER, "label": "GitHub"},
}
# Entra's addresses for many tenants. Their metadata names another issuer, so no sign-in through them can work.
_SHARED_ENTRA_ISSUER = re.compile(
    r"https://login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn|windows\.net)"
    r"/(common|organizations|consumers)(/.*)?",
    re.IGNORECASE,
)
_ANY_CASE = BeforeValidator(lambda text: str(text).strip().lower())


class SignUp(StrEnum):
    OPEN = "open"
    INVITATION = "invitation"
    CLOSED = "closed"


class Provider(BaseModel):
    """Where people can sign in: an OpenID Connect provider, or GitHub."""

    model_config = ConfigDict(extra="forbid")

    issuer: str
    client_id: str
    client_secret: SecretStr
    label: str

    @field_validator("issuer")
    @classmethod
    def _is_an_issuer(cls, text: str) -> str:
        """Without a trailing slash, so that identities do not depend on how it was typed."""
        if _SHARED_ENTRA_ISSUER.fullmatch(text.strip()):
            raise ValueError("must have your tenant's id, as in https://login.microsoftonline.com/TENANT_ID/v2.0")
        with suppress(ValidationError):
            url = AnyHttpUrl(text)
            is_safe = url.scheme == "https" or url.host in ("localhost", "127.0.0.1", "[::1]")
            if is_safe and not (url.query or url.fragment or url.username or "/.well-known/" in text):
                return text.strip().rstrip("/")
        raise ValueError("must be the provider's https address without /.well-known/, such as https://id.example.com")


def _provider_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        raise ValueError("a provider's name must be letters and digits, with single underscores between them")
    return name


def _default_rates_url() -> str:
    """Any other empty variable counts as not set, but this one turns fetching off."""
    is_emptied = any(name.upper() == f"{ENV_PREFIX}RATES_URL" for name in os.environ)
    return "" if is_emptied else PUBLIC_RATES_URL


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_nested_delimiter=ENV_DELIMITER, env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("pursefold", appauthor=False))
    database_url: str | None = Field(default=None, repr=False)
    base_url: str | None = None
    secret_key: SecretStr | None = Field(default=None, min_length=32)
    # Web apps that may call /mcp and /api/v1 from a browser, with commas between them.
    allowed_origins: Annotated[list[str], NoDecode] = Field(default_factory=list)
    # Addresses or networks whose X-Forwarded-For is believed.
    trusted_proxies: Annotated[list[str], NoDecode] = Field(default_factory=lambda: ["127.0.0.1", "::1"])
    # Hosts, each with or without a port, that webhooks may reach over plain HTTP and in the home network.
    webhook_hosts: Annotated[list[str], NoDecode] = Field(default_factory=list)
    rate_limit: bool = True
    # For each of these, 0 is no limit.
    budgets_per_user: int = Field(default=500, ge=0)
    storage_mb_per_user: int = Field(default=10_000, ge=0, le=10**9)
    query_seconds: float = Field(default=30, ge=0, le=86_400)
    # Whether apps are told that a metadata document can replace registration.
    client_documents: bool = True
    providers: Annotated[dict[Annotated[str, AfterValidator(_provider_name)], Provider], NoDecode] = Field(
        default_factory=dict
    )
    password_sign_in: bool = True
    sign_up: Annotated[SignUp, _ANY_CASE] = SignUp.INVITATION
    log_level: Annotated[Literal["info", "warning", "error"], _ANY_CASE] = "warning"
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    backup_days: int = Field(default=14, ge=0)
    rates_url: str = Field(default_factory=_default_rates_url)
    # Set by `serve` from its host and port, not by users.
    served_url: str = "http://127.0.0.1:8000"

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            faults = map(_described, error.errors())
            raise InvalidInput(joined([message("The configuration has errors:"), *faults], "\n")) from None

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

    @field_validator("rates_url")
    @classmethod
    def _is_a_plain_address(cls, text: str) -> str:
        if not text.strip():
            return ""
        with suppress(ValidationError):
            url = AnyHttpUrl(text)
            if not (url.query or url.fragment or url.username):
                return str(url).rstrip("/").removesuffix("/v2")
        raise ValueError(f"must be empty, or the address of a Frankfurter server such as {PUBLIC_RATES_URL}")

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _are_origins(cls, value: str | list[str]) -> list[str | None]:
        return [cls._is_an_origin(text) for text in _listed(value)]

    @field_validator("trusted_proxies", mode="before")
    @classmethod
    def _are_networks(cls, value: str | list[str]) -> list[str]:
        try:
            return [str(ip_network(text)) for text in _listed(value)]
        except ValueError:
            raise ValueError("must be IP addresses or networks, such as 10.0.0.5,172.16.0.0/12") from None

    @field_validator("webhook_hosts", mode="before")
    @classmethod
    def _are_hosts(cls, value: str | list[str]) -> list[str]:
        hosts = _listed(value)
        with suppress(ValueError):
            shape = r"([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?"
            if all(re.fullmatch(shape, host) and urlsplit(f"//{host}").port != 0 for host in hosts):
                return hosts
        raise ValueError("must be hosts with no scheme or path, such as homeassistant.local:8123,192.168.1.20")

    @field_validator("providers", mode="before")
    @classmethod
    def _with_presets(cls, given: Any) -> dict[str, Any]:
        if not (isinstance(given, dict) and all(isinstance(fields, dict) for fields in given.values())):
            raise ValueError(f"takes one variable a value, such as {ENV_PREFIX}PROVIDERS__GOOGLE__CLIENT_ID")
        return {
            name: _PRESETS.get(name, {"label": name.replace("_", " ").title()}) | fields
            for name, fields in given.items()
        }

    @field_validator("password_sign_in")
    @classmethod
    def _leaves_a_way_in(cls, is_on: bool, earlier: ValidationInfo) -> bool:
        if not is_on and earlier.data.get("providers") == {}:
            raise ValueError("can be off only when there is a provider to sign in with")
        return is_on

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
            with suppress(FileExistsError), open(path, "x", opener=partial(os.open, mode=0o600)) as file:
                file.write(f"{secrets.token_urlsafe(48)}\n")
                file.flush()
                os.fsync(file.fileno())
        for _ in range(_LOOKS_FOR_THE_KEY):  # A process that started with this one may be about to write it.
            if key := path.read_text().strip():
                return key
            time.sleep(0.1)
        raise InvalidInput("{path} is empty. Put your copy of the key there, or delete it to get a new one.", path=path)


def _listed(value: str | list[str]) -> list[str]:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _described(fault: ErrorDetails) -> str:
    variable = ENV_PREFIX + ENV_DELIMITER.join(str(part).upper() for part in fault["loc"] if part != "[key]")
    plain_words = {"missing": "must be set", "extra_forbidden": "is not a known setting"}
    cause = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"]
    return f"  {variable}: {plain_words.get(fault['type'], cause)}"

"""Settings, read from environment variables that start with COURSELENS_."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from engines.errors import UserError

PREFIX = "COURSELENS_"
_ADDRESSES = {
    "url": (r"https?://[^/?#]+/?", "https://courselens.example.edu, with no path"),
    "database_url": (r"(postgres(ql)?(\+\w+)?|sqlite)://.*", "postgresql://user:password@host/name"),
    "smtp_url": (r"smtps?://.+", "smtp://user:password@host:587"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    url: str = "http://localhost:8000"
    """The address at which browsers and the LMS reach the tool."""
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("courselens"))
    database_url: str | None = None
    broker_url: str | None = None
    secret_key: SecretStr | None = Field(default=None, min_length=32)
    """Without it, one is generated and kept in the data folder. Every machine of one installation needs the same."""
    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    log_level: Literal["info", "warning", "error"] = "info"
    proxies: int = Field(default=0, ge=0)
    """How many proxies stand in front, and so how many entries of X-Forwarded-For to believe."""
    requests_per_minute: int = Field(default=600, ge=1)
    lms_calls_per_second: int = Field(default=40, ge=1)
    job_timeout: float = Field(default=90, ge=3)
    """Seconds of silence after which a job's worker is presumed dead. The clock and the retries are paced by it."""
    idle_days: int = Field(default=400, ge=31)
    history_days: int = Field(default=2200, ge=31)

    @field_validator(*_ADDRESSES, mode="before")
    @classmethod
    def _well_formed(cls, address: str | None, field: ValidationInfo) -> str | None:
        pattern, example = _ADDRESSES[str(field.field_name)]
        if address is not None and not re.fullmatch(pattern, address):
            raise ValueError(f"Give an address such as {example}")
        return address

    @field_validator("url")
    @classmethod
    def _without_final_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @property
    def tick_seconds(self) -> float:
        return self.job_timeout / 6

    def data_file(self, name: str) -> Path:
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"{self.data_dir} can't be made: {error.strerror}. Check {PREFIX}DATA_DIR.") from None
        if not os.access(self.data_dir, os.W_OK):
            raise UserError(f"This user may not write to {self.data_dir}. Check {PREFIX}DATA_DIR.")
        return self.data_dir.resolve() / name


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise UserError("; ".join(faults).replace("Value error, ", "") + ".") from None

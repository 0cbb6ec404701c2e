"""The tool's signing keys. They overlap: each is published before it starts to sign, and after it has stopped."""

from datetime import datetime, timedelta
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwcrypto.jwk import JWK
from pylti1p3.registration import Registration
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.core.database import Base, Encrypted, db, insert_missing, now

OVERLAP = timedelta(days=1)


class ToolKey(Base):
    __tablename__ = "tool_keys"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    private_pem: Mapped[str] = mapped_column(Encrypted)
    public_pem: Mapped[str]
    signs_from: Mapped[datetime]

    @property
    def private_key(self) -> Any:
        # Given the PEM, PyJWT would spend 50 ms on each signature checking a key that we made ourselves.
        return load_pem_private_key(self.private_pem.encode(), None, unsafe_skip_rsa_key_validation=True)


def signing_key() -> ToolKey:
    keys = _keys_in_use()
    return next((key for key in keys if key.signs_from <= now()), keys[-1])


def public_keys() -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(key.public_pem) for key in _keys_in_use()]}


def rotate(at_once: bool = False) -> datetime:
    """Add a key, and return when it starts to sign. `at_once` withdraws the others, as a leaked key calls for."""
    keys = _keys_in_use()
    number = keys[0].number + 1
    signs_from = now() if at_once else now() + OVERLAP
    _add_key(number, signs_from)
    db.execute(delete(ToolKey).where(ToolKey.number < (number if at_once else keys[-1].number)))
    db.commit()
    return signs_from


def undo_clock_jump() -> None:
    """A key that was made while the clock ran ahead would otherwise not sign until that time came."""
    latest = now() + OVERLAP
    db.execute(update(ToolKey).where(ToolKey.signs_from > latest).values(signs_from=latest))


def _keys_in_use() -> list[ToolKey]:
    """Newest first, back to the one that was signing an overlap ago. The first key is made on first use."""
    query = select(ToolKey).order_by(ToolKey.number.desc())
    if not (keys := list(db.scalars(query))):
        _add_key(1, now())
        db.commit()
        keys = list(db.scalars(query))
    oldest = next((key for key in keys if key.signs_from <= now() - OVERLAP), keys[-1])
    return keys[: keys.index(oldest) + 1]


def _add_key(number: int, signs_from: datetime) -> None:
    key = JWK.generate(kty="RSA", size=2048)
    private, public = key.export_to_pem(private_key=True, password=None), key.export_to_pem()
    row = {"number": number, "private_pem": private.decode(), "public_pem": public.decode(), "signs_from": signs_from}
    insert_missing(ToolKey, [row])

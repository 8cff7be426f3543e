"""The study file's `notify`: Apprise addresses, in which ${NAME} stands for a secret in the environment."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator

from sepsimart.python_assets.study.section import as_list

if TYPE_CHECKING:
    from apprise import NotifyBase

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
# A password before the host, or an option that is named as secrets are.
_WRITTEN_SECRET = re.compile(
    r"://[^/?@:]*:(?!\$\{)[^/?@]+@|[?&][^=&]*(pass|token|secret|key|sig|authorization)[^=&]*=(?![^&]*\$\{)",
    re.IGNORECASE,
)
_KEEP_OUT = (
    "keep the password or token out of the study file; write ${NAME} in its place, and set NAME in the environment"
)


@contextmanager
def unlogged() -> Iterator[None]:
    """Apprise and urllib3 log addresses, to wherever the user's own program sends its log."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def service_of(address: str) -> "NotifyBase":
    """No error quotes the address."""
    from apprise import Apprise, AppriseAsset

    if unset := [name for name in _VARIABLE.findall(address) if not os.environ.get(name)]:
        raise ValueError(f"set {' and '.join(unset)} in the environment")
    # By default a message would show images from Apprise's site.
    asset = AppriseAsset(app_id="sepsimart", app_desc="sepsimart", app_url="", image_url_mask="", image_url_logo="")
    service = None
    with unlogged(), suppress(Exception):
        service = Apprise.instantiate(_VARIABLE.sub(_value, address), asset)
    if service is None:
        raise ValueError(
            "this is no Apprise address. They begin with mailtos:// for e-mail, slack://, workflows:// for Teams, "
            "or jsons:// for a webhook"
        )
    return service


def _value(variable: re.Match[str]) -> str:
    """A password may hold characters that have a meaning in an address."""
    value, before, after = (
        os.environ[variable[1]],
        variable.string[: variable.start()],
        variable.string[variable.end() :],
    )
    return quote(value, safe="") if after.startswith("@") or "?" in before else value


def _usable(address: str) -> str:
    """One with a variable is tested by each run, since it may be loaded where the secrets are not set."""
    if _WRITTEN_SECRET.search(address):
        raise ValueError(_KEEP_OUT)
    if not _VARIABLE.search(address):
        service = service_of(address)
        if service.url(privacy=True) != service.url():  # type: ignore[no-untyped-call]
            raise ValueError(_KEEP_OUT)
    return address


Addresses = Annotated[list[Annotated[str, AfterValidator(_usable)]], BeforeValidator(as_list)]

"""Reaching Canvas: the token, time limits, retries and failures in plain words."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests
from canvasapi import Canvas
from canvasapi.exceptions import (
    CanvasException,
    Forbidden,
    InvalidAccessToken,
    RateLimitExceeded,
    ResourceDoesNotExist,
    Unauthorized,
)
from requests.adapters import HTTPAdapter

from marginlab_grader.course.folder import Course
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.plumbing.errors import UserError

TOKEN_VARIABLE = "CANVAS_TOKEN"
TIMEOUT_SECONDS = 30.0
WAITS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)  # before each further try
MOST_FAILURES = 3  # of one request, not counting throttling
LONGEST_WAIT = 60
TROUBLE = (CanvasException, requests.RequestException)


class Adapter(HTTPAdapter):
    """It alone holds the token, and gives it to Canvas's own site whatever a link or redirect says.

    urllib3's Retry cannot do the rest: it sees neither a 403's text nor an answer that stalls.
    """

    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self._site, self._token = site, token

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> Any:
        request.headers.pop("Authorization", None)
        if _origin(str(request.url)) == _origin(self._site):
            request.headers["Authorization"] = f"Bearer {self._token}"
        # Only a read is repeated after a failure: a write may have landed, and comments add up.
        failures_left = MOST_FAILURES - 1 if request.method == "GET" else 0
        options["timeout"], waits = TIMEOUT_SECONDS, iter(WAITS)
        while True:
            wait = next(waits, None)
            try:
                response = super().send(request, *args, **options)
                response.content  # noqa: B018 (reads the body, which may stall too)
            except requests.RequestException:
                if not (wait and failures_left):
                    raise
                failures_left -= 1
            else:
                failed = response.status_code >= 500 and failures_left > 0
                if not (wait and (failed or _is_throttled(response))):
                    return self._checked(response)
                failures_left -= failed
                asked = response.headers.get("Retry-After", "")
                wait = min(int(asked), LONGEST_WAIT) if asked.isdigit() else wait
            time.sleep(wait)

    def _checked(self, response: requests.Response) -> requests.Response:
        if _is_throttled(response):
            raise RateLimitExceeded("throttled")
        following = response.links.get("next", {}).get("url", f"{self._site}/api/v1/")
        if not following.startswith(f"{self._site}/api/v1/"):
            raise UserError(
                f"Canvas's next page is at {urlsplit(following).netloc}, not at {self._site}, and "
                f"the token goes nowhere else. If that is your Canvas, name it in {SETTINGS_FILE}."
            )
        return response


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"https": 443}.get(parts.scheme, 80)


def _is_throttled(response: requests.Response) -> bool:
    limited = response.status_code == 403 and b"Rate Limit Exceeded" in response.content
    return limited or response.status_code == 429


def cause_of(error: Exception) -> str:
    """Say why a request failed, without the server's text or a signed address."""
    causes: list[tuple[Any, str]] = [
        (InvalidAccessToken, f"Canvas refused the token in {TOKEN_VARIABLE}"),
        (RateLimitExceeded, "Canvas is still throttling requests; try again in a few minutes"),
        (Unauthorized | Forbidden, "Canvas does not allow the token's owner to do that"),
        (ResourceDoesNotExist, "Canvas has no such course, assignment or file"),
        (requests.JSONDecodeError, "the answer was not that of Canvas's API; check the url"),
        (requests.exceptions.SSLError, "the site's certificate could not be verified"),
        (requests.RequestException, "Canvas could not be reached, or did not answer in time"),
    ]
    return next((said for kind, said in causes if isinstance(error, kind)), "Canvas had an error")


@contextmanager
def canvas_course(course: Course) -> Iterator[Any]:
    """canvasapi's object for the course. A failure inside becomes one line of advice."""
    if course.canvas is None:
        raise UserError(
            f'Name your course in {SETTINGS_FILE}: under [canvas], url = "https://SITE/courses/123".'
        )
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise UserError(
            f"Set {TOKEN_VARIABLE} to an access token, from Account, Settings in Canvas."
        )
    with warnings.catch_warnings(action="ignore"):  # of http, which only this machine may use
        canvas = Canvas(course.canvas.site, "held by the adapter")
    with canvas._Canvas__requester._session as session:
        for scheme in ("https://", "http://"):
            session.mount(scheme, Adapter(course.canvas.site, token))
        try:
            yield canvas.get_course(course.canvas.number, include=["total_students"])
        except TROUBLE as error:
            raise UserError(f"{cause_of(error)}. It is safe to run this again.") from None

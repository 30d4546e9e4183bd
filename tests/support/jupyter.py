"""A JupyterLab of the test's own, on a free loopback port."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import psutil

CONFIG = """\
c.ServerApp.open_browser = c.LabApp.open_browser = False
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port = 0
# Nothing may ask the internet for news, updates or extensions.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
"""


@contextmanager
def serving(command, cwd, home, env=os.environ, **how):
    """Run `command`, which starts JupyterLab; gives its address and token."""
    folders = {"JUPYTER_RUNTIME_DIR": str(home / "runtime"), "JUPYTER_CONFIG_DIR": str(home)}
    home.mkdir(exist_ok=True)
    for name in ("jupyter_server_config.py", "jupyter_lab_config.py"):
        (home / name).write_text(CONFIG)
    with (home / "jupyter.log").open("w") as log:
        server = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=env | folders,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **how,
        )
    try:
        deadline = time.monotonic() + 180
        while not list(home.glob("runtime/jpserver-*-open.html")):
            alive = server.poll() is None and time.monotonic() < deadline
            assert alive, (home / "jupyter.log").read_text()
            time.sleep(0.1)
        about = json.loads(next(home.glob("runtime/jpserver-*.json")).read_bytes())
        yield about["url"], about["token"]
    finally:
        with suppress(psutil.Error):
            for process in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
        server.kill()
        server.wait()


def notebooks_served(url, token):
    listing = json.load(build_opener(ProxyHandler({})).open(f"{url}api/contents?token={token}"))
    return sorted(each["name"].removesuffix(".ipynb") for each in listing["content"])

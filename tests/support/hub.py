"""A JupyterHub of the test's own, on loopback ports. Only the teacher's server has marginlab."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager, suppress
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import psutil

from tests.support.courses import BIN, run
from tests.support.jupyter import CONFIG

HUB = """\
c.JupyterHub.bind_url = "http://127.0.0.1:{0}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
c.ConfigurableHTTPProxy.command = [{proxy!r}]
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args = ["--allow-root"]
c.Spawner.env_keep = []
c.Spawner.start_timeout = c.Spawner.http_timeout = 180

def choose_python(spawner):
    python = {teachers!r} if spawner.user.name == "teacher" else {students!r}
    spawner.cmd = [python + "/python", "-m", "jupyterhub.singleuser"]
    spawner.environment = {environment!r} | {{"PATH": python + ":/usr/bin:/bin"}}

c.Spawner.pre_spawn_hook = choose_python
"""
QUIET_LAB = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}


def python_without_marginlab(folder):
    """It has this one's packages. Python reads no .pth file there, and marginlab is one."""
    venv.create(folder)
    (site,) = folder.glob("lib/python*/site-packages")
    (site / "packages.pth").write_text(sysconfig.get_path("purelib"))
    for shared in ("share", "etc"):
        (folder / shared).symlink_to(f"{sys.prefix}/{shared}")
    return folder / "bin"


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in listeners]
    for each in listeners:
        each.close()
    return ports


@contextmanager
def hub_in(folder, shared_nbgrader_config):
    """Its address. Each user's home is folder/homes/NAME."""
    run("npm", "install", "--prefix", folder / "proxy", "configurable-http-proxy", cwd=folder)
    (config := folder / "config").mkdir()
    (config / "nbgrader_config.py").write_text(shared_nbgrader_config)
    offline = [line for line in CONFIG.splitlines() if line.startswith("c.LabApp")]
    (config / "jupyter_server_config.py").write_text("\n".join(offline))
    for name, settings in QUIET_LAB.items():
        path = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    ports = free_ports(3)
    settings = HUB.format(
        *ports,
        proxy=str(folder / "proxy/node_modules/.bin/configurable-http-proxy"),
        homes=f"{folder}/homes/{{username}}",
        teachers=str(BIN),
        students=str(python_without_marginlab(folder / "python")),
        environment={
            "JUPYTER_CONFIG_PATH": str(config),
            "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        },
    )
    (folder / "jupyterhub_config.py").write_text(settings)
    with (folder / "hub.log").open("w") as log:
        env = os.environ | {"no_proxy": "127.0.0.1"}
        hub = subprocess.Popen([BIN / "jupyterhub"], cwd=folder, env=env, stdout=log, stderr=log)
    try:
        url, deadline = f"http://127.0.0.1:{ports[0]}", time.monotonic() + 180
        while not _answers(f"{url}/hub/health"):
            assert hub.poll() is None and time.monotonic() < deadline, log.name
            time.sleep(0.2)
        yield url
    finally:
        for process in psutil.Process(hub.pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        hub.kill()
        hub.wait()


def _answers(url):
    with suppress(URLError, OSError), build_opener(ProxyHandler({})).open(url, timeout=5):
        return True
    return False

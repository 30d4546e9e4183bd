"""A JupyterLab of the test's own, on a free loopback port."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import psutil
from jupyter_client.manager import start_new_kernel

CONFIG = """\
c.ServerApp.open_browser = c.LabApp.open_browser = False
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port = 0
# Nothing may ask the internet for news, updates or extensions.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
"""
FORGET = """\
get_ipython().display_formatter.active_types = ["text/plain"]
if hasattr(get_ipython(), "demonstration_variables"):
    get_ipython().demonstration_variables.clear()
    get_ipython().demonstration_variables.update(__name__="__main__", __builtins__=__builtins__)
    get_ipython().demonstration_variables.unset.clear()
"""
NEW_LESSON = '__import__("marginlab").live.lesson.open_lesson.__init__()'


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
        while not (address := _answering(home / "runtime")):
            alive = server.poll() is None and time.monotonic() < deadline
            assert alive, (home / "jupyter.log").read_text()
            time.sleep(0.1)
        yield address
    finally:
        with suppress(psutil.Error):
            for process in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
        server.kill()
        server.wait()


def _answering(runtime):
    """Jupyter writes its address down before it listens there, so only a reply shows it is up."""
    for path in runtime.glob("jpserver-*.json"):
        with suppress(json.JSONDecodeError, URLError):
            about = json.loads(path.read_bytes())
            _ask(about["url"], about["token"], "status")
            return about["url"], about["token"]
    return None


def _ask(url, token, what):
    with build_opener(ProxyHandler({})).open(f"{url}api/{what}?token={token}", timeout=90) as reply:
        return json.load(reply)


def notebooks_served(url, token):
    listing = _ask(url, token, "contents")
    return sorted(each["name"].removesuffix(".ipynb") for each in listing["content"])


def text_of(outputs):
    def text(output):
        plain = output.get("text") or output.get("data", {}).get("text/plain", "")
        return "".join(plain) + "\n".join(output.get("traceback", []))

    return "\n".join(map(text, outputs))


class Kernel:
    """A real kernel, driven as an editor drives it."""

    def __init__(self, folder):
        self.folder = str(folder)
        self.manager, self.client = start_new_kernel(cwd=str(folder))

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, source, cell_id=None, **metadata):
        """The text that the cell shows. `status` is what Run All goes by.

        With a `cell_id` it is run as JupyterLab runs it, and with none as nbconvert does.
        """
        content = {"code": source, "silent": False, "allow_stdin": False, "stop_on_error": False}
        request = self.client.session.msg(
            "execute_request", content, metadata={"cellId": cell_id} if cell_id else metadata
        )
        self.client.shell_channel.send(request)
        outputs = []
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            if message["parent_header"].get("msg_id") == request["msg_id"]:
                if message["content"].get("execution_state") == "idle":
                    break
                outputs.append(message["content"])
        self.status = self.client.get_shell_msg(timeout=300)["content"]["status"]
        return text_of(each for each in outputs if {"text", "data", "traceback"} & set(each))

    def start_afresh(self):
        """Quicker than a restart. It draws nothing from here on, to save time too."""
        # %reset fails in a folder that an earlier test has removed.
        steps = [f"import os; os.chdir({self.folder!r}); {NEW_LESSON}", "%reset -f", FORGET]
        assert list(map(self.run, steps)) == ["", "", ""]

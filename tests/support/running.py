"""One cell in a sandbox."""

import json


def run_in(sandbox, source):
    with sandbox.child() as child:
        child.start_clock(30)
        child.reply()
        child.send([json.dumps({"code": source, "mode": "cell"})])
        return child.reply()

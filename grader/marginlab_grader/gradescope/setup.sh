#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    python3 -m venv "$root/venv"
else
    # Gradescope's Ubuntu 22.04 has Python 3.10.
    python3 -m pip install --target "$root/uv" uv
    export UV_PYTHON_INSTALL_DIR="$root/python" # a second user could not read it in /root
    "$root/uv/bin/uv" venv --seed --python 3.12 "$root/venv"
fi
"$root/venv/bin/python" -m pip install -r "$root/source/requirements.txt"
# Build matplotlib's font cache now, and not for each submission.
"$root/venv/bin/python" -c 'import matplotlib.pyplot'

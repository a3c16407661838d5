#!/usr/bin/env bash
# Gradescope runs this as root, once, to build the image. Its own Python is too old for tensorgrade.
set -euo pipefail
root=${AUTOGRADER_DIR:-/autograder}
source=$root/source
runtime=$root/runtime
python=$runtime/venv/bin/python

# The pack and the seed are root's alone. Python must be readable by an unprivileged user.
chmod -R go-rwx "$source"
umask 022
mkdir -p "$runtime"

apt_install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}
python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")' || apt_install libseccomp2
if ! command -v uv >/dev/null; then
    python3 -m pip --version || apt_install python3-pip
    python3 -m pip install --no-cache-dir --target "$runtime/uv" 'uv>=0.8,<1'
    PATH=$runtime/uv/bin:$PATH
fi

export UV_PYTHON_INSTALL_DIR=$runtime/python UV_NO_CACHE=1
export UV_COMPILE_BYTECODE=1 # or every run would compile torch afresh
uv venv --clear --python "$(cat "$source/python-version.txt")" "$runtime/venv"
# PyPI's own build of torch brings several GB of CUDA.
uv pip install --python "$python" --requirement "$source/requirements-torch.txt" \
    --default-index "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}"
uv pip install --python "$python" --requirement "$source/requirements.txt"

packages=$("$python" -Ic 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R "$source/grader" "$packages/"
chmod -R go+rX "$packages/grader"
"$python" -Im compileall -q "$packages/grader"
"$python" -Im grader.frontends.export.autograder check "$root"

# Shared by the scripts here. They use the `python` on PATH, which needs the dev extra.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$(python -c "import sys; print(sys.executable)")
# Import the build under test and never the checkout, in child processes too.
export FUZZYEXT_BACKEND=compiled PYTHONSAFEPATH=1

# build_in NAME: builds the package in build/NAME and makes it the one that Python imports.
build_in() {
    "$python" setup.py --quiet build --build-base "build/$1" --build-lib "build/$1/lib"
    export PYTHONPATH=$PWD/build/$1/lib
}

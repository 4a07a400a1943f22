#!/usr/bin/env bash
# Installs the last commit as a wheel and from git, for each Python given, and runs it outside the checkout.
set -euo pipefail
root=$(git rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

git clone -q "$root" clone
"$1" -m pip wheel -q --no-deps -w wheels ./clone
cp clone/examples/matmul_relu.mlir clone/test/released/0.1.0/kernel.py .
for python in "$@"; do
  "$python" -m venv --clear env
  for source in wheels/*.whl "git+file://$work/clone"; do
    env/bin/pip uninstall -q -y ptopy 2>/dev/null
    env/bin/pip install -q "$source"
    env/bin/ptopy compile matmul_relu.mlir --optimize --prove-sync 2>/dev/null | grep -c TMATMUL >/dev/null
    env/bin/ptopy-opt matmul_relu.mlir -p pto-lower | env/bin/ptopy check -
    env/bin/ptopy map matmul_relu.mlir --html map.html
    env/bin/python kernel.py
    echo "$(env/bin/ptopy --version) works on $(env/bin/python --version), from ${source%%[/+]*}"
  done
done

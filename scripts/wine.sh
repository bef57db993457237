#!/usr/bin/env bash
# Set up a Python for Windows with flux's dependencies, to run under Wine.
#
#     scripts/wine.sh [FOLDER]        by default .venv/wine
#
# FOLDER/bin/flux and FOLDER/bin/python then run the present code of this checkout, or of the one
# that FLUX_CHECKOUT names. Run this script again when the dependencies change.
# It needs micromamba, and Debian's packages wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:-$checkout/.venv/wine}")
packages=$folder/python/Lib/site-packages
python_version=3.11 # 3.12 calls a function that Wine 8 lacks

install_python() {
  [ ! -f "$folder/python/bcryptprimitives.dll" ] || return 0
  micromamba create --quiet --yes --prefix "$folder/python" --platform win-64 \
    --override-channels --channel conda-forge "python=$python_version" >/dev/null
  # Packages written in Rust call ProcessPrng, which Wine 8 lacks. An older function does the same.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/random.def"
  x86_64-w64-mingw32-ld --shared -e 0 -o "$folder/python/bcryptprimitives.dll" "$folder/random.def"
}

install_dependencies() {
  ! cmp --silent "$checkout/pyproject.toml" "$folder/installed.toml" || return 0
  rm -rf "$folder/wheel"
  python3 -m pip wheel --quiet --no-deps --wheel-dir "$folder/wheel" "$checkout"
  # pip judges "only on Windows" by the machine that it runs on, so such packages are named here.
  python3 -m pip install --quiet --no-compile --upgrade --target "$packages" \
    --platform win_amd64 --python-version $python_version --only-binary :all: \
    "$folder"/wheel/*.whl tzdata colorama
  # Of flux itself only the metadata stays, so that old code can never run in place of the checkout's.
  rm -rf "$packages"/{flux,detect,extract,tei,seeds}
  cp "$checkout/pyproject.toml" "$folder/installed.toml"
}

write_commands() {
  cat >"$folder/bin/python" <<SCRIPT
#!/usr/bin/env bash
set -o pipefail
export WINEPREFIX="$folder/prefix" WINEDEBUG=-all WINEPATH="Z:$folder/python/Library/bin"
# With mscoree and mshtml switched off, Wine does not try to download them.
export WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b;winedbg.exe=d"
export PYTHONPATH="Z:\${FLUX_CHECKOUT:-$checkout}"
export LC_ALL=C.UTF-8 # for the names of files; Windows programs still get code page 1252
# Wine's services start apart from the command, whose output they would otherwise keep open.
{
  [ -d "\$WINEPREFIX" ] || { wineboot --init; wine winecfg -v win10; wineserver --wait; }
  wineserver --persistent=20 && setsid wine cmd /c exit
} </dev/null >/dev/null 2>&1
# Under Wine, Python starts only if its output goes to pipes.
wine "$folder/python/python.exe" "\$@" 2> >(cat >&2) | cat
SCRIPT
  cat >"$folder/bin/flux" <<SCRIPT
#!/bin/sh
exec "$folder/bin/python" -P -c "from flux.cli import main; main()" "\$@"
SCRIPT
  chmod +x "$folder"/bin/*
}

mkdir -p "$folder/bin"
install_python
install_dependencies
write_commands
"$folder/bin/flux" --version </dev/null

#!/usr/bin/env bash
# wine.sh PROGRAM ...         runs a Windows program in $WINEPREFIX
# wine.sh --new UCRTBASE.DLL  makes that prefix. Wine's own C runtime lacks functions that NumPy calls
set -euo pipefail
export WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b"
if [ "$1" = --new ]; then
    wineboot -i
    wine winecfg -v win10
    wineserver -w
    cp "$2" "$WINEPREFIX/drive_c/windows/system32/"
else
    # Python under Wine needs standard streams that are no terminal and no file.
    wine "$@" < /dev/null 2>&1 | cat
fi

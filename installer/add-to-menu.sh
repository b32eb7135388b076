#!/bin/sh
# Adds HydroFuzzy, in the folder of this script, to your menu, and lets it open projects.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages"
{
    grep -v '^Exec=\|^Icon=' "$here/hydrofuzzy.desktop"
    printf 'Exec="%s/hydrofuzzy" %%f\nIcon=%s/hydrofuzzy.svg\n' "$here" "$here"
} > "$data/applications/hydrofuzzy.desktop"
cat > "$data/mime/packages/hydrofuzzy.xml" <<END
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hydrofuzzy">
    <comment>HydroFuzzy project</comment>
    <glob pattern="*.hydrofuzzy"/>
  </mime-type>
</mime-info>
END
update-mime-database "$data/mime" 2> /dev/null || true
update-desktop-database "$data/applications" 2> /dev/null || true
echo "HydroFuzzy is in your menu."

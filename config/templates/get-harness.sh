#!/bin/sh -e
package=${HARNESS_PACKAGE%%#sha256=*}
work=$(mktemp -d)
mkdir -p "$work/files" "$HARNESS_BIN"
case $package in
  *://*) curl -fsSL --retry 3 -o "$work/package" "$package" ;;
  *) cp "$package" "$work/package" ;;
esac
if [ "$package" != "$HARNESS_PACKAGE" ] && [ "$(shasum -a 256 <"$work/package" | cut -c1-64)" != "${HARNESS_PACKAGE##*#sha256=}" ]; then
  echo "error: the package has another checksum than the one after #sha256=. Check both against the release." >&2
  exit 1
fi
case ${package%%\?*} in
  *.tar.gz | *.tgz) tar -xzf "$work/package" -C "$work/files" ;;
  *.whl) unzip -q "$work/package" -d "$work/files" ;;
  *) mv "$work/package" "$work/files/harness" ;;
esac
binary=$(find "$work/files" -type f -name harness)
if [ -z "$binary" ] || ! install -m 755 "$binary" "$HARNESS_BIN/harness" || ! "$HARNESS_BIN/harness" --version; then
  echo "error: the package holds no harness that runs here. Name the archive or the wheel for $(uname -sm)." >&2
  exit 1
fi
rm -r "$work"

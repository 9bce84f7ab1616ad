# shellcheck shell=sh disable=SC2154
# Stands in for the package manager $real. An install in $copy would change the user's dependencies.
words=
for word; do
  case $word in -*) ;; *) words="$words$word " ;; esac
done
installs=
case "$words" in
  install\ * | i\ * | ci\ * | sync\ * | add\ * | rebuild\ * | prune\ * | venv\ * | \
    pip\ install\ * | pip\ sync\ * | pip\ uninstall\ *) installs=yes ;;
  '') case "${0##*/} $1" in 'yarn -v' | 'yarn --version') ;; yarn*) installs=yes ;; esac ;;
esac
case "$installs:$(pwd -P)/" in
  "yes:$copy/"*)
    echo "harness: nothing is installed from a scratch copy" >&2
    exit 0
    ;;
esac
exec "$real" "$@"

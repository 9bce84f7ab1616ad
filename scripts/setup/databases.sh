# shellcheck shell=bash
# The real databases that the tests have harness start and stop. Sourced after common.sh.

# Debian starts a package's service as it installs it, unless this program forbids that.
install_without_services() (
  local policy=/usr/sbin/policy-rc.d as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if have apt-get && [ ! -e "$policy" ]; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin "$policy"
  fi
  apt_install "$@"
)

# Keeps a service that was just installed from starting at the next boot.
disable_service() {
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" update-rc.d "$1" disable >/dev/null 2>&1 || true
}

# Debian keeps PostgreSQL's server programs off PATH. The tests look there too.
if ! have initdb && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  install_without_services postgresql
  disable_service postgresql
fi
if ! have redis-server; then
  install_without_services redis-server
  disable_service redis-server
fi

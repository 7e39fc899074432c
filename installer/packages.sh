# shellcheck shell=bash
# Sourced by the scripts that need Debian packages.

# Installs those of the named packages that are missing, as root or through sudo. It fails rather than remove any.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt, so nothing is installed for you. On Debian 12, this step needs: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and so is sudo. Run this as root, then try again:" >&2
            echo "    apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    # One unreachable source of the user's must not stop us when Debian's own are fine.
    "${apt[@]}" update >&2 || echo "Some package lists could not be updated; trying with those at hand." >&2
    if ! "${apt[@]}" install --yes --no-remove --no-install-recommends "${missing[@]}" >&2; then
        echo "Nothing was removed. To see what is in the way, run: apt-get install --simulate ${missing[*]}" >&2
        return 1
    fi
}

# Usage: install_optional PURPOSE PACKAGE...
install_optional() {
    install_missing "${@:2}" || echo "Going on without ${*:2}, and so without $1." >&2
}

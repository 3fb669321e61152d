#!/bin/sh
# Installs the missing Debian packages of the named groups. Other systems get a list.
set -eu

packages_of() {
    case $1 in
    build)
        echo gcc libc6-dev pkg-config libmicrohttpd-dev libjansson-dev libpq-dev libssl-dev \
            zlib1g-dev libxxhash-dev libinih-dev uuid-dev libcurl4-openssl-dev libexpat1-dev \
            libzstd-dev libsnappy-dev libgnutls28-dev
        ;;
    dev) echo postgresql ;;
    test) echo check python3 python3-venv ca-certificates openssl haproxy ;;
    deb) echo binutils dpkg-dev ;;
    packaging) echo adduser git lintian man-db mandoc strace systemd ;;
    lint) echo clang-format clang-tidy shellcheck node-typescript ;;
    engines) echo default-jdk-headless maven procps time ;;
    browser) echo chromium chromium-driver fonts-dejavu-core ;;
    drill) echo patroni python3-etcd etcd-server etcd-client pgbackrest iproute2 nftables procps ;;
    monitoring) echo prometheus ;;
    fuzz) echo clang libclang-rt-dev llvm ;;
    sandbox) echo bubblewrap ;;
    *)
        echo "usage: $0 GROUP..." >&2
        echo "groups: build dev test deb packaging lint engines browser drill monitoring" \
            "fuzz sandbox" >&2
        exit 2
        ;;
    esac
}

is_installed() {
    # Any PostgreSQL server will do; the package without a version would bring a second one.
    if [ "$1" = postgresql ]; then
        set -- /usr/lib/postgresql/*/bin/initdb
        [ -x "$1" ]
        return
    fi
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

wanted=""
for group in "$@"; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages:$wanted" >&2
    exit 0
fi

missing=""
for package in $wanted; do
    is_installed "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=""
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi

# Before the first sudo, so that whoever is refused knows what to ask for.
echo "Installing missing packages:$missing" >&2

# Tests start their own servers, so a package must not start its service.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap '$as_root rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' | $as_root install -m 755 /dev/stdin $policy
fi

$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing

# Nor these at the next boot.
[ -d /run/systemd/system ] || exit 0
for package in $missing; do
    case $package in
    etcd-server | haproxy | patroni | prometheus)
        $as_root systemctl --quiet disable "${package%-server}"
        ;;
    esac
done

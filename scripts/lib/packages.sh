# shellcheck shell=bash
# Installs what building and testing need.  The caller has changed to the repository's root.

# What is downloaded is shared by all checkouts.  Root's copy must be readable by the
# unprivileged user that runs its clusters, so it cannot be under root's home.
if ((EUID == 0)); then
	cache=${SCHEMAREG_CACHE:-/var/cache/pg_schemareg}
else
	cache=${SCHEMAREG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pg_schemareg}
fi

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq -o DPkg::Lock::Timeout=600 -o Acquire::Retries=3 "$@"
}

# need PACKAGE TEST...: notes the Debian package as missing unless the test succeeds.
missing=()
need() {
	local package=$1
	shift
	"$@" &>/dev/null || missing+=("$package")
}

# need_programs PROGRAM[:PACKAGE]...
need_programs() {
	local entry
	for entry; do
		need "${entry#*:}" env PATH="$PATH:/usr/sbin" sh -c "command -v ${entry%:*}"
	done
}

install_missing() {
	((${#missing[@]})) || return 0
	command -v apt-get >/dev/null ||
		die "install what Debian calls these packages, then run this again: ${missing[*]}"
	echo "Installing ${missing[*]}"
	apt_get update || echo "Going on with the package lists at hand." >&2
	apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
	missing=()
}

install_build_packages() {
	if [[ -n ${SCHEMAREG_PG:-} ]]; then use_postgres "$SCHEMAREG_PG"; fi
	need_programs gcc make pkg-config protoc:protobuf-compiler protoc-c:protobuf-c-compiler curl
	need libjansson-dev pkg-config jansson
	need libavro-dev pkg-config avro-c
	need libprotobuf-c-dev pkg-config libprotobuf-c
	need libprotobuf-dev pkg-config protobuf
	need libzstd-dev pkg-config libzstd
	need liblzma-dev pkg-config liblzma
	need libbz2-dev test -e /usr/include/bzlib.h
	need libpcre2-dev pkg-config libpcre2-8
	if [[ -z ${NO_HTTP:-} ]]; then
		need libmicrohttpd-dev pkg-config libmicrohttpd
		need libgnutls28-dev pkg-config gnutls
	fi
	if [[ -z ${PG_CONFIG:-} ]]; then
		need postgresql has_postgres
	fi
	install_missing

	# Debian's /usr/bin/pg_config cannot answer until some version's headers are installed.
	if [[ -z ${PG_CONFIG:-} ]]; then
		local newest
		newest=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | sort -V | tail -n 1)
		if [[ -x $newest ]]; then PG_CONFIG=${newest%/*}/pg_config; else PG_CONFIG=pg_config; fi
	fi
	pg_major=$("$("$PG_CONFIG" --bindir)/postgres" --version | grep -oE '[0-9]+' | head -n 1)
	((pg_major >= 15)) ||
		die "PostgreSQL 15 or later is needed, not $pg_major; apt.postgresql.org has it"
	need "postgresql-server-dev-$pg_major" test -e "$("$PG_CONFIG" --includedir-server)/postgres.h"
	install_missing
}

has_postgres() {
	compgen -G '/usr/lib/postgresql/*/bin/postgres' || test -x "$(pg_config --bindir)/postgres"
}

# cached NAME FUNCTION: has FUNCTION fill the folder $cache/NAME, unless that was done before.
cached() {
	local folder=$cache/$1
	[[ ! -e $folder/.complete ]] || return 0
	mkdir -p "$cache"
	(
		flock 9
		[[ ! -e $folder/.complete ]] || exit 0
		echo "Setting up $folder"
		rm -rf "$folder"
		"$2" "$folder" || exit
		touch "$folder/.complete"
	) 9>"$folder.lock"
}

digest() {
	cat "$@" | sha256sum | cut -c 1-12
}

make_python() {
	if command -v micromamba >/dev/null; then
		micromamba create -q -y -p "$1" -f test/environment.yml
	else
		need python3-venv python3 -c 'import ensurepip'
		install_missing
		python3 -m venv "$1"
		"$1/bin/pip" install -q -r test/requirements.txt
	fi
}

# Sets $python to an interpreter that has the tests' packages.
install_python() {
	local name
	name=python-$(digest test/environment.yml test/requirements.txt)
	cached "$name" make_python
	# shellcheck disable=SC2034 # for the caller
	python=$cache/$name/bin/python
}

make_node_modules() {
	mkdir "$1"
	cp test/package.json test/package-lock.json "$1"
	npm ci --prefix "$1" --ignore-scripts --loglevel=error
}

# Makes the JavaScript clients importable from any file under test/.
install_node_modules() {
	need_programs node:nodejs npm
	install_missing
	local name
	name=node-$(digest test/package-lock.json)
	cached "$name" make_node_modules
	ln -sfn "$cache/$name/node_modules" test/node_modules
}

make_postgres() {
	command -v micromamba >/dev/null ||
		die "other versions of PostgreSQL come from conda-forge, and micromamba is not on PATH"
	micromamba create -q -y -p "$1" -c conda-forge "postgresql=${1##*-}" || return
	micromamba env export --explicit -p "$1" >"$1/packages.txt"
	# It was built with an older C library and a newer compiler than ours.
	echo '#include <locale.h>' >"$1/include/xlocale.h"
	sed -i 's/-Wmissing-variable-declarations//' "$1/lib/pgxs/src/Makefile.global"
}

# use_postgres VERSION: builds for conda-forge's PostgreSQL from now on, with the system's compiler.
use_postgres() {
	cached "postgresql-$1" make_postgres
	conda_postgres=$cache/postgresql-$1
	PG_CONFIG=$conda_postgres/bin/pg_config
	CC=${CC:-gcc}
}

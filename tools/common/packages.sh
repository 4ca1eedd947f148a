# shellcheck shell=bash
# packages.sh: installs what a script needs on Debian. Sourced from the project's root.
#
# Root and users with sudo get apt-get. Anyone else gets the same packages unpacked into
# .cache/debian, with all that they depend on, so that the folder is a whole toolchain.

# The package's Build-Depends, but for its own tool, which has a version after it; and what a
# developer's build needs besides.
mapfile -t build_packages < <(sed -n 's/^ \([a-z0-9.+-]*\),$/\1/p' tools/packaging/debian/control)
build_packages+=(check gcc libc6-dev nats-server tzdata)
own_folder=$PWD/.cache/debian

# need_packages NAME...: those, and what a build needs.
need_packages() {
    local wanted=("${build_packages[@]}" "$@") missing=() package
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. Debian calls what is needed: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    provide_packages "${missing[*]}" "${wanted[@]}" && return
    echo "Cannot get the missing packages. Have an administrator run:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    return 1
}

# need_node_modules FOLDER...: what each folder's lock file pins.
need_node_modules() {
    local folder
    for folder; do
        [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
            (cd "$folder" && quietly npm ci --ignore-scripts --no-audit --no-fund) || return
    done
}

# need_program NAME PACKAGE: only that file of the package, whose installation would start a service.
# A later Debian may have given the program a package of its own.
need_program() {
    local folder=$PWD/.cache/programs
    PATH+=:$folder/usr/bin
    ! command -v "$1" >/dev/null && command -v dpkg-query >/dev/null || return 0
    echo "Unpacking $1 into $folder"
    own_apt "$folder/apt" &&
        (cd "$folder/apt" && { apt-get -c apt.conf download "$1" &>/dev/null ||
            quietly apt-get -c apt.conf download "$2"; }) &&
        dpkg-deb --fsys-tarfile "$folder"/apt/*.deb | tar -x -C "$folder" "./usr/bin/$1" &&
        rm -r "$folder/apt"
}

# need_minio: an S3 server, which Debian does not have. The tests that need one say so without it.
need_minio() {
    local folder=$PWD/.cache/minio
    ! command -v minio >/dev/null && [[ ! -x $folder/bin/minio ]] || return 0
    command -v micromamba >/dev/null &&
        quietly micromamba create -y -p "$folder" -c conda-forge minio-server && return
    echo "The tests of S3 are SKIPPED: put minio on the PATH, or micromamba, which can fetch it."
}

# build_into FOLDER OPTION...: a folder that has been set up keeps its options.
build_into() {
    local folder=$1
    shift
    [[ -f $folder/build.ninja ]] || quietly meson setup "$folder" "$@" || return
    if [[ -t 1 ]]; then ninja -C "$folder"; else quietly ninja -C "$folder"; fi
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Abbrev}' "$1" 2>/dev/null) == *[ih]i* ]]
}

may_sudo() {
    command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

# The folder is whole once it has its `env`, which must be for where the tree is now.
has_own_folder() {
    grep -qsF "\"$own_folder\"" "$own_folder/env"
}

# provide_packages "MISSING..." WANTED...: builds that began with the folder stay with it.
provide_packages() {
    local missing
    read -ra missing <<<"$1"
    shift
    if ! has_own_folder; then
        if ((${#missing[@]} == 0)); then
            return 0
        elif ((EUID == 0)); then
            install_packages env "${missing[@]}"
            return
        elif may_sudo; then
            install_packages sudo "${missing[@]}"
            return
        fi
    fi
    # shellcheck source=/dev/null
    unpack_packages "$@" && . "$own_folder/env"
}

# install_packages env|sudo NAME...
install_packages() {
    local as_root=("$1" env DEBIAN_FRONTEND=noninteractive)
    shift
    echo "Installing $*"
    # A source that has nothing to do with these may fail to update; the install will tell.
    quietly "${as_root[@]}" apt-get update || true
    quietly "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 install --yes \
        --no-install-recommends "$@" || return
    # The package starts a broker for the whole machine, open to all its users and not needed here.
    if [[ " $* " == *" nats-server "* && -d /run/systemd/system ]]; then
        quietly "${as_root[@]}" systemctl disable --now nats-server
    fi
}

# own_apt FOLDER: fetches the lists there, for `apt-get -c FOLDER/apt.conf` as any user.
own_apt() {
    local state=$1
    mkdir -p "$state/lists/partial" "$state/archives/partial" && touch "$state/status" || return
    # With an empty status, apt takes nothing as installed. Its hooks are for the system's lists.
    printf '%s\n' '#clear APT::Update;' "Dir::State \"$state\";" "Dir::Cache \"$state\";" \
        "Dir::State::status \"$state/status\";" 'Debug::NoLocking "true";' >"$state/apt.conf"
    quietly apt-get -c "$state/apt.conf" update || true
}

# Makes the folder anew, unless it was made for all of these.
unpack_packages() {
    local had=() wanted
    ! has_own_folder || mapfile -t had <"$own_folder/packages"
    mapfile -t wanted < <(printf '%s\n' "${had[@]}" "$@" | sort -u)
    [[ ${wanted[*]} != "${had[*]}" ]] || return 0

    echo "With neither root nor sudo, unpacking Debian's packages into $own_folder"
    local state=$own_folder/apt archive
    rm -rf "$own_folder"
    own_apt "$state" || return
    quietly apt-get -c "$state/apt.conf" install --yes --download-only --no-install-recommends \
        "${wanted[@]}" || return
    for archive in "$state"/archives/*.deb; do
        dpkg-deb --extract "$archive" "$own_folder" || return
    done
    rm -r "$state"
    relocate_packages && printf '%s\n' "${wanted[@]}" >"$own_folder/packages" && write_env || return
    echo "To build or to run a server from another shell, first run: . $own_folder/env"
}

relocate_packages() {
    local file
    while IFS= read -r -d '' file; do
        ln -sfn "$own_folder$(readlink "$file")" "$file" || return
    done < <(find "$own_folder" -lname '/*' -print0)
    # The C library must be the one that belongs to the system's loader.
    while IFS= read -r file; do
        [[ ! -f $file || ! -d $own_folder${file%/*} ]] || ln -sfn "$file" "$own_folder$file" || return
    done < <(dpkg-query --listfiles "libc6:$(dpkg --print-architecture)" | grep '\.so')
    sed -i '1s|.*|#!/usr/bin/env python3|' "$own_folder/usr/bin/meson" || return
    [[ ! -e $own_folder/usr/bin/node ]] || relocate_node
}

# Debian's Node reads parts of itself from /usr/share/nodejs, and has no setting for that. So the
# copy gets another path of the same length, which leads through a descriptor that a script opens.
relocate_node() {
    local node=$own_folder/usr/bin/node modules=$own_folder/usr/share/nodejs
    LC_ALL=C sed -i 's|/usr/share/nodejs/|/proc/self/fd/9///|g' \
        "$own_folder"/usr/lib/*-linux-gnu*/libnode.so.* && mv "$node" "$node.real" || return
    printf '#!/bin/bash\nexec %q "$@" 9<%q\n' "$node.real" "$modules" >"$node" && chmod +x "$node"
}

# The run path lets what is built find its libraries in any environment: an app's is empty.
write_env() {
    local libraries search_path
    libraries=$(echo "$own_folder"/usr/lib/*-linux-gnu*)
    search_path=$libraries:$own_folder/lib/${libraries##*/}:$own_folder/usr/lib
    cat >"$own_folder/env" <<ENV
export PATH="$own_folder/usr/bin:$own_folder/usr/sbin:\$PATH"
export LD_LIBRARY_PATH="$search_path"
export LDFLAGS="'-Wl,--disable-new-dtags,-rpath,$search_path'"
export CHROMIUM="$own_folder/usr/lib/chromium/chromium"
export CC="gcc --sysroot='$own_folder'"
export PKG_CONFIG_SYSROOT_DIR="$own_folder"
export PKG_CONFIG_LIBDIR="$libraries/pkgconfig:$own_folder/usr/lib/pkgconfig:$own_folder/usr/share/pkgconfig"
ENV
}

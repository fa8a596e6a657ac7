#!/bin/sh
# Applies the patches under /gfxforge/patches, then removes files. Whatever would change nothing fails.
#
#   patch.sh TOP PROJECT [--debian] [GLOB]...
#
# PROJECT is where the component lies under TOP, as in a monorepo. Patches may start at either, and globs start there.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

top=$1 project=$2
shift 2
cd "$top"

# Not `git apply`, which skips a patch for another directory and exits 0.
patch_in() {
    place=$1 file=$2
    shift 2
    patch --directory="$place" --input="$file" --strip=1 --forward --batch --fuzz=0 "$@"
}

apply() {
    name=${1##*/[0-9][0-9][0-9]-}
    for place in "$top" "$project" ""; do
        [ -n "$place" ] || {
            patch_in "$project" "$1" --dry-run || true
            fail "the patch $name does not apply to this source, or is in it already"
        }
        ! patch_in "$place" "$1" --dry-run >/dev/null 2>&1 || break
    done
    before=$(mktemp -d)
    patch_in "$place" "$1" --backup --prefix="$before/"
    changed=$(cd "$before" && find . -type f ! -exec cmp -s {} "$place/{}" \; -print)
    [ -n "$changed" ] || fail "the patch $name changes nothing"
    rm -rf "$before"
}

if [ "${1:-}" = --debian ]; then
    shift
    grep '^[^#]' debian/patches/series | while read -r name _; do
        patch_in "$top" "$top/debian/patches/$name" --no-backup-if-mismatch || fail "Debian's patch $name does not apply"
    done
fi
for file in /gfxforge/patches/*; do
    [ ! -f "$file" ] || apply "$file"
done

cd "$project"
for glob; do
    # shellcheck disable=SC2086  # a glob
    rm -r -- $glob || fail "the recipe removes $glob, and this source has no such files"
done

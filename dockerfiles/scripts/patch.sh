#!/bin/sh
# Applies patches and removes files, in the order given. Whatever would change nothing fails.
#
#   patch.sh TOP PROJECT [--debian LEFT_OUT_PATCHES | --patch FILE PLACE | --remove GLOB]...
#
# PROJECT is where the component lies under TOP, as in a monorepo. Globs start there. A patch starts at its PLACE,
# or with none, at either.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

top=$1 project=$2
shift 2
# The compile runs as the user, and some write into their source.
umask 0
chmod a+w /gfxforge /gfxforge/source "$top"
touch --date='-1 second' /tmp/unpatched

# Not `git apply`, which skips a patch for another directory and exits 0.
patch_in() {
    place=$1 file=$2
    shift 2
    patch --directory="$place" --input="$file" --strip=1 --forward --batch --fuzz=0 "$@"
}

apply() {
    name=${1##*/[0-9][0-9][0-9]-}
    for place in "${2:-$top}" "${2:-$project}" ""; do
        [ -n "$place" ] || {
            patch_in "${2:-$project}" "$1" --dry-run || true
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

apply_debians() {
    [ -f "$top/debian/patches/series" ] || fail "the recipe applies Debian's patches, and this source has no debian/patches"
    grep '^[^#]' "$top/debian/patches/series" | while read -r name _; do
        case " $1 " in *" $name "*) continue ;; esac
        patch_in "$top" "$top/debian/patches/$name" --no-backup-if-mismatch || fail "Debian's patch $name does not apply"
    done
}

while [ $# -gt 0 ]; do
    case $1 in
    --debian) apply_debians "$2" ;;
    --patch)
        apply "/gfxforge/patches/$2" "$3"
        shift
        ;;
    --remove)
        # shellcheck disable=SC2086  # a glob
        (cd "$project" && rm -r -- $2) || fail "the recipe removes $2, and this source has no such files"
        ;;
    esac
    shift 2
done
# A build tree tells changes by content. A new date alone would have it compile again.
find /gfxforge/source -type f -newer /tmp/unpatched -exec chmod a+rw {} + -exec touch --date="@$SOURCE_DATE_EPOCH" {} +

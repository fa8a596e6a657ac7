# shellcheck shell=sh
# The build tree that one recipe keeps for one target, across interruptions and the user's changes.
#
# Ninja sees a change only by a file's date, and only if the project has declared the file. Generators such as Tensile
# declare nothing. So a tree is kept only if every file that changed is one that a compiler was run on.

work=/gfxforge/work
build=$work/build

start_anew() {
    # First, so that a tree that is half removed is never taken for whole.
    rm -f $work/sums
    rm -rf $build $work/changed
}

# Takes the project's directory, and a list of directories in it whose files a generator may read as well.
open_build_tree() {
    mkdir -p $work
    # A container may have outlived the run that started it.
    exec 9>$work/lock
    flock 9
    {
        dpkg-query --show | sha256sum | sed 's/-$/packages/'
        find /gfxforge/source -type l -printf '%l %p\n' | sort | sha256sum | sed 's/-$/links/'
        find /gfxforge/source -type f -print0 | xargs -0r sha256sum
    } | sort >/tmp/sums
    if [ -e $work/sums ] && only_compiled_files_changed "$1" "$2"; then
        echo "going on from the last build tree, with $(wc -l </tmp/changed) changed files"
        cat /tmp/changed >>$work/changed
        xargs -r --delimiter='\n' touch <$work/changed
    else
        start_anew
    fi
    cp /tmp/sums $work/sums.new
    mv $work/sums.new $work/sums
}

only_compiled_files_changed() {
    sort $work/sums /tmp/sums | uniq --unique | cut -c67- | sort -u >/tmp/changed
    [ -s /tmp/changed ] || return 0
    [ -e $build/build.ninja ] || return 1
    ninja -C $build -t deps | sed -n 's/^    //p' | sort -u >/tmp/read
    [ -z "$(comm -23 /tmp/changed /tmp/read)" ] || return 1
    while read -r file; do
        # Not a header, which configuring may have read too, as CLR's does to precompile them.
        case $file in *.c | *.cc | *.cpp | *.cxx | *.cu | *.hip) ;; *) return 1 ;; esac
        case $file in "$1"/*) [ -f "$file" ] || return 1 ;; *) return 1 ;; esac
        for place in $2; do
            case $file in "$place"/*) return 1 ;; esac
        done
    done </tmp/changed
}

# Until now, an interrupted run could have left some of what the changed files go into as it was.
close_build_tree() {
    rm -f $work/changed
}

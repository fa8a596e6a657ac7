# Compiles parts of the suite in TOOLS, an image with a compiler and ROCm's headers, and exports only the results.
ARG TOOLS
FROM ${TOOLS} AS compile
USER 0
ARG SOURCES_HASH
ARG TOOLS_HASH
ARG GPU_TARGET
ARG PARTS
# Objects outlive a build, so the parts that suit every target are compiled once. ccache serves when the sources change.
# It goes by paths too, so every build works in the same directory.
RUN --mount=type=bind,source=sources,target=/gfxforge/sources \
    --mount=type=cache,id=gfxforge-suite,target=/gfxforge/cache,sharing=locked \
    set -eu; \
    kept=/gfxforge/cache/$TOOLS_HASH work=/gfxforge/cache/work; \
    rm -rf $work; \
    [ ! -d "$kept/$SOURCES_HASH" ] || mv "$kept/$SOURCES_HASH" $work; \
    rm -rf "$kept"; \
    export CCACHE_DIR=/gfxforge/cache/ccache CCACHE_MAXSIZE=500M CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime; \
    sh /gfxforge/sources/suite/build.sh $work $PARTS; \
    cp -R $work /gfxforge/out; \
    mkdir "$kept"; \
    mv $work "$kept/$SOURCES_HASH"; \
    rm -rf /gfxforge/out/objects

FROM scratch
COPY --from=compile /gfxforge/out /

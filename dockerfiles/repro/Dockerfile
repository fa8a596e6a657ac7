# Compiles a reproducer with the tools of one image, against the libraries of another.
ARG TOOLS
ARG IMAGE
FROM ${IMAGE} AS subject

FROM ${TOOLS} AS compile
ARG LIBRARIES
USER root
RUN --mount=type=bind,from=subject,target=/subject --mount=type=bind,target=/gfxforge/scripts \
    sh /gfxforge/scripts/link.sh

FROM scratch
COPY --from=compile /out/repro /

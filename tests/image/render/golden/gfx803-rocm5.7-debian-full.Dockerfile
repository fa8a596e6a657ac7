# gfx803-rocm5.7-debian-full: ROCm 5.7 (Debian trixie) for gfx803.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx803-rocm5.7-debian-full .
ARG BASE_IMAGE=debian:trixie-slim

# Choose the package archive
FROM ${BASE_IMAGE} AS archive
ARG MIRROR
ARG INDEX_EPOCH
# A new value asks the snapshot again. For an https mirror, authorities.pem must hold the certificates to trust.
ARG ASKED_AT
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/archive.sh,target=/gfxforge/scripts/archive.sh \
    --mount=source=authorities.pem,target=/gfxforge/authorities.pem \
    sh /gfxforge/scripts/archive.sh trixie ''

# Read the package index
FROM ${BASE_IMAGE} AS index
COPY --from=archive /out/debian.sources /etc/apt/sources.list.d/
COPY --from=archive /out/authorities.pem /var/lib/apt/lists/gfxforge/
ARG INDEX_EPOCH
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/index.sh,target=/gfxforge/scripts/index.sh \
    sh /gfxforge/scripts/index.sh trixie

# Bring the base system to trixie
FROM index AS upgraded
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/upgrade.sh,target=/gfxforge/scripts/upgrade.sh \
    sh /gfxforge/scripts/upgrade.sh trixie

# Flatten the base system
FROM scratch AS system
# hadolint ignore=DL3067
COPY --from=upgraded / /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# Install the HIP runtime
FROM system AS core
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      libamdhip64-5=5.7.1 \
      libhsa-runtime64-1=6.1.2 \
      ca-certificates
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/pin.sh,target=/gfxforge/scripts/pin.sh \
    sh /gfxforge/scripts/pin.sh libamdhip64-5=5.7.1 libhsa-runtime64-1=6.1.2

# Unpack the build tools
FROM system AS tools
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/tools.sh,target=/gfxforge/scripts/tools.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/tools.sh

# Fetch librocblas0 and cut it down to gfx803
FROM core AS repack-librocblas0
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocblas0.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-trixie-repack-librocblas0,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocblas0=5.5.1 '' '' --arch gfx803

# Fetch librocsolver0 and cut it down to gfx803
FROM core AS repack-librocsolver0
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocsolver0.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-trixie-repack-librocsolver0,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocsolver0=5.5.1 '' '' --arch gfx803

# Install what all targets share
FROM core AS runtime
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      --empty librocblas0=5.5.1 '' \
      --empty librocsolver0=5.5.1 '' \
      rocminfo=6.1.2 \
      libhipblas0=5.5.1

# Install the gfx803 libraries
FROM runtime AS assembled
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-librocblas0,source=/out,target=/gfxforge/debs/repack-librocblas0 \
    --mount=from=repack-librocsolver0,source=/out,target=/gfxforge/debs/repack-librocsolver0 \
    sh /gfxforge/scripts/assemble.sh

FROM assembled AS complete
# Docker 20.10 leaves the steps' mount points behind, which would change the content ID.
RUN rm -rf /gfxforge

# Load every library and confirm its device code
FROM complete AS verified
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/verify.sh,target=/gfxforge/scripts/verify.sh \
    --mount=source=scripts/manifest.py,target=/gfxforge/scripts/manifest.py \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=cell.json,target=/gfxforge/cell.json \
    --mount=from=repack-librocblas0,source=/out,target=/gfxforge/debs/repack-librocblas0 \
    --mount=from=repack-librocsolver0,source=/out,target=/gfxforge/debs/repack-librocsolver0 \
    sh /gfxforge/scripts/verify.sh gfx803

# Add the manifest
FROM complete AS image
COPY --from=verified /out/manifest.json /usr/share/gfxforge/manifest.json
CMD ["bash"]
# The commit that built the image. These are no inputs, so a new commit alone rebuilds nothing.
ARG SOURCE
ARG REVISION
LABEL org.opencontainers.image.source="${SOURCE}" org.opencontainers.image.revision="${REVISION}"
LABEL \
    org.opencontainers.image.title="ROCm 5.7 (Debian trixie) for gfx803" \
    org.opencontainers.image.description="HIP runtime, rocBLAS, rocminfo, rocSOLVER, hipBLAS" \
    org.opencontainers.image.version="gfx803-rocm5.7-debian-full" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND BSD-2-Clause AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx803-rocm5.7-debian-full" \
    io.gfxforge.arch="gfx803" \
    io.gfxforge.rocm="5.7" \
    io.gfxforge.tensile="full" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.version="5.7.1" \
    io.gfxforge.component.hip.origin="Debian trixie: libamdhip64-5, libhsa-runtime64-1" \
    io.gfxforge.component.rocblas.version="5.5.1" \
    io.gfxforge.component.rocblas.origin="Debian trixie: librocblas0" \
    io.gfxforge.component.rocminfo.version="6.1.2" \
    io.gfxforge.component.rocminfo.origin="Debian trixie: rocminfo" \
    io.gfxforge.component.rocsolver.version="5.5.1" \
    io.gfxforge.component.rocsolver.origin="Debian trixie: librocsolver0" \
    io.gfxforge.component.hipblas.version="5.5.1" \
    io.gfxforge.component.hipblas.origin="Debian trixie: libhipblas0"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

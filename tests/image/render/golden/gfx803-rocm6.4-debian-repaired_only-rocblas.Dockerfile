# gfx803-rocm6.4-debian-repaired_only-rocblas: ROCm 6.4 (Debian sid) for gfx803.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx803-rocm6.4-debian-repaired_only-rocblas .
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
    sh /gfxforge/scripts/archive.sh sid http://snapshot.debian.org/archive/debian/20261030T120000Z

# Read the package index
FROM ${BASE_IMAGE} AS index
COPY --from=archive /out/debian.sources /etc/apt/sources.list.d/
COPY --from=archive /out/authorities.pem /var/lib/apt/lists/gfxforge/
ARG INDEX_EPOCH
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/index.sh,target=/gfxforge/scripts/index.sh \
    sh /gfxforge/scripts/index.sh sid

# Bring the base system to sid
FROM index AS upgraded
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/upgrade.sh,target=/gfxforge/scripts/upgrade.sh \
    sh /gfxforge/scripts/upgrade.sh sid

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
      libamdhip64-6=6.4.3 \
      libhsa-runtime64-1=6.4.3 \
      ca-certificates
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/pin.sh,target=/gfxforge/scripts/pin.sh \
    sh /gfxforge/scripts/pin.sh libamdhip64-6=6.4.3 libhsa-runtime64-1=6.4.3

# Unpack the build tools
FROM system AS tools
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/tools.sh,target=/gfxforge/scripts/tools.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/tools.sh

# Fetch librocblas4 and cut it down to gfx803
FROM core AS repack-librocblas4
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocblas4.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-sid-repack-librocblas4,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocblas4=6.4.4 '' '' --arch gfx803

# Install what all targets share
FROM core AS runtime
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      --empty librocblas4=6.4.4 ''
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/configure-clang.sh,target=/gfxforge/scripts/configure-clang.sh \
    sh /gfxforge/scripts/configure-clang.sh 21 'gfx1100 gfx1101 gfx1102 gfx1103' -real-true16 -disable-adv-copy-opt

# Install the gfx803 libraries
FROM runtime AS assembled
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-librocblas4,source=/out,target=/gfxforge/debs/repack-librocblas4 \
    sh /gfxforge/scripts/assemble.sh
# AMD_COMGR_CACHE: this comgr's cache answers for each compressed bundle with the first one's code, so hipBLASLt finds no kernel.
ENV AMD_COMGR_CACHE="0"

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
    --mount=from=repack-librocblas4,source=/out,target=/gfxforge/debs/repack-librocblas4 \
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
    org.opencontainers.image.title="ROCm 6.4 (Debian sid) for gfx803" \
    org.opencontainers.image.description="HIP runtime, rocBLAS" \
    org.opencontainers.image.version="gfx803-rocm6.4-debian-repaired_only-rocblas" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx803-rocm6.4-debian-repaired_only-rocblas" \
    io.gfxforge.arch="gfx803" \
    io.gfxforge.rocm="6.4" \
    io.gfxforge.tensile="repaired" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.version="6.4.3" \
    io.gfxforge.component.hip.origin="Debian sid: libamdhip64-6, libhsa-runtime64-1" \
    io.gfxforge.component.rocblas.version="6.4.4" \
    io.gfxforge.component.rocblas.origin="Debian sid: librocblas4"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

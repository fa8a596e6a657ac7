# gfx803-rocm6.4-debian-off_only-rocblas: ROCm 6.4 (Debian sid) for gfx803.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx803-rocm6.4-debian-off_only-rocblas .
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

# Install the tools that fetch sources
FROM system AS fetcher
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      ca-certificates \
      git \
      patch \
      xz-utils

# Install the compiler
FROM core AS compiler
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      hipcc=7.0.2 \
      g++ \
      cmake \
      ninja-build \
      make \
      ccache \
      rocm-cmake \
      git \
      libamdhip64-dev \
      patch \
      python3 \
      time

# Install the packages that rocBLAS is built with
FROM compiler AS packages-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      gfortran \
      git \
      libroctx-dev

# Fetch rocBLAS
FROM fetcher AS source-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/fetch.sh,target=/gfxforge/scripts/fetch.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/fetch.sh rocblas archive pool/main/r/rocblas/rocblas_6.4.4.orig.tar.gz bc374b57579fa8458132f73d9a152517af63b9f411a2176b72829f4a1d6021c1

# Patch rocBLAS
FROM packages-rocblas AS patched-rocblas
COPY --from=source-rocblas /gfxforge/source /gfxforge/source
COPY --from=source-rocblas /gfxforge/facts/sources /gfxforge/sources
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/patch.sh,target=/gfxforge/scripts/patch.sh \
    --mount=source=patches/rocblas,target=/gfxforge/patches \
    sh /gfxforge/scripts/patch.sh /gfxforge/source/rocblas /gfxforge/source/rocblas --patch 001-rocblas-6.4-without-tensile.patch ''

# Prepare to compile rocBLAS
FROM patched-rocblas AS ready-rocblas
ENV CXX="hipcc"
COPY scripts/common.sh scripts/offline.py scripts/compile.sh scripts/build-tree.sh scripts/launch.sh scripts/collect.sh scripts/pack-part.sh /gfxforge/compile/
RUN chmod a+x /gfxforge/compile/launch.sh

# Compile rocBLAS for gfx803
FROM ready-rocblas AS compile-rocblas
ARG MOST_JOBS
RUN --mount=type=cache,id=gfxforge-ccache,target=/gfxforge/ccache \
    --mount=type=cache,id=gfxforge-tree-rocblas-gfx803-ac0f534c5ab1,target=/gfxforge/work \
    --mount=type=cache,id=gfxforge-turn-sid-gfx803,target=/gfxforge/turn,sharing=locked \
    python3 /gfxforge/compile/offline.py sh /gfxforge/compile/compile.sh /gfxforge/source/rocblas '' gfx803 2000 '' \
      -DCMAKE_INSTALL_PREFIX=/usr \
      -DCMAKE_INSTALL_LIBDIR=lib/x86_64-linux-gnu \
      -DROCM_PATH=/usr \
      -DRUN_HEADER_TESTING=OFF \
      -DBUILD_WITH_HIPBLASLT=OFF \
      -DGPU_TARGETS=gfx803 \
      -DBUILD_WITH_TENSILE=OFF \
      -DROCM_SYMLINK_LIBS=OFF \
      -DBUILD_FILE_REORG_BACKWARD_COMPATIBILITY=OFF \
      -DBUILD_OFFLOAD_COMPRESS=OFF && \
    sh /gfxforge/compile/collect.sh rocblas python3 /opt/gfxforge/python '' 6.4.4 && \
    sh /gfxforge/compile/pack-part.sh rocblas 9997ea6bcdeac0a8c86a948beae5910a445cda5dd4dcd44875e5df7dd89e7667

# Unpack rocBLAS
FROM system AS made-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/unpack-part.sh,target=/gfxforge/scripts/unpack-part.sh \
    --mount=from=compile-rocblas,source=/out/part.deb,target=/gfxforge/part.deb \
    sh /gfxforge/scripts/unpack-part.sh

# Check and pack rocBLAS
FROM core AS built-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/package.sh,target=/gfxforge/scripts/package.sh \
    --mount=source=scripts/output.py,target=/gfxforge/scripts/output.py \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/rocblas.json,target=/gfxforge/mends.json \
    --mount=from=made-rocblas,source=/gfxforge/facts/sources,target=/gfxforge/sources \
    --mount=from=made-rocblas,source=/gfxforge/facts/depends,target=/gfxforge/depends \
    --mount=from=made-rocblas,source=/gfxforge/tree,target=/gfxforge/tree \
    sh /gfxforge/scripts/package.sh rocblas librocblas4=6.4.4 '' librocblas-dev '' \
      --arch=gfx803 \
      '--device-code=**/librocblas.so*'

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
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=source=scripts/install-built.sh,target=/gfxforge/scripts/install-built.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=built-rocblas,source=/out,target=/gfxforge/debs/built-rocblas \
    sh /gfxforge/scripts/install-built.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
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
    org.opencontainers.image.version="gfx803-rocm6.4-debian-off_only-rocblas" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx803-rocm6.4-debian-off_only-rocblas" \
    io.gfxforge.arch="gfx803" \
    io.gfxforge.rocm="6.4" \
    io.gfxforge.tensile="off" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.version="6.4.3" \
    io.gfxforge.component.hip.origin="Debian sid: libamdhip64-6, libhsa-runtime64-1" \
    io.gfxforge.component.rocblas.version="6.4.4" \
    io.gfxforge.component.rocblas.origin="from rocblas_6.4.4.orig.tar.gz with rocblas-6.4-without-tensile.patch, Tensile off; no package is built with --tensile off"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

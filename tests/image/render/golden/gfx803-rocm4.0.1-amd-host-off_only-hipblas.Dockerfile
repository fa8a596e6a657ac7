# gfx803-rocm4.0.1-amd-host-off_only-hipblas: ROCm 4.0.1 (AMD) for gfx803.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx803-rocm4.0.1-amd-host-off_only-hipblas .
ARG BASE_IMAGE=ubuntu:20.04
ARG TOOLS_IMAGE=debian:trixie-slim

# Add AMD's repositories
FROM ${BASE_IMAGE} AS index
ARG INDEX_EPOCH
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/repositories.sh,target=/gfxforge/scripts/repositories.sh \
    sh /gfxforge/scripts/repositories.sh /opt/rocm-4.0.1 \
      https://repo.radeon.com/rocm/apt/4.0.1 xenial https://repo.radeon.com/rocm/rocm.gpg.key CA8BB4727A47B4D09B4EE8969386B48A1A693C5C

FROM index AS system
ENV ROCM_PATH=/opt/rocm-4.0.1 PATH=/opt/rocm-4.0.1/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# Install the HIP runtime
FROM system AS core
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      rocm-dev \
      g++ \
      libnuma1 \
      libelf1 \
      libtinfo5 \
      kmod \
      file \
      perl

# Unpack the build tools
FROM ${TOOLS_IMAGE} AS tools
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/portable-tools.sh,target=/gfxforge/scripts/portable-tools.sh \
    sh /gfxforge/scripts/portable-tools.sh

# Fetch rocsolver and cut it down to gfx803
FROM system AS repack-rocsolver
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=type=cache,id=gfxforge-amd-4.0.1-repack-rocsolver,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh rocsolver '' '' --arch gfx803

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
      rocm-cmake \
      cmake \
      ninja-build \
      make \
      ccache \
      git \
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
      python3-yaml \
      python3-msgpack \
      libmsgpack-dev \
      python3-pip \
      python3-setuptools \
      python3-venv \
      python3-wheel

# Fetch rocBLAS
FROM fetcher AS source-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/fetch.sh,target=/gfxforge/scripts/fetch.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/fetch.sh rocblas git https://github.com/ROCm/rocBLAS rocm-4.0.0 '' ''
# hadolint ignore=DL3059
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/fetch.sh,target=/gfxforge/scripts/fetch.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/fetch.sh tensile git https://github.com/ROCm/Tensile @rocblas/tensile_tag.txt '' ''

# Patch rocBLAS
FROM packages-rocblas AS patched-rocblas
COPY --from=tools /gfxforge/tools /gfxforge/tools
COPY --from=source-rocblas /gfxforge/source /gfxforge/source
COPY --from=source-rocblas /gfxforge/facts/sources /gfxforge/sources
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/patch.sh,target=/gfxforge/scripts/patch.sh \
    --mount=source=patches/rocblas,target=/gfxforge/patches \
    sh /gfxforge/scripts/patch.sh /gfxforge/source/rocblas /gfxforge/source/rocblas --patch 001-rocblas-4.0-old-client.patch ''

# Prepare to compile rocBLAS
FROM patched-rocblas AS ready-rocblas
ENV CXX="hipcc"
ENV CMAKE_PREFIX_PATH="/opt/rocm-4.0.1"
ENV PIP_NO_INDEX="1"
ENV PIP_NO_DEPS="1"
ENV PIP_NO_BUILD_ISOLATION="false"
COPY scripts/common.sh scripts/offline.py scripts/compile.sh scripts/build-tree.sh scripts/launch.sh scripts/collect.sh scripts/pack-part.sh /gfxforge/compile/
RUN chmod a+x /gfxforge/compile/launch.sh

# Compile rocBLAS for gfx803
FROM ready-rocblas AS compile-rocblas
ARG MOST_JOBS
RUN --mount=type=cache,id=gfxforge-ccache,target=/gfxforge/ccache \
    --mount=type=cache,id=gfxforge-tree-rocblas-gfx803-967e427245e5,target=/gfxforge/work \
    --mount=type=cache,id=gfxforge-turn-amd-4.0.1-gfx803,target=/gfxforge/turn,sharing=locked \
    python3 /gfxforge/compile/offline.py sh /gfxforge/compile/compile.sh /gfxforge/source/rocblas /gfxforge/source/tensile gfx803 2000 '' \
      -DCMAKE_INSTALL_PREFIX=/opt/rocm-4.0.1 \
      -DCMAKE_INSTALL_LIBDIR=lib \
      -DROCM_PATH=/opt/rocm-4.0.1 \
      -DRUN_HEADER_TESTING=OFF \
      -DTensile_ARCHITECTURE=gfx803 \
      -DAMDGPU_TARGETS=gfx803 \
      -DBUILD_WITH_TENSILE=ON \
      -DTensile_LOGIC=asm_full \
      -DTensile_COMPILER=hipcc \
      -DTensile_CODE_OBJECT_VERSION=V3 \
      -DBUILD_WITH_TENSILE_HOST=OFF \
      -DTensile_TEST_LOCAL_PATH=/gfxforge/source/tensile && \
    sh /gfxforge/compile/collect.sh rocblas python3 /opt/gfxforge/python '' 4.0.1 && \
    sh /gfxforge/compile/pack-part.sh rocblas d38eb68cd885a9b43416b2665f5a6608bbbd612d7dcffdc59f0fdde80b18f0ec

# Unpack rocBLAS
FROM system AS made-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/unpack-part.sh,target=/gfxforge/scripts/unpack-part.sh \
    --mount=from=compile-rocblas,source=/out/part.deb,target=/gfxforge/part.deb \
    sh /gfxforge/scripts/unpack-part.sh

# Check and pack rocBLAS
FROM system AS built-rocblas
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/package.sh,target=/gfxforge/scripts/package.sh \
    --mount=source=scripts/output.py,target=/gfxforge/scripts/output.py \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=from=made-rocblas,source=/gfxforge/facts/sources,target=/gfxforge/sources \
    --mount=from=made-rocblas,source=/gfxforge/facts/depends,target=/gfxforge/depends \
    --mount=from=made-rocblas,source=/gfxforge/tree,target=/gfxforge/tree \
    sh /gfxforge/scripts/package.sh rocblas rocblas '' '' '' \
      --arch=gfx803 \
      --cut \
      '--device-code=**/librocblas.so*'

# Install what all targets share
FROM core AS runtime
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      --empty rocblas '' \
      --empty rocsolver '' \
      hipblas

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
    --mount=from=repack-rocsolver,source=/out,target=/gfxforge/debs/repack-rocsolver \
    sh /gfxforge/scripts/assemble.sh && ldconfig && rm /var/cache/ldconfig/aux-cache

FROM assembled AS complete
# Docker 20.10 leaves the steps' mount points behind, which would change the content ID.
RUN rm -rf /gfxforge

# Load every library and confirm its device code
FROM complete AS verified
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/verify-vendor.sh,target=/gfxforge/scripts/verify-vendor.sh \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    sh /gfxforge/scripts/verify-vendor.sh /opt/rocm-4.0.1 gfx803 audit rocsolver
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/verify.sh,target=/gfxforge/scripts/verify.sh \
    --mount=source=scripts/manifest.py,target=/gfxforge/scripts/manifest.py \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=cell.json,target=/gfxforge/cell.json \
    --mount=from=repack-rocsolver,source=/out,target=/gfxforge/debs/repack-rocsolver \
    sh /gfxforge/scripts/verify.sh

# Add the manifest
FROM complete AS image
COPY --from=verified /out/manifest.json /usr/share/gfxforge/manifest.json
CMD ["bash"]
# The commit that built the image. These are no inputs, so a new commit alone rebuilds nothing.
ARG SOURCE
ARG REVISION
LABEL org.opencontainers.image.source="${SOURCE}" org.opencontainers.image.revision="${REVISION}"
LABEL \
    org.opencontainers.image.title="ROCm 4.0.1 (AMD) for gfx803" \
    org.opencontainers.image.description="HIP runtime, rocBLAS, rocSOLVER, hipBLAS" \
    org.opencontainers.image.version="gfx803-rocm4.0.1-amd-host-off_only-hipblas" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND BSD-2-Clause AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx803-rocm4.0.1-amd-host-off_only-hipblas" \
    io.gfxforge.arch="gfx803" \
    io.gfxforge.rocm="4.0.1" \
    io.gfxforge.tensile="host-off" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.origin="AMD: rocm-dev" \
    io.gfxforge.component.rocblas.version="4.0.1" \
    io.gfxforge.component.rocblas.origin="from https://github.com/ROCm/rocBLAS at rocm-4.0.0 with rocblas-4.0-old-client.patch, Tensile host-off; no package is built with --tensile host-off" \
    io.gfxforge.component.rocsolver.version="4.0.1" \
    io.gfxforge.component.rocsolver.origin="AMD: rocsolver" \
    io.gfxforge.component.hipblas.version="4.0.1" \
    io.gfxforge.component.hipblas.origin="AMD: hipblas"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

# gfx90a-rocm6.4-debian-full_with-toolchain: ROCm 6.4 (Debian sid) for gfx90a.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx90a-rocm6.4-debian-full_with-toolchain .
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

# Fetch librocblas4 and cut it down to gfx90a
FROM core AS repack-librocblas4
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocblas4.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-sid-repack-librocblas4,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocblas4=6.4.4 '' '' --arch gfx90a

# Fetch libmiopen1 and mend it
FROM system AS repack-libmiopen1
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/libmiopen1.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-sid-repack-libmiopen1,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh libmiopen1=6.4.3 '' ''

# Fetch libhipblaslt1 and cut it down to gfx90a
FROM core AS repack-libhipblaslt1
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/libhipblaslt1.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-sid-repack-libhipblaslt1,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh libhipblaslt1=7.1.1 '' '' --arch gfx90a

# Fetch libggml0-backend-hip and cut it down to gfx90a
FROM system AS repack-libggml0-backend-hip
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=type=cache,id=gfxforge-sid-repack-libggml0-backend-hip,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh libggml0-backend-hip=0.27.0 '' '' --arch gfx90a

# Install what all targets share
FROM core AS runtime
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      --empty librocblas4=6.4.4 '' \
      --empty libmiopen1=6.4.3 '' \
      --empty libhipblaslt1=7.1.1 '' \
      --empty libggml0-backend-hip=0.27.0 '' \
      rocminfo=7.2.4 \
      hipcc=7.0.2 \
      g++ \
      cmake \
      ninja-build \
      make \
      ccache \
      rocm-cmake \
      git \
      libclang-cpp21 \
      lld-21 \
      rocm-device-libs-21 \
      libhipblas2=6.4.4 \
      llama.cpp-tools=0.7.0 \
      libamdhip64-dev \
      librocblas-dev \
      libmiopen-dev \
      libhipblas-dev \
      libhipblaslt-dev \
      libhipblas-common-dev \
      libllama-dev \
      libggml-dev
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/setup.sh,target=/gfxforge/scripts/setup.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=source=components/toolchain,target=/gfxforge/components/toolchain \
    sh /gfxforge/scripts/setup.sh /gfxforge/components/toolchain/setup.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/setup.sh,target=/gfxforge/scripts/setup.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=source=components/llama-cpp,target=/gfxforge/components/llama-cpp \
    sh /gfxforge/scripts/setup.sh /gfxforge/components/llama-cpp/setup.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/configure-clang.sh,target=/gfxforge/scripts/configure-clang.sh \
    sh /gfxforge/scripts/configure-clang.sh 21 'gfx1100 gfx1101 gfx1102 gfx1103' -real-true16 -disable-adv-copy-opt

# Install the gfx90a libraries
FROM runtime AS assembled
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-libmiopen1,source=/out,target=/gfxforge/debs/repack-libmiopen1 \
    sh /gfxforge/scripts/assemble.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/setup.sh,target=/gfxforge/scripts/setup.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=source=components/miopen,target=/gfxforge/components/miopen \
    sh /gfxforge/scripts/setup.sh /gfxforge/components/miopen/setup.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-librocblas4,source=/out,target=/gfxforge/debs/repack-librocblas4 \
    --mount=from=repack-libhipblaslt1,source=/out,target=/gfxforge/debs/repack-libhipblaslt1 \
    --mount=from=repack-libggml0-backend-hip,source=/out,target=/gfxforge/debs/repack-libggml0-backend-hip \
    sh /gfxforge/scripts/assemble.sh
# AMD_COMGR_CACHE: this comgr's cache answers for each compressed bundle with the first one's code, so hipBLASLt finds no kernel.
ENV AMD_COMGR_CACHE="0"
# MIOPEN_DEBUG_GCN_ASM_KERNELS: Debian removes the sources of MIOpen's assembly kernels, and a solver that asks for one fails the whole search.
ENV MIOPEN_DEBUG_GCN_ASM_KERNELS="0"
# MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1: the fused form of this assembly solver ignores the setting above, and fails the whole fusion plan.
ENV MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1="0"
# MIOPEN_USER_DB_PATH: MIOpen stops where it cannot write under HOME.
ENV MIOPEN_USER_DB_PATH="/tmp/miopen"
# MIOPEN_CUSTOM_CACHE_DIR: MIOpen stops where it cannot write under HOME.
ENV MIOPEN_CUSTOM_CACHE_DIR="/tmp/miopen"
# MIOPEN_DEBUG_CONV_IMPLICIT_GEMM: these solvers call llvm.amdgcn.buffer.load, which LLVM has dropped, so they fail to link and stop the search.
ENV MIOPEN_DEBUG_CONV_IMPLICIT_GEMM="0"
# MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD: ConvOclDirectFwd and its fused form read past the weights of grouped convolutions, and fault the GPU.
ENV MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD="0"
# MIOPEN_RNNFWD_EXP: an LSTM that is spread over several streams may use a layer's bias before it is added.
ENV MIOPEN_RNNFWD_EXP="0"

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
    --mount=from=repack-libhipblaslt1,source=/out,target=/gfxforge/debs/repack-libhipblaslt1 \
    --mount=from=repack-libggml0-backend-hip,source=/out,target=/gfxforge/debs/repack-libggml0-backend-hip \
    sh /gfxforge/scripts/verify.sh gfx90a

# Add the manifest
FROM complete AS image
COPY --from=verified /out/manifest.json /usr/share/gfxforge/manifest.json
CMD ["bash"]
# The commit that built the image. These are no inputs, so a new commit alone rebuilds nothing.
ARG SOURCE
ARG REVISION
LABEL org.opencontainers.image.source="${SOURCE}" org.opencontainers.image.revision="${REVISION}"
LABEL \
    org.opencontainers.image.title="ROCm 6.4 (Debian sid) for gfx90a" \
    org.opencontainers.image.description="HIP runtime, rocBLAS, rocminfo, hipcc, CMake and headers, MIOpen, hipBLAS, hipBLASLt, llama.cpp" \
    org.opencontainers.image.version="gfx90a-rocm6.4-debian-full_with-toolchain" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx90a-rocm6.4-debian-full_with-toolchain" \
    io.gfxforge.arch="gfx90a" \
    io.gfxforge.rocm="6.4" \
    io.gfxforge.tensile="full" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.version="6.4.3" \
    io.gfxforge.component.hip.origin="Debian sid: libamdhip64-6, libhsa-runtime64-1" \
    io.gfxforge.component.rocblas.version="6.4.4" \
    io.gfxforge.component.rocblas.origin="Debian sid: librocblas4" \
    io.gfxforge.component.rocminfo.version="7.2.4" \
    io.gfxforge.component.rocminfo.origin="Debian sid: rocminfo" \
    io.gfxforge.component.toolchain.version="7.0.2" \
    io.gfxforge.component.toolchain.origin="Debian sid: hipcc" \
    io.gfxforge.component.miopen.version="6.4.3" \
    io.gfxforge.component.miopen.origin="Debian sid: libmiopen1" \
    io.gfxforge.component.hipblas.version="6.4.4" \
    io.gfxforge.component.hipblas.origin="Debian sid: libhipblas2" \
    io.gfxforge.component.hipblaslt.version="7.1.1" \
    io.gfxforge.component.hipblaslt.origin="Debian sid: libhipblaslt1" \
    io.gfxforge.component.llama-cpp.version="0.7.0" \
    io.gfxforge.component.llama-cpp.origin="Debian sid: llama.cpp-tools, libggml0-backend-hip"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

# gfx1100-rocm7.2-debian-full: ROCm 7.2 (Debian experimental) for gfx1100.
# Rendered by gfxforge. It needs BuildKit: docker build --tag gfxforge:gfx1100-rocm7.2-debian-full .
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
    sh /gfxforge/scripts/archive.sh sid http://snapshot.debian.org/archive/debian/20261030T120000Z experimental

# Read the package index
FROM ${BASE_IMAGE} AS index
COPY --from=archive /out/debian.sources /etc/apt/sources.list.d/
COPY --from=archive /out/authorities.pem /var/lib/apt/lists/gfxforge/
ARG INDEX_EPOCH
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/index.sh,target=/gfxforge/scripts/index.sh \
    sh /gfxforge/scripts/index.sh sid experimental \
      aqlprofile composable-kernel hipblas hipblas-common hipblaslt hipcub hipfft hipify \
      hiprand hipsolver hipsparse hipsparselt miopen rccl rocalution rocblas \
      rocdbgapi rocfft rocm-core rocm-hipamd rocm-llvm rocm-smi-lib rocprim rocprofiler-register \
      rocr-runtime rocrand rocsolver rocsparse rocthrust roctracer rocwmma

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
      libamdhip64-7=7.2.4 \
      libhsa-runtime64-1=7.2.4 \
      ca-certificates
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/pin.sh,target=/gfxforge/scripts/pin.sh \
    sh /gfxforge/scripts/pin.sh libamdhip64-7=7.2.4 libhsa-runtime64-1=7.2.4

# Unpack the build tools
FROM system AS tools
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/tools.sh,target=/gfxforge/scripts/tools.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/tools.sh

# Fetch librocblas5 and cut it down to gfx1100
FROM core AS repack-librocblas5
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocblas5.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-experimental-repack-librocblas5,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocblas5=7.2.4 '' '' --arch gfx1100

# Fetch librocsolver0 and cut it down to gfx1100
FROM core AS repack-librocsolver0
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/librocsolver0.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-experimental-repack-librocsolver0,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh librocsolver0=7.2.4 '' '' --arch gfx1100

# Fetch libmiopen1 and mend it
FROM system AS repack-libmiopen1
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/libmiopen1.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-experimental-repack-libmiopen1,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh libmiopen1=7.2.4 libmiopen-tests-data ''

# Fetch libhipblaslt1 and cut it down to gfx1100
FROM core AS repack-libhipblaslt1
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/repack.sh,target=/gfxforge/scripts/repack.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=source=mends/libhipblaslt1.json,target=/gfxforge/mends.json \
    --mount=type=cache,id=gfxforge-experimental-repack-libhipblaslt1,target=/gfxforge/cache,sharing=locked \
    sh /gfxforge/scripts/repack.sh libhipblaslt1=7.2.4 '' '' --arch gfx1100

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
      hipcc=7.2.4 \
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

# Install the packages that llama.cpp is built with
FROM compiler AS packages-llama-cpp
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=repack-librocblas5,source=/out,target=/gfxforge/debs/repack-librocblas5 \
    --mount=from=repack-librocsolver0,source=/out,target=/gfxforge/debs/repack-librocsolver0 \
    sh /gfxforge/scripts/install.sh \
      git \
      librocblas-dev \
      librocsolver-dev \
      libhipblas3=7.2.4 \
      libhipblas-dev

# Fetch llama.cpp
FROM fetcher AS source-llama-cpp
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/fetch.sh,target=/gfxforge/scripts/fetch.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/fetch.sh llama-cpp archive pool/main/g/ggml/ggml_0.27.0.orig.tar.gz 8721e92b96ac5c9526eb928d7e503cadc343ecd020d92146052026a4c49d2a6a

# Patch llama.cpp
FROM packages-llama-cpp AS patched-llama-cpp
COPY --from=source-llama-cpp /gfxforge/source /gfxforge/source
COPY --from=source-llama-cpp /gfxforge/facts/sources /gfxforge/sources
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/patch.sh,target=/gfxforge/scripts/patch.sh \
    sh /gfxforge/scripts/patch.sh /gfxforge/source/llama-cpp /gfxforge/source/llama-cpp

# Prepare to compile llama.cpp
FROM patched-llama-cpp AS ready-llama-cpp
ENV CXX="hipcc"
COPY scripts/common.sh scripts/offline.py scripts/compile.sh scripts/build-tree.sh scripts/launch.sh scripts/collect.sh scripts/pack-part.sh /gfxforge/compile/
RUN chmod a+x /gfxforge/compile/launch.sh

# Compile llama.cpp for gfx1100
FROM ready-llama-cpp AS compile-llama-cpp
ARG MOST_JOBS
RUN --mount=type=cache,id=gfxforge-ccache,target=/gfxforge/ccache \
    --mount=type=cache,id=gfxforge-tree-llama-cpp-gfx1100-198888a46cea,target=/gfxforge/work \
    --mount=type=cache,id=gfxforge-turn-experimental-gfx1100,target=/gfxforge/turn,sharing=locked \
    python3 /gfxforge/compile/offline.py sh /gfxforge/compile/compile.sh /gfxforge/source/llama-cpp '' gfx1100 2000 '' \
      -DCMAKE_INSTALL_PREFIX=/usr \
      -DCMAKE_INSTALL_LIBDIR=lib/x86_64-linux-gnu \
      -DGGML_HIP=ON \
      -DGPU_TARGETS=gfx1100 \
      -DGGML_NATIVE=OFF \
      -DGGML_BACKEND_DL=ON \
      -DGGML_CPU=OFF \
      -DGGML_ALL_WARNINGS=OFF \
      -DGGML_BACKEND_DIR=/usr/lib/x86_64-linux-gnu/ggml/backends0 \
      -DGGML_BUILD_TESTS=OFF \
      -DGGML_BUILD_EXAMPLES=OFF && \
    sh /gfxforge/compile/collect.sh llama-cpp python3 /opt/gfxforge/python '' 0.27.0 && \
    sh /gfxforge/compile/pack-part.sh llama-cpp f019a22da504ac16b5d43918247f5a52f79c4e7512ab7bb80beda6534b34ccaf

# Unpack llama.cpp
FROM system AS made-llama-cpp
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/unpack-part.sh,target=/gfxforge/scripts/unpack-part.sh \
    --mount=from=compile-llama-cpp,source=/out/part.deb,target=/gfxforge/part.deb \
    sh /gfxforge/scripts/unpack-part.sh

# Check and pack llama.cpp
FROM system AS built-llama-cpp
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/package.sh,target=/gfxforge/scripts/package.sh \
    --mount=source=scripts/output.py,target=/gfxforge/scripts/output.py \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=tools,source=/gfxforge/tools,target=/gfxforge/tools \
    --mount=source=binaries,target=/gfxforge/binaries \
    --mount=from=made-llama-cpp,source=/gfxforge/facts/sources,target=/gfxforge/sources \
    --mount=from=made-llama-cpp,source=/gfxforge/facts/depends,target=/gfxforge/depends \
    --mount=from=made-llama-cpp,source=/gfxforge/tree,target=/gfxforge/tree \
    sh /gfxforge/scripts/package.sh llama-cpp '' '' 'libllama-dev, libggml-dev' '' \
      --arch=gfx1100 \
      '--keep=**/libggml-hip.so*' \
      '--device-code=**/libggml-hip.so*'

# Install what all targets share
FROM core AS runtime
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    sh /gfxforge/scripts/install.sh \
      --empty librocblas5=7.2.4 '' \
      --empty librocsolver0=7.2.4 '' \
      --empty libmiopen1=7.2.4 libmiopen-tests-data \
      --empty libhipblaslt1=7.2.4 '' \
      rocminfo=7.2.4 \
      libhipblas3=7.2.4 \
      llama.cpp-tools=0.7.0

# Install the gfx1100 libraries
FROM runtime AS assembled
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-libmiopen1,source=/out,target=/gfxforge/debs/repack-libmiopen1 \
    sh /gfxforge/scripts/assemble.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/records.sh,target=/gfxforge/scripts/records.sh \
    --mount=source=scripts/install.sh,target=/gfxforge/scripts/install.sh \
    --mount=source=scripts/install-built.sh,target=/gfxforge/scripts/install-built.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=from=built-llama-cpp,source=/out,target=/gfxforge/debs/built-llama-cpp \
    sh /gfxforge/scripts/install-built.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/setup.sh,target=/gfxforge/scripts/setup.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=source=components/miopen,target=/gfxforge/components/miopen \
    sh /gfxforge/scripts/setup.sh /gfxforge/components/miopen/setup.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/setup.sh,target=/gfxforge/scripts/setup.sh \
    --mount=from=index,source=/var/lib/apt/lists,target=/var/lib/apt/lists \
    --mount=source=components/llama-cpp,target=/gfxforge/components/llama-cpp \
    sh /gfxforge/scripts/setup.sh /gfxforge/components/llama-cpp/setup.sh
RUN --mount=source=scripts/common.sh,target=/gfxforge/scripts/common.sh \
    --mount=source=scripts/assemble.sh,target=/gfxforge/scripts/assemble.sh \
    --mount=from=repack-librocblas5,source=/out,target=/gfxforge/debs/repack-librocblas5 \
    --mount=from=repack-librocsolver0,source=/out,target=/gfxforge/debs/repack-librocsolver0 \
    --mount=from=repack-libhipblaslt1,source=/out,target=/gfxforge/debs/repack-libhipblaslt1 \
    sh /gfxforge/scripts/assemble.sh
# MIOPEN_DEBUG_GCN_ASM_KERNELS: Debian removes the sources of MIOpen's assembly kernels, and a solver that asks for one fails the whole search.
ENV MIOPEN_DEBUG_GCN_ASM_KERNELS="0"
# MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1: the fused form of this assembly solver ignores the setting above, and fails the whole fusion plan.
ENV MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1="0"
# MIOPEN_USER_DB_PATH: MIOpen stops where it cannot write under HOME.
ENV MIOPEN_USER_DB_PATH="/tmp/miopen"
# MIOPEN_CUSTOM_CACHE_DIR: MIOpen stops where it cannot write under HOME.
ENV MIOPEN_CUSTOM_CACHE_DIR="/tmp/miopen"
# HIPRTC_COMPILE_OPTIONS_APPEND: MIOpen's kernels include standard and rocRAND headers, and these copies serve when no -dev package does.
ENV HIPRTC_COMPILE_OPTIONS_APPEND="-idirafter/usr/lib/gfxforge/miopen/c++ -idirafter/usr/lib/gfxforge/miopen/c++-machine -idirafter/usr/lib/gfxforge/miopen/usr/include/x86_64-linux-gnu -idirafter/usr/lib/gfxforge/miopen/usr/include"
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
    --mount=from=repack-librocblas5,source=/out,target=/gfxforge/debs/repack-librocblas5 \
    --mount=from=repack-librocsolver0,source=/out,target=/gfxforge/debs/repack-librocsolver0 \
    --mount=from=repack-libhipblaslt1,source=/out,target=/gfxforge/debs/repack-libhipblaslt1 \
    sh /gfxforge/scripts/verify.sh gfx1100

# Add the manifest
FROM complete AS image
COPY --from=verified /out/manifest.json /usr/share/gfxforge/manifest.json
CMD ["bash"]
# The commit that built the image. These are no inputs, so a new commit alone rebuilds nothing.
ARG SOURCE
ARG REVISION
LABEL org.opencontainers.image.source="${SOURCE}" org.opencontainers.image.revision="${REVISION}"
LABEL \
    org.opencontainers.image.title="ROCm 7.2 (Debian experimental) for gfx1100" \
    org.opencontainers.image.description="HIP runtime, rocBLAS, rocminfo, rocSOLVER, MIOpen, hipBLAS, hipBLASLt, llama.cpp" \
    org.opencontainers.image.version="gfx1100-rocm7.2-debian-full" \
    org.opencontainers.image.licenses="Apache-2.0 WITH LLVM-exception AND BSD-2-Clause AND MIT AND NCSA AND LicenseRef-see-usr-share-doc" \
    io.gfxforge.cell="gfx1100-rocm7.2-debian-full" \
    io.gfxforge.arch="gfx1100" \
    io.gfxforge.rocm="7.2" \
    io.gfxforge.tensile="full" \
    io.gfxforge.identity="files" \
    io.gfxforge.component.hip.version="7.2.4" \
    io.gfxforge.component.hip.origin="Debian experimental: libamdhip64-7, libhsa-runtime64-1" \
    io.gfxforge.component.rocblas.version="7.2.4" \
    io.gfxforge.component.rocblas.origin="Debian experimental: librocblas5" \
    io.gfxforge.component.rocminfo.version="7.2.4" \
    io.gfxforge.component.rocminfo.origin="Debian experimental: rocminfo" \
    io.gfxforge.component.rocsolver.version="7.2.4" \
    io.gfxforge.component.rocsolver.origin="Debian experimental: librocsolver0" \
    io.gfxforge.component.miopen.version="7.2.4" \
    io.gfxforge.component.miopen.origin="Debian experimental: libmiopen1" \
    io.gfxforge.component.hipblas.version="7.2.4" \
    io.gfxforge.component.hipblas.origin="Debian experimental: libhipblas3" \
    io.gfxforge.component.hipblaslt.version="7.2.4" \
    io.gfxforge.component.hipblaslt.origin="Debian experimental: libhipblaslt1" \
    io.gfxforge.component.llama-cpp.version="0.27.0" \
    io.gfxforge.component.llama-cpp.origin="from ggml_0.27.0.orig.tar.gz; the llama.cpp package of ROCm 7.2 (Debian experimental) has no gfx1100 code"
# Last, so that `clean` can tell this image from one that is built on it.
ARG INPUTS
LABEL io.gfxforge.inputs="${INPUTS}"

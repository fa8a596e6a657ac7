# The targets of a wheel are those of PyTorch's release scripts. The build fails if the wheel proves to lack one.
format: 1
component: pytorch
rules:
  - ready_made: true
    cmake: false
    python_module: torch
    build_packages: [python3-pip]
    run_packages: [python3, python3-numpy, python3-pip]
    own_rocm:
      directory: torch/lib
      brings: [rocblas, hipblas, hipblaslt, miopen, rocsolver, hipsolver, rocsparse, hipsparse, rocrand, hiprand, rocfft, hipfft]
    device_code: ["**/libtorch_hip.so"]
    estimate: {cpu_minutes: 5, disk_mb: 30000, basis: "a guess: a download of several GB, unpacked and cut down"}
    limits:
      - except_targets: [gfx900, gfx906, gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1102, gfx1103,
                         gfx1150, gfx1151, gfx1200, gfx1201]
        reason: no PyTorch wheel for these ROCm releases has {arch} code
      # The wheels copy rocBLAS's kernels from AMD's packages.
      - {rocm: ">=6.4", targets: [gfx900, gfx906], reason: "the rocBLAS in PyTorch's wheel for this release has no {arch} kernels"}
      - {rocm: ">=7", targets: [gfx1103], reason: "the rocBLAS in PyTorch's wheel for this release has no {arch} kernels"}
      - {vendor: debian, rocm: "<6.4", reason: no PyTorch wheel for this release follows Debian's Python}
      - {rocm: "<5.4", reason: no PyTorch wheel that this Python can install exists for this release}
      - {rocm: ">=7.14", reason: "PyTorch for this release is made of AMD's own wheels of all ROCm, not built on an installed one"}
      - {rocm: "<6.3", targets: [gfx1102, gfx1103], reason: "the PyTorch wheel for this release has no {arch} code"}
      - {rocm: "<6.2", targets: [gfx1101], reason: "the PyTorch wheel for this release has no {arch} code"}
      - {rocm: "<7", targets: [gfx1103, gfx1150, gfx1151], reason: "the PyTorch wheel for this release has no {arch} code"}
  - ready_made: true
    rocm: "==5.4.*"
    version: 2.0.1
    wheels:
      index: https://download.pytorch.org/whl/rocm5.4.2
      requirements: [torch==2.0.1, torchvision==0.15.2, torchaudio==2.0.2]
      # That index has no wheel of lit, and does not tell pip which of the others still suit Python 3.8.
      from_pypi: [cmake==3.25.0, filelock==3.16.1, jinja2==3.1.6, lit==18.1.8, markupsafe==2.1.5, mpmath==1.3.0,
                  networkx==3.1, numpy==1.24.4, pillow==10.4.0, requests==2.32.3, sympy==1.13.3, typing-extensions==4.13.2]
  - ready_made: true
    rocm: "==5.7.*"
    version: 2.2.2
    wheels: {index: https://download.pytorch.org/whl/rocm5.7, requirements: [torch==2.2.2, torchvision==0.17.2, torchaudio==2.2.2]}
  - ready_made: true
    rocm: "==6.2.*"
    version: 2.6.0
    wheels: {index: https://download.pytorch.org/whl/rocm6.2.4, requirements: [torch==2.6.0, torchvision==0.21.0, torchaudio==2.6.0]}
  - ready_made: true
    rocm: "==6.4.*"
    version: 2.9.1
    wheels: {index: https://download.pytorch.org/whl/rocm6.4, requirements: [torch==2.9.1, torchvision==0.24.1, torchaudio==2.9.1]}
  - ready_made: true
    rocm: "==7.2.*"
    version: 2.11.0
    wheels: {index: https://download.pytorch.org/whl/rocm7.2, requirements: [torch==2.11.0, torchvision==0.26.0, torchaudio==2.11.0]}

  # Only the HIP half is compiled. The rest is trixie's CPU build, so the source must be that very revision.
  - stacks: [sid]
    gives_way: true
    version: 2.6.0
    needs: [hipblas, miopen, hipsolver, hipsparse, hipfft]
    fetch:
      pytorch:
        archive: pool/main/p/pytorch/pytorch_2.6.0+dfsg.orig.tar.xz
        sha256: 099a9601bc40d67656e75735c44abedb0fbe92d08817852ab7472eebb7e6ddff
      pytorch/debian:
        archive: pool/main/p/pytorch/pytorch_2.6.0+dfsg-7.debian.tar.xz
        sha256: 3290d4e5168b6e44191882213f61ad41c134a912fe11a44364c2e74f81f68af0
      vision:
        archive: pool/main/p/pytorch-vision/pytorch-vision_0.21.0.orig.tar.gz
        sha256: 0a4a967bbb7f9810f792cd0289a07fb98c8fb5d1303fae8b63e3a6b05d720058
      debs/libtorch:
        archive: pool/main/p/pytorch/libtorch2.6_2.6.0+dfsg-7_amd64.deb
        sha256: bfecd8ad54e9876c86c7072dde8ab7b5f58df45c009ac8b8e719ef4e15a5e6e8
      debs/torch:
        archive: pool/main/p/pytorch/python3-torch_2.6.0+dfsg-7_amd64.deb
        sha256: 8f0e1272b923adcd0e98bbbc287e73b1826894ccebe52c5fb9f96cd94e89ff4a
      debs/torchvision:
        archive: pool/main/p/pytorch-vision/python3-torchvision_0.21.0-3_amd64.deb
        sha256: dc9f40f8d1f9b02908e9bd3e21e254f86b7e09003c2e011f18997b3e5152204b
      debs/torchaudio:
        archive: pool/main/p/pytorch-audio/python3-torchaudio_2.6.0-1_amd64.deb
        sha256: ed3017e2e3592c9f29650f10df05d9332a7adde7e4974e226f4a3628672148a8
      debs/libonnx:
        archive: pool/main/o/onnx/libonnx1t64_1.17.0-3+b1_amd64.deb
        sha256: 11c88c9928bdc7b12d6711facb00c1f6a6c4aa9a4b8f0c5d7d088abfe3b4dfa9
      debs/libgloo:
        archive: pool/main/g/gloo/libgloo0_0.0~git20231202.5354032-3+b2_amd64.deb
        sha256: 0c7da2bc5f59b3946ab4b969b3650a1917988fd2ce5fa31e1f35191e56eaf732
      debs/libtensorpipe:
        archive: pool/main/t/tensorpipe/libtensorpipe0_0.0~git20220513.bb1473a-5+b3_amd64.deb
        sha256: e132cebd229fc26983e6271c7eed285e1a5a4fb41a88dd03796dd08962bd247f
      # Headers alone.
      debs/libtorch-dev:
        archive: pool/main/p/pytorch/libtorch-dev_2.6.0+dfsg-7_amd64.deb
        sha256: d63886ac7482184e96d38cbbbb346430f1cc3a68b59319eb2ca1ababd501535b
      debs/libonnx-dev:
        archive: pool/main/o/onnx/libonnx-dev_1.17.0-3+b1_amd64.deb
        sha256: 6077a0f4083bcd179323540c0a7347d8e7f31a974378de44553a26e13c4d273e
      debs/libfmt-dev:
        archive: pool/main/f/fmtlib/libfmt-dev_10.1.1+ds1-4_amd64.deb
        sha256: c084df80e2842bc57157e8def529f4ca6bc8743d005550b56a5ef96c9bc92f0f
      debs/pybind11-dev:
        archive: pool/main/p/pybind11/pybind11-dev_2.13.6-2_all.deb
        sha256: 07cf715fa2d735b7ba6b7e5bb6f559c4230bbc26ae6b3b5b122bfe1ac26c8f88
      debs/libhipblaslt-dev:
        archive: pool/main/h/hipblaslt/libhipblaslt-dev_7.1.1+dfsg-4_amd64.deb
        sha256: 8b6be908ffaf14e5825b85a8ff6156bf85c75128c5992f52e542dea346904bb7
    debian_patches: true
    patches: [pytorch-2.6-hooks-order.patch, pytorch-2.6-without-hipblaslt.patch, pytorch-2.6-without-magma.patch,
              pytorch-2.6-gfx8.patch, pytorch-2.6-list-annotations.patch]
    project: pytorch
    python: python3.13
    python_module: torch
    wheels:
      from_pypi: [filelock==4.7.0, fsspec==2026.9.0, jinja2==3.1.6, markupsafe==3.0.4, mpmath==1.3.0, networkx==3.7,
                  numpy==2.2.4, pillow==13.1.0, pip==26.3.1, setuptools==84.2.1, sympy==1.13.1, typing-extensions==4.16.0]
    build_packages: [libcpuinfo-dev, libflatbuffers-dev, libhipblas-common-dev, libhipcub-dev, libhiprand-dev, libprotobuf-dev,
                     librocthrust-dev, libroctx-dev, lld-21, nlohmann-json3-dev, patchelf, python3-pip, python3-typing-extensions,
                     python3-yaml, python3.13-dev]
    run_packages: [python3.13, python3.13-venv, libhiprtc6, libroctx64-4, libcpp-httplib0.18, libcpuinfo0, libdnnl3.6, libfmt10,
                   libgomp1, libhiredis1.1.0, libibverbs1, libjpeg62-turbo, libopenblas0-openmp, libopenmpi40, libpng16-16t64,
                   libprotobuf32t64, libpthreadpool0, libsleef3, libuv1t64, libvulkan1, libwebp7, libxnnpack0.20241108, libz3-4]
    environment: {CXX: clang++-21, HIPCXX: clang++-21}
    options: {CMAKE_HIP_ARCHITECTURES: "{arch}", PYTHON_ROOT: "{python}"}
    device_code: ["**/libtorch_hip.so", "**/libtorchvision_hip.so"]
    job_mb: 2000
    estimate: {cpu_minutes: 45, disk_mb: 2000, basis: "as measured for gfx803"}
    lacks: ["fused attention, Triton for torch.compile, and a few more things that docs/pytorch.md lists"]
  - stacks: [sid]
    except_targets: [gfx803, gfx900, gfx902, gfx906, gfx908, gfx90a, gfx90c, gfx942, gfx950]
    gives_way: true
    patches: [pytorch-2.6-wave32.patch]
  - gives_way: true
    limits:
      - &only-on-sid
        vendor: debian
        rocm: "!=6.4.*"
        reason: it is compiled only on Debian's ROCm 6.4
        instead: Use --rocm 6.4 --stack debian.
      - {<<: *only-on-sid, vendor: amd, rocm: ">=0"}

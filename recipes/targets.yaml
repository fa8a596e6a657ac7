# GPU targets and their cards. compute_units is per device: an MI250 or MI250X shows as two.
# memory_mhz is the card's rated memory clock, for cards that miners sold on with a faster BIOS.
# default_tensile is for a compiled rocBLAS too; a relabelled one takes its giver's.
# After a change to a `machine` or a `generic`, run `python -m gfxforge.catalog.processor_table`.
format: 1
targets:
  - name: gfx803
    family: GCN3/4
    generation: gcn3
    machine: 0x2a
    amd_support: delisted at 4.0
    # Its tuned assembly kernels are reported to give wrong numbers.
    default_tensile: no-asm
    limits:
      - rocm: ">=7"
        reason: the ROCm 7 runtime fails at start-up on cards older than Vega, whatever the libraries hold
    cards:
      - {name: RX 460, compute_units: 14, memory_mhz: 1750}
      - {name: RX 470, compute_units: 32, memory_mhz: 1650}
      - {name: RX 480, compute_units: 36, memory_mhz: 2000}
      - {name: RX 560, compute_units: 16, memory_mhz: 1750}
      - {name: RX 570, compute_units: 32, memory_mhz: 1750}
      - {name: RX 580, compute_units: 36, memory_mhz: 2000}
      - {name: RX 590, compute_units: 36, memory_mhz: 2000}
      - {name: R9 Fury, compute_units: 56}
      - {name: R9 Fury X, compute_units: 64}
      - {name: R9 Nano, compute_units: 64}
      - {name: Instinct MI6, compute_units: 36}
      - {name: Instinct MI8, compute_units: 64}
  - name: gfx900
    family: GCN5
    generation: vega
    machine: 0x2c
    generic: gfx9-generic
    features: [xnack]
    amd_support: last in 4.5
    cards:
      - {name: RX Vega 56, compute_units: 56}
      - {name: RX Vega 64, compute_units: 64}
      - {name: Instinct MI25, compute_units: 64}
  - name: gfx902
    family: GCN5 APU
    generation: vega
    machine: 0x2d
    generic: gfx9-generic
    features: [xnack]
    amd_support: never
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Picasso, compute_units: 8}
      - {name: Vega 11, compute_units: 11}
  - name: gfx906
    family: GCN5.1
    generation: vega
    machine: 0x2f
    generic: gfx9-generic
    features: [sramecc, xnack]
    amd_support: maintenance from 5.7, deprecated in 6
    cards:
      - {name: Radeon VII, compute_units: 60}
      - {name: Radeon Pro VII, compute_units: 60}
      - {name: Instinct MI50, compute_units: 60}
      - {name: Instinct MI60, compute_units: 64}
  - name: gfx908
    family: CDNA
    generation: cdna1
    machine: 0x30
    features: [sramecc, xnack]
    amd_support: from 4.0
    cards:
      - {name: Instinct MI100, compute_units: 120}
  - name: gfx90a
    family: CDNA2
    generation: cdna2
    machine: 0x3f
    since: "4.3"
    features: [sramecc, xnack]
    amd_support: from 5.0
    cards:
      - {name: Instinct MI210, compute_units: 104}
      - {name: Instinct MI250, compute_units: 104}
      - {name: Instinct MI250X, compute_units: 110}
  - name: gfx90c
    family: GCN5 APU
    generation: vega
    machine: 0x32
    generic: gfx9-generic
    since: "4.3"
    features: [xnack]
    amd_support: never
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Renoir, compute_units: 8}
      - {name: Lucienne, compute_units: 8}
      - {name: Cezanne, compute_units: 8}
  - name: gfx942
    family: CDNA3
    generation: cdna3
    machine: 0x4c
    generic: gfx9-4-generic
    since: "6.0"
    features: [sramecc, xnack]
    amd_support: from 6.0
    cards:
      - {name: Instinct MI300A, compute_units: 228}
      - {name: Instinct MI300X, compute_units: 304}
      - {name: Instinct MI325X, compute_units: 304}
  - name: gfx950
    family: CDNA4
    generation: cdna4
    machine: 0x4f
    generic: gfx9-4-generic
    since: "7.0"
    lds_kib: 160
    features: [sramecc, xnack]
    amd_support: from 7.0
    # Debian packages nothing for it, and the mends do not cover AMD's later releases.
    default_stack: amd-7.2.4
    cards:
      - {name: Instinct MI350X, compute_units: 256}
      - {name: Instinct MI355X, compute_units: 256}
  - name: gfx1010
    family: RDNA
    generation: rdna1
    machine: 0x33
    generic: gfx10-1-generic
    since: "4.3"
    features: [xnack]
    amd_support: never
    cards:
      - {name: RX 5600 XT, compute_units: 36}
      - {name: RX 5700, compute_units: 36}
      - {name: RX 5700 XT, compute_units: 40}
  - name: gfx1011
    family: RDNA
    generation: rdna1
    machine: 0x34
    generic: gfx10-1-generic
    since: "4.3"
    features: [xnack]
    amd_support: never
    cards:
      - {name: Radeon Pro V520, compute_units: 36}
  - name: gfx1012
    family: RDNA
    generation: rdna1
    machine: 0x35
    generic: gfx10-1-generic
    since: "4.3"
    features: [xnack]
    amd_support: never
    cards:
      - {name: RX 5500, compute_units: 22}
      - {name: RX 5500 XT, compute_units: 22}
      - {name: Radeon Pro W5500, compute_units: 22}
  - name: gfx1013
    family: RDNA APU
    generation: rdna1
    machine: 0x42
    generic: gfx10-1-generic
    since: "4.5"
    features: [xnack]
    amd_support: never
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: BC-250, compute_units: 24}
  - name: gfx1030
    family: RDNA2
    generation: rdna2
    machine: 0x36
    generic: gfx10-3-generic
    since: "4.3"
    amd_support: from 5.0, PRO cards
    cards:
      - {name: RX 6800, compute_units: 60}
      - {name: RX 6800 XT, compute_units: 72}
      - {name: RX 6900 XT, compute_units: 80}
      - {name: RX 6950 XT, compute_units: 80}
      - {name: Radeon PRO W6800, compute_units: 60}
      - {name: Radeon PRO V620, compute_units: 72}
  - name: gfx1031
    family: RDNA2
    generation: rdna2
    machine: 0x37
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    cards:
      - {name: RX 6700, compute_units: 36}
      - {name: RX 6700 XT, compute_units: 40}
      - {name: RX 6750 XT, compute_units: 40}
      - {name: RX 6800M, compute_units: 40}
  - name: gfx1032
    family: RDNA2
    generation: rdna2
    machine: 0x38
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    cards:
      - {name: RX 6600, compute_units: 28}
      - {name: RX 6600 XT, compute_units: 32}
      - {name: RX 6650 XT, compute_units: 32}
      - {name: RX 6800S, compute_units: 32}
      - {name: Radeon PRO W6600, compute_units: 28}
  - name: gfx1033
    family: RDNA2 APU
    generation: rdna2
    machine: 0x39
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Van Gogh, compute_units: 8}
  - name: gfx1034
    family: RDNA2
    generation: rdna2
    machine: 0x3e
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    cards:
      - {name: RX 6500 XT, compute_units: 16}
  - name: gfx1035
    family: RDNA2 APU
    generation: rdna2
    machine: 0x3d
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    cards:
      - {name: Radeon 680M, compute_units: 12}
  - name: gfx1036
    family: RDNA2 APU
    generation: rdna2
    machine: 0x45
    generic: gfx10-3-generic
    since: "5.2"
    amd_support: never
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Raphael, compute_units: 2}
  - name: gfx1100
    family: RDNA3
    generation: rdna3
    machine: 0x41
    large_register_file: true
    generic: gfx11-generic
    since: "5.5"
    amd_support: from 5.7
    cards:
      - {name: RX 7900 GRE, compute_units: 80}
      - {name: RX 7900 XT, compute_units: 84}
      - {name: RX 7900 XTX, compute_units: 96}
      - {name: Radeon PRO W7800, compute_units: 70}
      - {name: Radeon PRO W7900, compute_units: 96}
  - name: gfx1101
    family: RDNA3
    generation: rdna3
    machine: 0x46
    large_register_file: true
    generic: gfx11-generic
    since: "5.5"
    amd_support: from 6.4.1
    cards:
      - {name: RX 7700 XT, compute_units: 54}
      - {name: RX 7800 XT, compute_units: 60}
      - {name: Radeon PRO W7700, compute_units: 48}
      - {name: Radeon PRO V710, compute_units: 54}
  - name: gfx1102
    family: RDNA3
    generation: rdna3
    machine: 0x47
    generic: gfx11-generic
    since: "5.5"
    amd_support: in releases built with TheRock
    cards:
      - {name: RX 7600, compute_units: 32}
      - {name: RX 7700S, compute_units: 32}
  - name: gfx1103
    family: RDNA3 APU
    generation: rdna3
    machine: 0x44
    generic: gfx11-generic
    since: "5.5"
    amd_support: in releases built with TheRock
    cards:
      - {name: Radeon 780M, compute_units: 12}
  - name: gfx1150
    family: RDNA3.5 APU
    generation: rdna3
    machine: 0x43
    generic: gfx11-generic
    since: "6.3"
    amd_support: in releases built with TheRock
    cards:
      - {name: Radeon 890M, compute_units: 16}
  - name: gfx1151
    family: RDNA3.5 APU
    generation: rdna3
    machine: 0x4a
    large_register_file: true
    generic: gfx11-generic
    amd_support: by 7.14
    # ROCm/TheRock#2991
    limits:
      - rocm: "<7.2"
        reason: its runtime leaves too little room to save this chip's registers, so programs crash
    cards:
      - {name: Radeon 8060S, compute_units: 40}
  - name: gfx1152
    family: RDNA3.5 APU
    generation: rdna3
    machine: 0x55
    generic: gfx11-generic
    since: "6.4"
    amd_support: in releases built with TheRock
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Radeon 840M, compute_units: 4}
      - {name: Radeon 860M, compute_units: 8}
  - name: gfx1153
    family: RDNA3.5 APU
    generation: rdna3
    machine: 0x58
    generic: gfx11-generic
    since: "6.4"
    amd_support: in releases built with TheRock
    # Tensile does not know it, so only the source GEMM compiles.
    default_tensile: "off"
    cards:
      - {name: Radeon 820M, compute_units: 2}
  - name: gfx1200
    family: RDNA4
    generation: rdna4
    machine: 0x48
    large_register_file: true
    generic: gfx12-generic
    since: "6.3"
    amd_support: from 6.4.1
    cards:
      - {name: RX 9060, compute_units: 28}
      - {name: RX 9060 XT, compute_units: 32}
  - name: gfx1201
    family: RDNA4
    generation: rdna4
    machine: 0x4e
    large_register_file: true
    generic: gfx12-generic
    since: "6.3"
    amd_support: from 6.4.1
    cards:
      - {name: RX 9070, compute_units: 56}
      - {name: RX 9070 XT, compute_units: 64}

# Processors that are recognised in binaries and in spellings. Nothing is built for them.
other_processors:
  - {name: gfx600, machine: 0x20}
  - {name: gfx601, machine: 0x21}
  - {name: gfx602, machine: 0x3a}
  - {name: gfx700, machine: 0x22}
  - {name: gfx701, machine: 0x23}
  - {name: gfx702, machine: 0x24}
  - {name: gfx703, machine: 0x25}
  - {name: gfx704, machine: 0x26}
  - {name: gfx705, machine: 0x3b}
  - {name: gfx801, machine: 0x28}
  - {name: gfx802, machine: 0x29}
  - {name: gfx805, machine: 0x3c}
  - {name: gfx810, machine: 0x2b}
  - {name: gfx904, machine: 0x2e, generic: gfx9-generic}
  - {name: gfx909, machine: 0x31, generic: gfx9-generic}
  - {name: gfx940, machine: 0x40}
  - {name: gfx941, machine: 0x4b}
  - {name: gfx1250, machine: 0x49}

# The code of a generic family runs on each processor that names it as its `generic`.
generic_families:
  - {name: gfx9-generic, machine: 0x51}
  - {name: gfx9-4-generic, machine: 0x5f}
  - {name: gfx10-1-generic, machine: 0x52}
  - {name: gfx10-3-generic, machine: 0x53}
  - {name: gfx11-generic, machine: 0x54}
  - {name: gfx12-generic, machine: 0x59}

# Whose code runs on which cards. `grounds` compares the processors' features and errata in LLVM's AMDGPU.td.
# Every pair may be validated under HSA_OVERRIDE_GFX_VERSION. The first entry that relabels for a target names its
# giver, whose packages serve it: relabelled by default, or under the override with --compatible.
# A library and a stack are listed once tests/image/build/test_pairs.py has compared the launches with the giver's.
compatibility:
  - code: [gfx900]
    runs_on: [gfx902, gfx90c]
    grounds: the three have the same features and errata
    relabel: [rocblas, llama-cpp]
    stacks: [sid]
    not_relabelled:
      rocsparse: &rocprim rocPRIM's host code knows only gfx900 of the three, and sizes the others' sorts differently
      rocsolver: *rocprim
  - code: [gfx1010]
    runs_on: [gfx1011, gfx1012, gfx1013]
    grounds: the same errata; gfx1011 and gfx1012 only add dot products, and gfx1013 ray tracing
    relabel: [rocblas, llama-cpp, rocsolver, rocsparse, rocfft]
    stacks: [sid]
  - code: [gfx1030]
    runs_on: [gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036]
    grounds: all seven have the same features and errata
    relabel: [rocblas, llama-cpp, pytorch]
    stacks: [sid]
  - code: [gfx1102]
    runs_on: [gfx1103]
    grounds: the same features and number of registers; gfx1102 has one more erratum, whose workaround is harmless
    relabel: [rocblas, llama-cpp, pytorch]
    stacks: [sid]
  - code: [gfx1102]
    runs_on: [gfx1150, gfx1152, gfx1153]
    grounds: >-
      gfx1102 has the features, errata and registers of gfx11-generic, which runs on these, but for one workaround that
      only graphics shaders need. gfx1151 cannot give, as it has half as many registers again as the others, nor take,
      as this stack crashes on it
    relabel: [rocblas]
    stacks: [sid]
    not_relabelled:
      llama-cpp: ggml's host code sizes the launches for RDNA3.5, and gfx1102's kernels expect those of RDNA3

  # Close enough for `validate` to try under the override, and too far apart, or of no use, to relabel.
  - code: [gfx900, gfx902, gfx90c]
    runs_on: [gfx900, gfx902, gfx906, gfx90c]
    grounds: gfx906 fuses the mixed multiply-add that the others round twice
  - code: &rdna2 [gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036]
    runs_on: *rdna2
    grounds: the same features and errata
  - code: &rdna3 [gfx1100, gfx1101, gfx1102, gfx1103]
    runs_on: *rdna3
    grounds: the same instructions, with another number of registers or one erratum more
  - code: &rdna3-5 [gfx1150, gfx1151, gfx1152, gfx1153]
    runs_on: *rdna3-5
    grounds: the same instructions for computing; gfx1151 has more registers
  - code: &rdna4 [gfx1200, gfx1201]
    runs_on: *rdna4
    grounds: the same features and errata

# Kernels that are right, but waste most of a card. docs/speed.md has the counts.
format: 1
issues:
  - id: ggml-slow-prompt
    title: llama.cpp reads a prompt slowly, on cards with no dot product
    severity: note
    targets: [gfx803, gfx900, gfx902, gfx90c, gfx1010, gfx1011, gfx1012, gfx1013]
    component: llama-cpp
    cause: >-
      The tiles of its products with Q4_K and Q5_K weights, and of its attention, are made for cards that have one.
      Here they take twice the instructions, and keep up to 1,290 registers in memory. An RX 590 read 14 tokens a second.
    cure: gfxforge's images get kernels of gfxforge's own in the place of these.
    reports: [https://github.com/spy1134/rocm-gfx803/blob/main/docs/FINDINGS.md]
    mends:
      - kind: replacement
        files: &backend [libggml-hip.so*]
        # Those whose tiles have 128 rows.
        kernels: mul_mat_qIL9ggml_type(12ELi(64ELb[01]|(32|40|48)ELb0)|13ELi(64ELb[01]|40ELb0))
        signature: >-
          (?x) ggml_type(12|(?P<FIVE_BITS>13))ELi(?P<COLUMNS>\d+)ELb[01]EL9ggml_prec30E
          EvPKcPKiS5_S5_PfS6_PKf15HIP_vector_typeIjLj3EEiiiiiSA_SA_iiiSA_SA_iiiSA_$
        source: quantized-product
        tunes: 0.27.0
        why: two rows share each multiplication, and nothing spills
      - kind: replacement
        files: *backend
        # It needs waves of 64.
        targets: [gfx803, gfx900, gfx902, gfx90c]
        # Those whose tiles have 64 queries. Only heads of 128 have code for capped scores.
        kernels: (?x) flash_attn_tileILi(64|80|96|112|(128))ELi\1E Li(64ELi1|32ELi2|16ELi4|8ELi8)E Lb(?(2)[01]|0)
        signature: >-
          (?x) ILi(?P<SIZE>\d+)ELi\d+ELi\d+ELi(?P<HEADS>\d)ELb(0|(?P<CAPPED>1))E
          EvPKcS1_S1_S1_S1_PKiPfP15HIP_vector_typeIfLj2EEffffjfiS5_IjLj3EEiiiiiiiiiiiliiliiiiil$
        source: attention
        tunes: 0.27.0
        why: each wave has its own queries, it sums in fp32, and nothing spills

// Attention for a tile of 64 queries, summed in fp32. It takes the arguments and the grid of ggml's flash_attn_tile.
//
// Each wave has 16 queries and its own part of LDS, so it needs no barrier. For the scores a lane has two keys, and the queries are in
// scalar registers. For the softmax it has a quarter of one query's scores, and for the result four dimensions of a few queries.
//
// Macros: SIZE of a head; HEADS, that share their keys in one tile; CAPPED, if the scores go through tanh.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define QUERIES 16
#define TOKENS (64 / HEADS)
#define KEYS_OF_LANE 2
#define BATCH (64 * KEYS_OF_LANE)
#define LANES_OF_QUERY (SIZE <= 64 ? 16 : 32)
#define QUERIES_OF_LANE (QUERIES * LANES_OF_QUERY / 64)
#define LOG2_E 1.44269504f

typedef unsigned int uint;
typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef half Eight __attribute__((ext_vector_type(8), aligned(4)));
typedef half Four __attribute__((ext_vector_type(4), aligned(4)));
typedef float Floats __attribute__((ext_vector_type(8), aligned(4)));
typedef float Results __attribute__((ext_vector_type(4), aligned(4)));

typedef struct {
    uint magic, shift, value;
} Divisor;

// Orders the accesses of the wave's own lanes.
static void settle(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// The compiler would keep all that follows from the lane's number in registers throughout, and spill. This is new to it each time.
static int own_lane(void) {
    int lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
    __asm__ volatile("" : "+v"(lane));
    return lane & 63;
}

static int uniform(int x) { return __builtin_amdgcn_readfirstlane(x); }
// gfx8 multiplies wide numbers only in its vector unit.
static long product(int a, long b) { return (long)uniform(a * b >> 32) << 32 | (uint)uniform(a * b); }
static int first_query_of(int lane) { return lane / LANES_OF_QUERY * QUERIES_OF_LANE; }
static int dimension_of(int lane) { return lane % LANES_OF_QUERY * 4; }
static float of_lane(int lane, float x) { return __builtin_astype(__builtin_amdgcn_ds_bpermute(4 * lane, __builtin_astype(x, int)), float); }
static float power_of_e(float x) { return __builtin_amdgcn_exp2f(x * LOG2_E); }
static int least(int a, int b) { return a < b ? a : b; }

static float capped(float x, float cap) {
#ifdef CAPPED
    return cap - 2 * cap * __builtin_amdgcn_rcpf(power_of_e(2 * x) + 1);
#else
    return x;
#endif
}

// A lane's part of the softmax of query `lane % 16`.
typedef struct {
    float largest, sum;
} Softmax;

// Makes room for a larger score, in the sum and in the results.
static __attribute__((always_inline)) void raise_to(Softmax* softmax, float largest, float4* results) {
    const int first_query = first_query_of(own_lane());
    const float factor = power_of_e(softmax->largest - largest);
    softmax->largest = largest;
    softmax->sum *= factor;
#pragma unroll
    for (int query = 0; query < QUERIES_OF_LANE; ++query) results[query] *= of_lane(first_query + query, factor);
}

// Turns 64 keys' scores into their weights.
static __attribute__((always_inline)) void weigh(__local float* scores, Softmax* softmax, float4* results) {
    const int lane = own_lane();
    float own[16], largest = softmax->largest;
#pragma unroll
    for (int index = 0; index < 16; ++index) largest = __builtin_fmaxf(largest, own[index] = scores[64 * index + lane]);
    for (int distance = 16; distance < 64; distance *= 2) largest = __builtin_fmaxf(largest, of_lane(lane ^ distance, largest));
    raise_to(softmax, largest, results);
#pragma unroll
    for (int index = 0; index < 16; ++index) softmax->sum += scores[64 * index + lane] = power_of_e(own[index] - largest);
}

// Four keys at a time, while the next four are loaded. Those past the last have no weight, and take its values.
static __attribute__((always_inline)) void add_values(float4* results, __local float4 (*weights)[QUERIES / 4], __global const char* values,
                                                      int step, int count) {
    const int lane = own_lane();
    values += sizeof(half) * least(dimension_of(lane), SIZE - 4);
    Four next[4];
    for (int each = 0; each < 4; ++each) next[each] = *(__global const Four*)(values + (uint)(least(each, count - 1) * step));
#pragma nounroll
    for (int first = 0; first < count; first += 4) {
        Four now[4];
        for (int each = 0; each < 4; ++each) {
            now[each] = next[each];
            next[each] = *(__global const Four*)(values + (uint)(least(first + 4 + each, count - 1) * step));
        }
        __builtin_amdgcn_sched_barrier(0);
#pragma unroll
        for (int each = 0; each < 4; ++each) {
            const float4 numbers = __builtin_convertvector(now[each], float4);
#pragma unroll
            for (int query = 0; query < QUERIES_OF_LANE; ++query)
                results[query] += numbers * weights[first + each][first_query_of(lane) / 4 + query / 4][query % 4];
        }
    }
}

__kernel __attribute__((amdgpu_flat_work_group_size(256, 256), amdgpu_waves_per_eu(2))) void replacement(
    __constant char* queries, __global const char* keys, __global const char* values, __global const char* mask, __global const float* sinks,
    __constant int* key_counts, __global float* out, __global float2* out_softmax, float scale, float max_bias, float first_base,
    float second_base, uint first_heads, float cap, int size, Divisor tokens, int heads, int sequences, int query_step, int query_head_step,
    int query_sequence_step, int key_size, int key_count, int key_heads, int key_sequences, int key_step, int key_head_step,
    long key_sequence_step, int value_step, int value_head_step, long value_sequence_step, int mask_rows, int mask_heads, int masks,
    int mask_step, int mask_head_step, long mask_sequence_step) {
    __local float4 lds[4][64][QUERIES / 4];
    // A workgroup is 32 by 8.
    const int wave = uniform(__builtin_amdgcn_workitem_id_y() / 2), part = __builtin_amdgcn_workgroup_id_y();
    const int tiles = uniform(__builtin_amdgcn_grid_size_x() / 32), parts = uniform(__builtin_amdgcn_grid_size_y() / 8);
    const int sequence = uniform(__builtin_amdgcn_workgroup_id_z() * HEADS / heads);
    const int head = __builtin_amdgcn_workgroup_id_z() * HEADS - sequence * heads;
    const int token = __builtin_amdgcn_workgroup_id_x() * TOKENS + wave * (QUERIES / HEADS), last_token = tokens.value - 1;
    if (token > last_token) return;

    const int key_head = uniform(head / (heads / key_heads));
    queries += product(sequence, query_sequence_step) + product(head, query_head_step);
    keys += product(sequence, key_sequence_step) + product(key_head, key_head_step);
    values += product(sequence, value_sequence_step) + product(key_head, value_head_step);
    // Heads share a tile only if there is a mask, and no bias by position.
    const bool is_masked = HEADS > 1 || mask;
    if (is_masked) mask += product(sequence % masks, mask_sequence_step) + product(token, mask_step);
    float slope = 1;
    if (HEADS == 1 && max_bias > 0)
        slope = __builtin_amdgcn_exp2f(head < first_heads ? (head + 1) * __builtin_amdgcn_logf(first_base)
                                                          : (2 * (head - first_heads) + 1) * __builtin_amdgcn_logf(second_base));
    if (key_counts) key_count = key_counts[sequence * tiles + __builtin_amdgcn_workgroup_id_x()];

    float4 results[QUERIES_OF_LANE] = {};
    Softmax softmax = {-__FLT_MAX__ / 2, 0};
    for (int start = part * BATCH; start < key_count; start += parts * BATCH) {
        __global const Eight* key[KEYS_OF_LANE];
        Eight next[KEYS_OF_LANE];
        for (int each = 0; each < KEYS_OF_LANE; ++each) {
            key[each] = (__global const Eight*)(keys + (long)least(start + 64 * each + own_lane(), key_count - 1) * key_step);
            next[each] = *key[each];
        }
        float scores[KEYS_OF_LANE][QUERIES] = {};
#pragma nounroll
        for (int eighth = 0; eighth < SIZE / 8; ++eighth) {
            Floats numbers[KEYS_OF_LANE];
            for (int each = 0; each < KEYS_OF_LANE; ++each) {
                numbers[each] = __builtin_convertvector(next[each], Floats);
                next[each] = key[each][least(eighth + 1, SIZE / 8 - 1)];
            }
            __constant char* own_queries = queries + sizeof(Floats) * eighth;
            __asm__ volatile("" : "+s"(own_queries));
            // Four queries at a time fit the scalar registers, and share one wait.
#pragma unroll
            for (int first = 0; first < QUERIES; first += 4) {
                Floats asked[4];
#pragma unroll
                for (int query = first; query < first + 4; ++query) {
                    const uint offset = least(token + query / HEADS, last_token) * query_step + query % HEADS * query_head_step;
                    asked[query % 4] = *(__constant Floats*)(own_queries + offset);
                }
                __builtin_amdgcn_sched_barrier(0);
#pragma unroll
                for (int index = 0; index < 32; ++index)
                    for (int each = 0; each < KEYS_OF_LANE; ++each)
                        scores[each][first + index / 8] += asked[index / 8][index % 8] * numbers[each][index % 8];
                __builtin_amdgcn_sched_barrier(0);
            }
        }

#pragma nounroll
        for (int first = start; first < least(start + BATCH, key_count); first += 64) {
            const int count = least(64, key_count - first), lane = own_lane();
            float biases[QUERIES / HEADS] = {};
            if (is_masked) {
                __global const char* row = mask + sizeof(half) * least(first + lane, key_count - 1);
#pragma unroll
                for (int each = 0; each < QUERIES / HEADS; ++each) {
                    biases[each] = slope * *(__global const half*)row;
                    row += token + each < last_token ? mask_step : 0;
                }
            }
#pragma unroll
            for (int query = 0; query < QUERIES; ++query) {
                const float score = capped(scale * scores[0][query], cap) + biases[query / HEADS];
                ((__local float*)lds[wave][lane])[query] = lane < count ? score : -__builtin_inff();
                scores[0][query] = scores[1][query];
            }
            settle();
            weigh((__local float*)lds[wave], &softmax, results);
            settle();
            add_values(results, lds[wave], values + product(first, value_step), value_step, count);
            settle();
        }
    }

    const int lane = own_lane(), dimension = dimension_of(lane);
    for (int distance = 16; distance < 64; distance *= 2) softmax.sum += of_lane(lane ^ distance, softmax.sum);
    if (sinks && part == 0) {
        const float sink = sinks[head + lane % HEADS];
        raise_to(&softmax, __builtin_fmaxf(softmax.largest, sink), results);
        softmax.sum += power_of_e(sink - softmax.largest);
    }
#pragma unroll
    for (int each = 0; each < QUERIES_OF_LANE; ++each) {
        const int query = first_query_of(lane) + each;
        const float2 whole = (float2)(of_lane(query, softmax.largest), of_lane(query, softmax.sum));
        if (token + query / HEADS > last_token || dimension >= SIZE) continue;
        // With several parts, another kernel joins them.
        const long place = (((long)sequence * tokens.value + token + query / HEADS) * heads + head + query % HEADS) * parts + part;
        *(__global Results*)(out + place * SIZE + dimension) = parts == 1 ? results[each] / whole.y : results[each];
        if (parts > 1 && dimension == 0) out_softmax[place] = whole;
    }
}

// A tile of the product of Q4_K or Q5_K weights and 8-bit activations. It takes the arguments and the grid of ggml's mul_mat_q.
//
// For cards with no dot product. A lane has two rows, whose weights share a register, 16 bits apart, so one 24-bit multiply-add serves both.
// A wave has its own columns, whose activations are the same for all lanes and stay in scalar registers. So it needs no LDS and no barrier.
//
// Macros: COLUMNS of the tile; FIVE_BITS.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ROWS 128
// Of 64 work-items each, which share their columns.
#if defined(FIVE_BITS) && COLUMNS == 64 && WAVE == 64
#define TEAMS 8
#else
#define TEAMS 4
#endif
#define OWN_COLUMNS (COLUMNS / TEAMS)

// Weights count from their middle value. Then a RUN of products, each at most MIDDLE * 127, fits 16 bits.
#ifdef FIVE_BITS
#define MIDDLE 16
#else
#define MIDDLE 8
#endif
#define RUN (256 / MIDDLE)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef int int2 __attribute__((ext_vector_type(2)));
typedef float float2 __attribute__((ext_vector_type(2)));
typedef uint Words __attribute__((ext_vector_type(8), aligned(4)));

// 256 weights, in groups of 32. Each is scale * its group's factor * its bits - offset * its group's shift.
typedef struct {
    half scale, offset;
    uint groups[3];
#ifdef FIVE_BITS
    Words fifth_bits;
#endif
    Words nibbles[4];
} Weights;

// 128 activations, in groups of 32. Each group has its scale, and its sum from before the rounding.
typedef struct {
    uint scale_and_sum[4];
    Words bytes[4];
} Activations;

typedef struct {
    uint magic, shift, value;
} Divisor;

// In scalar registers, so that what lies at a constant offset from it needs no addition.
static __constant char* pinned(__constant void* pointer) {
    const int2 words = __builtin_astype(pointer, int2);
    return __builtin_astype((int2)(__builtin_amdgcn_readfirstlane(words.x), __builtin_amdgcn_readfirstlane(words.y)), __constant char*);
}

static float float_of(uint bits) { return __builtin_astype((ushort)bits, half); }

// Six bits for each group. The last four groups keep their top two in the spare bits of the first four.
static ulong bytes_of(uint first, uint last) { return (first & 0x3f3f3f3f) | (ulong)((last & 0x0f0f0f0f) | (first >> 2 & 0x30303030)) << 32; }

static uint pair(uint low, uint high, bool upper) { return __builtin_amdgcn_perm(high, low, upper ? 0x07060302 : 0x05040100); }

static void unpack(int* packed, __global const Weights* first, __global const Weights* second, int group) {
    const Words a = first->nibbles[group / 2], b = second->nibbles[group / 2];
#ifdef FIVE_BITS
    const Words top_a = first->fifth_bits, top_b = second->fifth_bits;
#endif
#pragma unroll
    for (int index = 0; index < 32; ++index) {
        const int word = index / 4, shift = index % 2 * 8;
        uint bits = pair(a[word], b[word], index & 2) >> (shift + group % 2 * 4) & 0x000f000f;
#ifdef FIVE_BITS
        bits |= (pair(top_a[word], top_b[word], index & 2) >> (shift + group) & 0x00010001) << 4;
#endif
        packed[index] = bits - MIDDLE * 0x00010001;
    }
}

// In assembly, since the compiler would split the sum into a tree, which takes more instructions and registers.
static int multiply_add(int packed, int activation, int sum) {
    __asm__("v_mad_i32_i24 %0, %1, %2, %3" : "=v"(sum) : "v"(packed), "s"(activation), "v"(sum));
    return sum;
}

static float2 dot_products(const int* packed, Words bytes) {
    int2 total = 0;
#pragma unroll
    for (int start = 0; start < 32; start += RUN) {
        // So the low half never borrows from the high one.
        int sum = 0x8000;
#pragma unroll
        for (int index = start; index < start + RUN; ++index) sum = multiply_add(packed[index], (char)(bytes[index / 4] >> index % 4 * 8), sum);
        total += (int2)((sum & 0xffff) - 0x8000, sum >> 16);
    }
    return (float2)(total.x, total.y);
}

__kernel __attribute__((amdgpu_flat_work_group_size(64 * TEAMS, 64 * TEAMS), amdgpu_waves_per_eu(2))) void replacement(
    __global const Weights* weights, __constant int* activations, __constant int* places, __constant int* expert_bounds,
    __global float* results, __global float* unused_fixup, __global float* unused_scale, Divisor blocks, int rows, int columns,
    int row_step, int all_columns, int result_step, Divisor channel_ratio, Divisor channels, int channel_weights, int channel_activations,
    int channel_results, Divisor sample_ratio, Divisor samples, int sample_weights, int sample_activations, int sample_results) {
    const uint sample = __builtin_amdgcn_readfirstlane(__builtin_amdgcn_workgroup_id_z() / channels.value);
    const uint channel = __builtin_amdgcn_workgroup_id_z() - sample * channels.value;
    const uint item = __builtin_amdgcn_workitem_id_x() + WAVE * __builtin_amdgcn_workitem_id_y();
    int first = __builtin_amdgcn_workgroup_id_y() * COLUMNS + __builtin_amdgcn_readfirstlane(item / 64) * OWN_COLUMNS;
    if (places) {
        // A channel is an expert, which has some of the columns.
        first += expert_bounds[channel];
        columns = expert_bounds[channel + 1];
    } else {
        // In 32 bits, as ggml has it. A wider product would leave the scalar registers.
        activations += sample * sample_activations + channel * channel_activations;
        results += (long)sample * sample_results + (long)channel * channel_results;
    }
    if (first >= columns) return;
    weights += (long)(sample / sample_ratio.value) * sample_weights + (long)(channel / channel_ratio.value) * channel_weights;

    int row[2];
    __global const Weights* block[2];
    for (int side = 0; side < 2; ++side) {
        row[side] = __builtin_amdgcn_workgroup_id_x() * ROWS + 64 * side + item % 64;
        block[side] = weights + (long)(row[side] < rows ? row[side] : rows - 1) * row_step;
    }
    // ggml pads them by a tile, so columns past the last can be read.
    __constant char* given = (__constant char*)activations + first * (uint)sizeof(Activations);
    const uint given_step = all_columns * sizeof(Activations);
    float2 sums[OWN_COLUMNS] = {};
    for (uint left = blocks.value; left != 0; --left, ++block[0], ++block[1], given += 2 * given_step) {
        const float2 scale = (float2)(block[0]->scale, block[1]->scale), offset = (float2)(block[0]->offset, block[1]->offset);
        ulong factors[2], shifts[2];
        for (int side = 0; side < 2; ++side) {
            factors[side] = bytes_of(block[side]->groups[0], block[side]->groups[2]);
            shifts[side] = bytes_of(block[side]->groups[1], block[side]->groups[2] >> 4);
        }
#pragma nounroll
        for (int group = 0; group < 8; ++group) {
            __constant Activations* own = (__constant Activations*)(given + group / 4 * given_step);
            __constant char* own_bytes = pinned(&own->bytes[group % 4]);
            __constant char* own_scales = pinned(&own->scale_and_sum[group % 4]);
            Words bytes = *(__constant Words*)own_bytes;
            uint scale_and_sum = *(__constant uint*)own_scales;
            int packed[32];
            unpack(packed, block[0], block[1], group);
            const float2 step = scale * (float2)((uchar)(factors[0] >> 8 * group), (uchar)(factors[1] >> 8 * group));
            const float2 middle = MIDDLE * step - offset * (float2)((uchar)(shifts[0] >> 8 * group), (uchar)(shifts[1] >> 8 * group));
#pragma unroll
            for (int column = 0; column < OWN_COLUMNS; ++column) {
                // A wait is for all scalar loads. So this column's is over before the next one's begins, which then has a column's time.
                __asm__ volatile("" : "+s"(bytes), "+s"(scale_and_sum));
                __builtin_amdgcn_sched_barrier(0);
                const int next = sizeof(Activations) * (column + 1 < OWN_COLUMNS ? column + 1 : column);
                const Words next_bytes = *(__constant Words*)(own_bytes + next);
                const uint next_scale_and_sum = *(__constant uint*)(own_scales + next);
                __builtin_amdgcn_sched_barrier(0);
                sums[column] += step * (dot_products(packed, bytes) * float_of(scale_and_sum));
                sums[column] += middle * float_of(scale_and_sum >> 16);
                bytes = next_bytes;
                scale_and_sum = next_scale_and_sum;
            }
        }
    }
#pragma unroll
    for (int column = 0; column < OWN_COLUMNS; ++column) {
        if (first + column >= columns) return;
        __global float* result = results + (long)(places ? places[first + column] : first + column) * result_step;
        for (int side = 0; side < 2; ++side)
            if (row[side] < rows) result[row[side]] = sums[column][side];
    }
}

#include "memory/gather.hpp"

namespace gfxemu {
namespace {

template <class Word>
void gather_each(Row& to, const u8* data, const Row& offsets, u64 lanes) {
    each_bit(lanes, [&](unsigned lane) { to[lane] = read_as<Word>(data + offsets[lane]); });
}

template <class Word>
void scatter_each(u8* data, const Row& from, const Row& offsets, u64 lanes) {
    each_bit(lanes, [&](unsigned lane) { write_as(data + offsets[lane], Word(from[lane])); });
}

#if defined(__AVX512F__)

// Neighbouring lanes mostly read neighbouring words. Then loading the neighbourhood and permuting it is far quicker than a gather.
template <unsigned words>
void gather_words(Row* to, const Bytes& from, const Pattern& pattern) {
    const u8* const data = from.data;
    const Row& offsets = pattern.offsets;
    const u64 lanes = pattern.lanes;
    const size_t step = pattern.step;
    const u64 readable = u64{from.size} + from.slack;
    for (unsigned at = 0; at < max_lanes; at += 16) {
        const auto active = __mmask16(lanes >> at);
        if (active == 0) continue;
        const __m512i offset = _mm512_load_si512(&offsets[at]);
        const u32 first = offsets[at + lowest_bit(active)];
        const __m512i distance = _mm512_sub_epi32(offset, _mm512_set1_epi32(i32(first)));
        const __m512i index = _mm512_srli_epi32(distance, 2);
        const auto within = [&](u32 bytes) {
            return _mm512_mask_test_epi32_mask(active, distance, _mm512_set1_epi32(i32(~(bytes - 4)))) == 0 &&
                   u64{first} + bytes + step * (words - 1) <= readable;
        };
        const auto each_word = [&](auto read) {
            for (unsigned word = 0; word < words; ++word) _mm512_mask_store_epi32(&to[word][at], active, read(data + step * word));
        };
        const auto pick = [&](const u8* start) {
            return _mm512_permutex2var_epi32(_mm512_loadu_si512(start), index, _mm512_loadu_si512(start + 64));
        };

        if (within(64)) {
            each_word([&](const u8* base) { return _mm512_permutexvar_epi32(index, _mm512_loadu_si512(base + first)); });
        } else if (within(128)) {
            each_word([&](const u8* base) { return pick(base + first); });
        } else if (within(256)) {
            const __mmask16 far = _mm512_test_epi32_mask(distance, _mm512_set1_epi32(128));
            each_word([&](const u8* base) { return _mm512_mask_mov_epi32(pick(base + first), far, pick(base + first + 128)); });
        } else {
            each_word([&](const u8* base) { return _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), active, offset, base, 1); });
        }
    }
}

// Sixteen lanes that are `1 << shift` words apart, as one word of each lane's pair or quad is. The host's own scatter is far slower.
template <unsigned shift>
bool store_spaced(u8* first, __m512i values, __m512i distances) {
    const __m512i numbers = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    if (_mm512_cmpneq_epi32_mask(distances, _mm512_slli_epi32(numbers, 2 + shift)) != 0) return false;
    for (unsigned part = 0; part < 1 << shift; ++part) {
        const __m512i sources = _mm512_add_epi32(_mm512_srli_epi32(numbers, shift), _mm512_set1_epi32(i32(part * (16 >> shift))));
        _mm512_mask_storeu_epi32(first + size_t{64} * part, shift == 1 ? 0x5555 : 0x1111, _mm512_permutexvar_epi32(sources, values));
    }
    return true;
}

void scatter_word(u8* data, const Row& from, const Row& offsets, u64 lanes) {
    const __m512i steps = _mm512_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60);
    for (unsigned at = 0; at < max_lanes; at += 16) {
        const auto active = __mmask16(lanes >> at);
        if (active == 0) continue;
        const __m512i offset = _mm512_load_si512(&offsets[at]);
        const __m512i values = _mm512_load_si512(&from[at]);
        const __m512i distances = _mm512_sub_epi32(offset, _mm512_set1_epi32(i32(offsets[at])));
        if (bit(active, 0) && _mm512_mask_cmpneq_epi32_mask(active, distances, steps) == 0)
            _mm512_mask_storeu_epi32(data + offsets[at], active, values);
        else if (active != 0xffff ||
                 !(store_spaced<2>(data + offsets[at], values, distances) || store_spaced<1>(data + offsets[at], values, distances)))
            _mm512_mask_i32scatter_epi32(data, active, offset, values, 1);
    }
}

// Reads the aligned word around each small one, where there is such a word.
template <class Word>
void gather_small(Row& to, const Bytes& from, const Row& offsets, u64 lanes) {
    const u32 whole_words = (from.size + from.slack) & ~3U;
    const u64 enclosed = lanes & lanes_where(max_lanes, [&](size_t lane) {
                             return (offsets[lane] < whole_words) & ((offsets[lane] & 3) + u32{sizeof(Word)} <= 4);
                         });
    Row aligned;
    Row words;
    each_lane(max_lanes, [&](size_t lane) { aligned[lane] = words[lane] = offsets[lane] & ~3U; });
    gather_words<1>(&words, from, {aligned, enclosed, 4, 1});
    each_lane(max_lanes, [&](size_t lane) { words[lane] = (words[lane] >> (8 * (offsets[lane] & 3))) & u32(low_bits(8 * sizeof(Word))); });
    blend(to, words, enclosed);
    gather_each<Word>(to, from.data, offsets, lanes & ~enclosed);
}

#elif defined(__AVX2__)

// The host's own gathers are slower than loading each lane.
template <class Word>
__m256i load_eight(const u8* data, const u32* offsets) {
    const auto word = [&](unsigned lane) { return i32(read_as<Word>(data + offsets[lane])); };
    return _mm256_setr_epi32(word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7));
}

// Two adjacent words of each of eight lanes.
inline void load_eight_pairs(u32* low, u32* high, const u8* data, const u32* offsets) {
    const auto pair = [&](unsigned lane) { return _mm256_set1_epi64x(read_as<i64>(data + offsets[lane])); };
    const auto four = [&](unsigned lane) {
        return _mm256_castsi256_ps(_mm256_blend_epi32(_mm256_blend_epi32(pair(lane), pair(lane + 1), 0x0c),
                                                      _mm256_blend_epi32(pair(lane + 4), pair(lane + 5), 0xc0), 0xf0));
    };
    const __m256 first = four(0);
    const __m256 second = four(2);
    write_as(low, _mm256_shuffle_ps(first, second, 0x88));
    write_as(high, _mm256_shuffle_ps(first, second, 0xdd));
}

// Gives `eight` each whole group of eight lanes, and returns the other lanes.
template <class Visit>
__attribute__((always_inline)) inline u64 each_group(u64 lanes, Visit eight) {
    u64 rest = 0;
    for (unsigned at = 0; lanes != 0; at += 8, lanes >>= 8) {
        if (u8(lanes) == 0xff)
            eight(at);
        else
            rest |= u64{u8(lanes)} << at;
    }
    return rest;
}

// Neighbouring lanes mostly read neighbouring words. Then it is quicker to load the neighbourhood and permute it.
template <unsigned words>
void gather_words(Row* to, const Bytes& from, const Pattern& pattern) {
    const u8* const data = from.data;
    const Row& offsets = pattern.offsets;
    const size_t step = pattern.step;
    const i64 last_near = i64{from.size} + from.slack - i64(32 + step * (words - 1));
    const u64 rest = each_group(pattern.lanes, [&](unsigned at) {
        const u32 first = offsets[at];
        const __m256i distance = _mm256_sub_epi32(read_as<__m256i>(&offsets[at]), _mm256_set1_epi32(i32(first)));
        if (_mm256_testz_si256(distance, _mm256_set1_epi32(~28)) != 0 && first <= last_near) {
            const __m256i index = _mm256_srli_epi32(distance, 2);
            for (unsigned word = 0; word < words; ++word)
                write_as(&to[word][at], _mm256_permutevar8x32_epi32(read_as<__m256i>(data + first + step * word), index));
            return;
        }
        unsigned word = 0;
        for (; step == 4 && word + 1 < words; word += 2)
            load_eight_pairs(&to[word][at], &to[word + 1][at], data + step * word, &offsets[at]);
        for (; word < words; ++word) write_as(&to[word][at], load_eight<u32>(data + step * word, &offsets[at]));
    });
    for (unsigned word = 0; rest != 0 && word < words; ++word) gather_each<u32>(to[word], data + step * word, offsets, rest);
}

template <class Word>
void gather_small(Row& to, const Bytes& from, const Row& offsets, u64 lanes) {
    const u8* const data = from.data;
    gather_each<Word>(to, data, offsets, each_group(lanes, [&](unsigned at) { write_as(&to[at], load_eight<Word>(data, &offsets[at])); }));
}

void scatter_word(u8* data, const Row& from, const Row& offsets, u64 lanes) {
    const u64 rest = each_group(lanes, [&](unsigned at) {
        const __m256i adjacent = _mm256_add_epi32(_mm256_set1_epi32(i32(offsets[at])), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
        const __m256i other = _mm256_xor_si256(read_as<__m256i>(&offsets[at]), adjacent);
        if (_mm256_testz_si256(other, other) != 0) return write_as(data + offsets[at], read_as<__m256i>(&from[at]));
        for (unsigned lane = at; lane < at + 8; ++lane) write_as(data + offsets[lane], from[lane]);
    });
    scatter_each<u32>(data, from, offsets, rest);
}

#else

template <unsigned words>
void gather_words(Row* to, const Bytes& from, const Pattern& pattern) {
    for (size_t word = 0; word < words; ++word) gather_each<u32>(to[word], from.data + pattern.step * word, pattern.offsets, pattern.lanes);
}

template <class Word>
void gather_small(Row& to, const Bytes& from, const Row& offsets, u64 lanes) {
    gather_each<Word>(to, from.data, offsets, lanes);
}

void scatter_word(u8* data, const Row& from, const Row& offsets, u64 lanes) { scatter_each<u32>(data, from, offsets, lanes); }

#endif

}  // namespace

void gather(Row* to, const Bytes& from, const Pattern& pattern) {
    switch (pattern.bytes * pattern.words) {
        case 1: return gather_small<u8>(*to, from, pattern.offsets, pattern.lanes);
        case 2: return gather_small<u16>(*to, from, pattern.offsets, pattern.lanes);
        case 4: return gather_words<1>(to, from, pattern);
        case 8: return gather_words<2>(to, from, pattern);
        case 12: return gather_words<3>(to, from, pattern);
        default: return gather_words<4>(to, from, pattern);
    }
}

void scatter(const Bytes& to, const Row* from, const Pattern& pattern) {
    if (pattern.bytes == 1) return scatter_each<u8>(to.data, *from, pattern.offsets, pattern.lanes);
    if (pattern.bytes == 2) return scatter_each<u16>(to.data, *from, pattern.offsets, pattern.lanes);
    for (unsigned word = 0; word < pattern.words; ++word)
        scatter_word(to.data + size_t{4} * word, from[word], pattern.offsets, pattern.lanes);
}

}  // namespace gfxemu

// Just enough MessagePack to find each kernel's launch bound. Anything unexpected leaves the device's own limit.
#include "standin/internal.hpp"

namespace standin {
namespace {

struct Malformed {};

class Reader {
public:
    Reader(const unsigned char* start, std::size_t size, std::map<std::string, Kernel>& kernels)
        : next_(start), left_(size), kernels_(kernels) {}

    struct Value {
        std::string text;
        std::uint64_t number = 0;
    };

    Value read(int depth) {
        if (depth > 16) throw Malformed{};
        const unsigned tag = number(1);
        if (tag < 0x80) return {"", tag};
        if (tag < 0x90) return map(tag & 15, depth);
        if (tag < 0xa0) return array(tag & 15, depth);
        if (tag < 0xc0) return text(tag & 31);
        if (tag >= 0xe0 || tag == 0xc0 || tag == 0xc2 || tag == 0xc3) return {};
        if (tag >= 0xcc && tag <= 0xd3) return {"", number(1u << (tag & 3))};
        if (tag >= 0xd9 && tag <= 0xdb) return text(number(1u << (tag - 0xd9)));
        if (tag == 0xdc || tag == 0xdd) return array(number(2u << (tag & 1)), depth);
        if (tag == 0xde || tag == 0xdf) return map(number(2u << (tag & 1)), depth);
        throw Malformed{};
    }

private:
    const unsigned char* take(std::size_t size) {
        if (size > left_) throw Malformed{};
        left_ -= size;
        return (next_ += size) - size;
    }

    std::uint64_t number(std::size_t size) {
        std::uint64_t value = 0;
        for (const unsigned char* byte = take(size); size > 0; --size) value = value << 8 | *byte++;
        return value;
    }

    Value text(std::size_t size) { return {std::string(reinterpret_cast<const char*>(take(size)), size), 0}; }

    Value array(std::size_t count, int depth) {
        while (count--) read(depth + 1);
        return {};
    }

    Value map(std::size_t count, int depth) {
        std::string name;
        std::uint64_t bound = 0;
        while (count--) {
            const Value key = read(depth + 1), value = read(depth + 1);
            if (key.text == ".name") name = value.text;
            if (key.text == ".max_flat_workgroup_size") bound = value.number;
        }
        if (bound > 0 && bound < max_block_threads && kernels_.count(name)) kernels_[name].max_threads = bound;
        return {};
    }

    const unsigned char* next_;
    std::size_t left_;
    std::map<std::string, Kernel>& kernels_;
};

}  // namespace

void read_launch_bounds(const unsigned char* metadata, std::size_t size, std::map<std::string, Kernel>& kernels) {
    try {
        Reader(metadata, size, kernels).read(0);
    } catch (const Malformed&) {
    }
}

}  // namespace standin

/* Runs AMD GPU machine code on the CPU. docs/emulator.md describes the design, the checker and the limits.
 *
 * Device pointers are host pointers: the caller allocates, copies and fills memory itself, and only says which ranges kernels may touch.
 * Every function may be called from any thread. Launches on one device run one at a time, and return when the kernel has ended.
 */
#ifndef GFXEMU_H
#define GFXEMU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GFXEMU_API __attribute__((visibility("default")))

typedef struct gfxemu_device gfxemu_device;
typedef struct gfxemu_module gfxemu_module;
typedef struct gfxemu_kernel gfxemu_kernel;

typedef enum gfxemu_status {
    GFXEMU_OK = 0,
    GFXEMU_FINDING = 1,     /* The kernel is at fault: see on_finding. After a wild access the launch was cut short. */
    GFXEMU_TRAP = 2,        /* The kernel ran s_trap, as assert and abort do. */
    GFXEMU_DEADLINE = 3,    /* The kernel did not end in time. */
    GFXEMU_BAD_OBJECT = 4,  /* The code object is damaged, or is for another target. */
    GFXEMU_BAD_REQUEST = 5, /* The caller's mistake, such as a block of 2000 work-items. */
    GFXEMU_UNSUPPORTED = 6  /* Our limit: a target, instruction or feature that the emulator lacks. Says nothing about the code. */
} gfxemu_status;

/* Why the calling thread's last call did not return GFXEMU_OK. Names the kernel, address and instruction where there is one. */
GFXEMU_API const char* gfxemu_error(void);

/* The strings last until the callback returns. */
typedef struct gfxemu_finding {
    const char* kind; /* missing-wait, lds-race, global-race, undefined-value, out-of-bounds, illegal-instruction, stale-cache */
    const char* kernel;
    uint64_t address; /* in the code object, as llvm-objdump shows it */
    const char* instruction;
    const char* detail;
    uint32_t workgroup[3];
    uint32_t wave;
} gfxemu_finding;

/* Zero is a sound default for every field but the target. Callbacks must not call into the same device. */
typedef struct gfxemu_options {
    const char* target;      /* "gfx803", "gfx90a:xnack-" */
    uint32_t threads;        /* 0: every core that this process may use */
    uint32_t unchecked;      /* 1: no checker. Accesses outside an allocation are still found. */
    uint64_t seed;           /* Picks the order of waves, and what uninitialised registers and LDS hold. */
    double deadline_seconds; /* For one launch. 0: none. */
    void* user;              /* Passed to the callbacks. */
    /* On the launching thread, after the launch: once for each kind and instruction, in an order that no thread count changes. */
    void (*on_finding)(void* user, const gfxemu_finding* finding);
    /* On any thread, about once a second during a launch. */
    void (*on_progress)(void* user, const char* kernel, uint64_t workgroups_done, uint64_t workgroups);
    /* On any thread, when a wave runs s_sendmsg(MSG_INTERRUPT), as hostcall does if its doorbell signal has a mailbox. The wave waits
     * meanwhile. Calls never overlap and come in the order of workgroups. The hostcall buffer, signal and mailbox must be registered. */
    void (*on_interrupt)(void* user);
    uint32_t compute_units; /* Of gfx803, where each has caches that may go stale. 0: 36. */
    uint32_t scattered;     /* 1: the seed picks each launch's first unit, so that stale lines come and go as on a card. */
} gfxemu_options;

/* Opens the image's libamd_comgr, which decodes. The variable GFXEMU_DECODER may name it, or a libLLVM. */
GFXEMU_API gfxemu_status gfxemu_device_create(const gfxemu_options* options, gfxemu_device** device);
GFXEMU_API void gfxemu_device_destroy(gfxemu_device* device);

/* Lets this device's kernels touch [base, base + size): device, pinned or managed memory, or a peer's. Give the size that was asked for.
 * Its contents count as defined, so writes and copies by the host need no notice. Both calls wait for a running launch. */
GFXEMU_API gfxemu_status gfxemu_memory_register(gfxemu_device* device, void* base, size_t size);
GFXEMU_API gfxemu_status gfxemu_memory_unregister(gfxemu_device* device, void* base);
/* The same, for memory that the host reads only by copying. Kernels may leave undefined words there, as in the unused part of a
 * workspace. So the caller tells of each copy to the host, and it is a finding if that takes such a word. */
GFXEMU_API gfxemu_status gfxemu_memory_register_private(gfxemu_device* device, void* base, size_t size);
GFXEMU_API gfxemu_status gfxemu_memory_read(gfxemu_device* device, const void* start, size_t size);

/* For gfx803's caches. Says at which page the card would have this registered memory. Memory that is placed where other memory was
 * meets the lines which that one left. Memory that is not placed has an address that none had before. */
GFXEMU_API gfxemu_status gfxemu_memory_place(gfxemu_device* device, void* base, uint64_t card_address);
/* Gives a write its name in findings, such as "a copy". */
GFXEMU_API gfxemu_status gfxemu_memory_written(gfxemu_device* device, const void* start, size_t size, const char* what);

/* Maps and relocates a copy of one ELF code object (version 3 or later; not a bundle, not compressed), and registers its memory. */
GFXEMU_API gfxemu_status gfxemu_module_load(gfxemu_device* device, const void* elf, size_t size, gfxemu_module** module);
GFXEMU_API void gfxemu_module_unload(gfxemu_module* module);
/* The storage of a device variable. GFXEMU_BAD_REQUEST if there is no such symbol. `size` may be null. */
GFXEMU_API gfxemu_status gfxemu_module_symbol(gfxemu_module* module, const char* name, void** address, size_t* size);
/* `name` is without ".kd". The kernel lasts as long as its module. */
GFXEMU_API gfxemu_status gfxemu_module_kernel(gfxemu_module* module, const char* name, gfxemu_kernel** kernel);

/* The high halves of flat addresses in LDS and scratch, for the arguments hidden_shared_base and hidden_private_base. */
#define GFXEMU_SHARED_APERTURE 0x00010000u
#define GFXEMU_PRIVATE_APERTURE 0x00020000u
/* For the argument hidden_queue_ptr. */
GFXEMU_API void* gfxemu_device_queue(gfxemu_device* device);

typedef struct gfxemu_dispatch {
    const void* arguments; /* The packed kernarg segment, hidden arguments included. It is copied; bytes past its size are undefined. */
    size_t arguments_size;
    uint32_t grid[3];  /* in work-items: the last workgroup of an axis may be partial */
    uint32_t block[3]; /* in work-items */
    uint32_t dynamic_lds;
    uint32_t dynamic_stack; /* Bytes for each work-item of a kernel that recurses. 0: 16 KiB. */
    uint32_t cooperative;   /* 1: all workgroups are resident at once, so that they can wait for each other. */
} gfxemu_dispatch;

GFXEMU_API gfxemu_status gfxemu_launch(gfxemu_kernel* kernel, const gfxemu_dispatch* dispatch);

/* Totals since the device was made. */
typedef struct gfxemu_counters {
    uint64_t launches;
    uint64_t instructions; /* one for each instruction of each wave */
    uint64_t findings;
    double seconds; /* of the clock, inside gfxemu_launch */
} gfxemu_counters;

GFXEMU_API void gfxemu_device_counters(gfxemu_device* device, gfxemu_counters* counters);

/* Decodes every function of a module without running it, and calls back once for each distinct opcode.
 * `lacking` of its `count` uses are ones that the emulator cannot run, and `example` is one of those, or null. */
typedef void (*gfxemu_census_callback)(void* user, const char* opcode, uint64_t count, uint64_t lacking, const char* example);
GFXEMU_API gfxemu_status gfxemu_module_census(gfxemu_module* module, gfxemu_census_callback callback, void* user);

#ifdef __cplusplus
}
#endif
#endif

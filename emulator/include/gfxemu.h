/* Runs AMD GPU machine code on the CPU, one dispatch packet at a time. docs/emulator.md describes the design, the checker and the limits.
 *
 * The caller plays the driver: it says which memory kernels see, and at which addresses. Code is memory like any other, so whoever
 * loads it places and relocates it. Calls on one device must not overlap.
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
typedef struct gfxemu_waiting gfxemu_waiting;

typedef enum gfxemu_status {
    GFXEMU_OK = 0,
    GFXEMU_FINDING = 1,     /* The kernel is at fault: see on_finding. After a wild access the launch was cut short. */
    GFXEMU_TRAP = 2,        /* The kernel ran s_trap, as assert and abort do. */
    GFXEMU_DEADLINE = 3,    /* The kernel did not end in time. */
    GFXEMU_BAD_KERNEL = 4,  /* Its descriptor is damaged, or is in no memory. */
    GFXEMU_BAD_REQUEST = 5, /* The caller's mistake, such as a block of 2000 work-items. */
    GFXEMU_UNSUPPORTED = 6  /* Our limit: a target, instruction or feature that the emulator lacks. Says nothing about the code. */
} gfxemu_status;

/* Why the calling thread's last call did not return GFXEMU_OK. Names the kernel, address and instruction where there is one. */
GFXEMU_API const char* gfxemu_error(void);

/* The other access of a race, or the one that brought in an undefined value. Its fields are as in gfxemu_finding. */
typedef struct gfxemu_side {
    const char* kernel;
    uint64_t code;
    uint64_t address;
    const char* instruction;
    uint32_t workgroup[3];
    uint32_t wave;
    uint32_t thread[3];
    uint32_t has_thread;
    uint32_t writes;
    uint64_t operation;
} gfxemu_side;

/* All that it points to lasts until the callback returns. */
typedef struct gfxemu_finding {
    const char* kind;   /* missing-wait, lds-race, global-race, undefined-value, out-of-bounds, illegal-instruction, stale-cache */
    const char* kernel; /* Or what a chore or a gfxemu_access is called. Then `code` is 0, and `instruction` is empty. */
    uint64_t address;   /* in the range that holds the code, which is as llvm-objdump shows it */
    const char* instruction;
    const char* detail;
    uint32_t workgroup[3];
    uint32_t wave;
    uint32_t thread[3];
    uint32_t has_thread;      /* 0: only the wave is known */
    uint32_t writes;          /* 1: the instruction is a store or an atomic */
    uint64_t code;            /* where the range that holds the code starts */
    uint64_t operation;       /* 0: it had no number */
    const gfxemu_side* other; /* null if there is none, or it is not known */
    uint64_t allocation;      /* Where the range that was touched, or overrun, starts. 0: none, as for LDS. */
    uint64_t allocation_size;
    uint64_t offset; /* in that range */
} gfxemu_finding;

/* The state of a byte of device memory. Other values are the emulator's own. */
#define GFXEMU_NEVER_WRITTEN 0x00
#define GFXEMU_WRITTEN 0xff

/* Memory that kernels may touch. */
typedef struct gfxemu_range {
    uint64_t address; /* as kernels see it */
    uint64_t size;    /* as it was asked for */
    void* memory;
    /* For gfx803's caches: the page at which a card would have it, and meet the lines that earlier memory left. 0: a fresh one. */
    uint64_t card_address;
    /* 1: the host reads it only by copying. Kernels may leave undefined words there, as in the unused part of a workspace. */
    uint32_t device_only;
    /* One state for each byte of `memory`. They are the caller's, so they outlast the mapping, and devices can share them. Kernels keep
     * them up to date, and the caller must for every other write. A byte that was never written reads as a pattern, whatever
     * `memory` holds. Null: all of it counts as written. */
    uint8_t* states;
    /* 1: it is the host's, and coherent with it while kernels run. Some targets get some atomics wrong there. */
    uint32_t fine_grained;
} gfxemu_range;

/* Zero is a sound default for every field but the first two. Callbacks must not call into the same device. */
typedef struct gfxemu_options {
    const char* processor;   /* "gfx90a" */
    const char* generation;  /* as in recipes/targets.yaml: "cdna2" */
    const char* decoder;     /* A comgr or LLVM library. The variable GFXEMU_DECODER wins. Null: the system's comgr. */
    uint32_t lds_bytes;      /* 0: 64 KiB */
    uint32_t sram_ecc;       /* 1: it is on */
    uint32_t compute_units;  /* Of gfx803, where each has caches that may go stale. 0: 36. */
    uint32_t scattered;      /* 1: the seed picks each launch's first unit, so that stale lines come and go as on a card. */
    uint32_t threads;        /* 0: every core that this process may use */
    uint32_t unchecked;      /* 1: no checker. Accesses outside a range are still found. */
    uint64_t seed;           /* Picks the order of waves, and what uninitialised registers and LDS hold. */
    double deadline_seconds; /* For one launch. 0: none. */
    void* user;              /* Passed to the callbacks. */
    /* On the launching thread, after the launch: once for each kind and instruction, in an order that no thread count changes. */
    void (*on_finding)(void* user, const gfxemu_finding* finding);
    /* On any thread, about once a second during a launch, with the number of workgroups that have ended. */
    void (*on_progress)(void* user, uint64_t workgroups_done);
    /* On any thread, when a wave runs s_sendmsg(MSG_INTERRUPT), as hostcall does. The wave waits meanwhile. Calls never overlap, and
     * come in the order of workgroups. */
    void (*on_interrupt)(void* user);
    /* On any thread, one at a time, when a kernel touches an address that is in no range. It may give one that the host has mapped
     * meanwhile, and return 1. That lasts until the running call of the interface returns. */
    int (*on_miss)(void* user, uint64_t address, gfxemu_range* range);
    /* On the calling thread, when operation `later` starts: whether a stream, an event or a wait by the host makes `earlier` end
     * first. The answers must be transitive. Null: each operation is ordered after all that started before it. */
    int (*is_ordered)(void* user, uint64_t earlier, uint64_t later);
} gfxemu_options;

GFXEMU_API gfxemu_status gfxemu_device_create(const gfxemu_options* options, gfxemu_device** device);
GFXEMU_API void gfxemu_device_destroy(gfxemu_device* device);

GFXEMU_API gfxemu_status gfxemu_memory_map(gfxemu_device* device, const gfxemu_range* range);
/* Also drops what was decoded from it. */
GFXEMU_API gfxemu_status gfxemu_memory_unmap(gfxemu_device* device, uint64_t address);
/* Tells of a copy to the host that no kernel makes. It is a finding if that takes an undefined word. */
GFXEMU_API gfxemu_status gfxemu_memory_read(gfxemu_device* device, uint64_t address, uint64_t size);

/* A read or write by something that is no kernel. An operation may make several. */
typedef struct gfxemu_access {
    uint64_t operation; /* as in gfxemu_dispatch */
    const char* name;   /* for findings: "a copy", "a fill", "the host" */
    uint64_t address;
    uint64_t size; /* What lies in no range is ignored. */
    uint32_t writes;
} gfxemu_access;

/* Tells of one, and moves no bytes. It is a finding if it races with another operation. A write counts for the states of a range
 * only if the caller gave none. */
GFXEMU_API gfxemu_status gfxemu_memory_access(gfxemu_device* device, const gfxemu_access* access);

/* Tells of one that was made after the launch `operation` was submitted, and before it ran. That must be the last to have ended.
 * It is a finding if the two race. */
GFXEMU_API gfxemu_status gfxemu_memory_meet(gfxemu_device* device, const gfxemu_access* access);

/* Moves bytes with their states, as memmove does. Either side's states may be null. Without `to_states`, bytes that were never written
 * arrive as the pattern. */
GFXEMU_API void gfxemu_copy(void* to, uint8_t* to_states, const void* from, const uint8_t* from_states, uint64_t size);

/* The high halves of flat addresses in LDS and scratch, which the driver must announce. */
#define GFXEMU_SHARED_APERTURE 0x00010000u
#define GFXEMU_PRIVATE_APERTURE 0x00020000u

/* An hsa_kernel_dispatch_packet_t. */
typedef struct gfxemu_packet {
    uint16_t header;
    uint16_t dimensions;
    uint16_t block[3];
    uint16_t reserved;
    uint32_t grid[3];       /* in work-items: the last workgroup of an axis may be partial */
    uint32_t scratch_bytes; /* for one work-item */
    uint32_t lds_bytes;
    uint64_t descriptor;
    uint64_t arguments;
    uint64_t unused;
    uint64_t completion_signal;
} gfxemu_packet;

typedef struct gfxemu_dispatch {
    gfxemu_packet packet;
    uint64_t queue;          /* the address of its amd_queue_t */
    uint64_t index;          /* in that queue */
    const char* name;        /* for findings */
    uint32_t argument_bytes; /* How many the program gave. The rest are undefined. 0: all that the descriptor asks for. */
    /* For a kernel of the runtime itself, what findings call its writes, such as "a copy". It passes by gfx803's caches, and an
     * undefined word that it moves is blamed on the kernel that stored it. Null for any other. */
    const char* chore;
    uint64_t operation; /* The caller's number for it, for is_ordered and findings. 0: it races with no other operation. */
} gfxemu_dispatch;

/* Instructions by their kind, each counted once for a wave. Then bytes that were loaded or stored, counted for each lane. */
enum gfxemu_count {
    GFXEMU_VECTOR,
    GFXEMU_MATRIX,
    GFXEMU_SCALAR,
    GFXEMU_MEMORY, /* with those for scratch */
    GFXEMU_LDS,
    GFXEMU_CONTROL, /* branches, barriers and waits */
    GFXEMU_MEMORY_BYTES,
    GFXEMU_LDS_BYTES,
    GFXEMU_SCRATCH_BYTES,
    GFXEMU_COUNTS
};

typedef struct gfxemu_outcome {
    /* Not null if all that is left of the kernel waits for the host or another queue. It must be resumed or abandoned. */
    gfxemu_waiting* waiting;
    uint64_t counts[GFXEMU_COUNTS]; /* of a launch that has ended */
    uint64_t stray_address;
    uint32_t strayed; /* 1: it was cut short by an access to that address, which is in no range. */
    /* 1: it waits, and its waves go round with the same registers. Only a write by something else can end that, so if nothing else
     * can run, it is a deadlock. gfxemu_error() says where it waits. */
    uint32_t stuck;
    uint32_t talked; /* 1: it has waited for the host or signalled to it, which may order the host's accesses unseen. */
} gfxemu_outcome;

GFXEMU_API gfxemu_status gfxemu_launch(gfxemu_device* device, const gfxemu_dispatch* dispatch, gfxemu_outcome* outcome);
GFXEMU_API gfxemu_status gfxemu_resume(gfxemu_waiting* waiting, gfxemu_outcome* outcome);
GFXEMU_API void gfxemu_abandon(gfxemu_waiting* waiting);

/* Decodes functions without running them, and calls back once for each distinct opcode.
 * `lacking` of its `count` uses are ones that the emulator cannot run, and `example` is one of those, or null. */
typedef struct gfxemu_function {
    const void* code;
    size_t size;
} gfxemu_function;

typedef void (*gfxemu_census_callback)(void* user, const char* opcode, uint64_t count, uint64_t lacking, const char* example);
GFXEMU_API gfxemu_status gfxemu_census(gfxemu_device* device, const gfxemu_function* functions, size_t count,
                                       gfxemu_census_callback callback, void* user);

#ifdef __cplusplus
}
#endif
#endif

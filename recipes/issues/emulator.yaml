# What the findings of the emulator's checker mean. A known fault of a library takes its own kernels' lines.
format: 1
issues:
  - id: emulator-missing-wait
    title: A kernel does not wait for a memory access
    signs: ['(?<![\w./-])missing-wait(?![\w./-])']
    general: true
    cause: It uses a register while the load into it is under way, or passes a barrier while a write to LDS is. On a card, timing decides the result.
    cure: In assembly, put the wait (s_waitcnt) before that instruction. In compiled code, look at inline assembly, and use `__syncthreads()` in place of a bare barrier.
  - id: emulator-lds-race
    title: Two waves of a workgroup race on shared memory
    signs: ['(?<![\w./-])lds-race(?![\w./-])']
    general: true
    cause: One changes a byte of LDS that the other touches, with no barrier between. Code for waves of 64 threads often does so with waves of 32.
    cure: Put `__syncthreads()` between the two accesses, where every thread reaches it. A loop that reuses the memory needs one at its end too.
  - id: emulator-global-race
    title: Two waves or workgroups race on global memory
    signs: ['(?<![\w./-])global-race(?![\w./-])']
    general: true
    cause: One changes a byte that the other touches, and nothing orders them. A card runs workgroups in any order.
    cure: Give each a part of its own, put `__syncthreads()` between waves, put `__threadfence()` on both sides of a flag, or split the work into two launches.
  - id: emulator-undefined-value
    title: A kernel uses a value that nothing has set
    signs: ['(?<![\w./-])undefined-value(?![\w./-])']
    general: true
    cause: It decides a branch or an address, or reaches a result. On a card it is whatever was there before, which is often zero, so tests pass.
    cure: Set the variable or the memory before it is read, on every path and in every thread. `hipMalloc` does not clear what it gives.
  - id: emulator-out-of-bounds
    title: A kernel reaches outside its memory
    # Compilers and frameworks use these words too, in the middle of a sentence.
    signs: ['(?<![\w./-])(?<!warning: )(?<!error: )(?<![a-z] )out-of-bounds(?=:| .*\bkernel\b)']
    general: true
    cause: The address is outside every allocation, or past the kernel's LDS or scratch. A card faults only if the page is not mapped.
    cure: Compare the index with the size, above all in the last block. Check the allocation's size in bytes, and the launch's shared memory.
  - id: emulator-illegal-instruction
    title: A kernel does what the GPU cannot execute
    signs: ['(?<![\w./-])illegal-instruction(?![\w./-])']
    general: true
    cause: It jumps to where there is no code, uses an atomic on an address that is not aligned, or meets a fault of gfx803 or gfx90a that the finding names.
    cure: Check its function pointers, which must come from device code, and align each atomic's address to its size. On gfx803, avoid `volatile __shared__` and `printf`.
  - id: emulator-stale-cache
    title: A kernel reads old bytes from gfx803's cache
    signs: ['(?<![\w./-])stale-cache(?![\w./-])']
    general: true
    cause: An earlier launch loaded that line through a buffer descriptor without bit 27 of word 3, so it stayed valid when the memory changed.
    cure: Set that bit in the earlier kernel's descriptors, or load through plain pointers. `inspect` finds such kernels, as stale-descriptor.
  - id: emulator-stream-race
    title: Work on two streams races on memory
    signs: ['(?<![\w./-])stream-race(?=:| in | on the host)']
    general: true
    cause: One kernel, copy or fill changes a byte that another touches, and no stream, event or wait orders the two.
    cure: Put both on one stream, or record an event after the first and call `hipStreamWaitEvent` before the second.
  - id: emulator-host-race
    title: The host does not wait for the GPU
    signs: ['(?<![\w./-])host-race(?=:| in | on the host)']
    general: true
    cause: It touches pinned or managed memory that a kernel or an asynchronous copy has yet to use.
    cure: Call `hipStreamSynchronize` or `hipEventSynchronize` before the host reads the result or changes the input.
  - id: emulator-host-access
    title: The host touches device memory
    signs: ['(?<![\w./-])host-access(?=:| in | on the host)']
    general: true
    cause: It follows a pointer from `hipMalloc`. That faults wherever the card's memory is not visible to the host.
    cure: Copy the data with `hipMemcpy`, or allocate it with `hipHostMalloc` or `hipMallocManaged`.
  - id: emulator-deadlock
    title: A kernel waits for ever
    signs: ['(?<![\w./-])deadlock(?= in kernel [\w.$]+ at 0x| in [\w:<>, ]+\(.*\)$)']
    general: true
    cause: It polls a word that nothing will write. A lock that several threads of one wave contend for does that too.
    cure: Check the count or flag that it waits for, and that its writer can run. Let only one thread of a wave take a lock.
  - id: emulator-never-ran
    title: A process ends before its kernel has run
    signs: ['(?<![\w./-])never-ran(?=:| in | on the host)']
    general: true
    cause: It left by `_exit` or the like, with a launch still waiting. Nothing has checked that kernel.
    cure: Call `hipDeviceSynchronize` before the process ends.
  - id: emulator-refused-call
    title: HIP refused a call, and the program went on
    signs: ['(?<![\w./-])refused-call(?=:| in | on the host)']
    general: true
    cause: A launch, copy, fill, free or wait returned an error, which the program did not ask for with `hipGetLastError`.
    cure: Mend the call as the finding says. A test that expects the error can read it with `hipGetLastError`, or suppress the finding.

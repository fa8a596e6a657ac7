// Keeps the container's own /dev/kfd open, as the runtime does on a card. The virtual GPU would redirect `open`.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void hold() { syscall(SYS_openat, AT_FDCWD, "/dev/kfd", O_RDWR); }

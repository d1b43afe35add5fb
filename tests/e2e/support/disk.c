// Preloaded into the server to spoil its disk.
//
// SYNC_DELAY_US adds that many microseconds to each sync. While the working directory has a file
// named `disk-full`, the store's and the spool's writes fail; while it has `sync-fails`, syncs do.
// While it has `sync-slow`, a sync takes 7 s; while it has `sync-hangs`, none ends. While it has
// `store-read-only`, only the store's writes fail.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int (*real_fsync)(int);
static int (*real_fdatasync)(int);
static ssize_t (*real_pwrite64)(int, const void *, size_t, off64_t);
static useconds_t delay;

__attribute__((constructor)) static void start(void) {
    real_fsync = dlsym(RTLD_NEXT, "fsync");
    real_fdatasync = dlsym(RTLD_NEXT, "fdatasync");
    real_pwrite64 = dlsym(RTLD_NEXT, "pwrite64");
    const char *wanted = getenv("SYNC_DELAY_US");
    delay = wanted ? (useconds_t)atoi(wanted) : 0;
}

static int fails(const char *flag, int error) {
    if (delay || access(flag, F_OK) != 0) return 0;
    errno = error;
    return 1;
}

static int sync_with(int (*real)(int), int file) {
    if (delay) usleep(delay);
    if (fails("sync-slow", 0)) sleep(7);
    while (fails("sync-hangs", 0)) usleep(10000);
    return fails("sync-fails", EIO) ? -1 : real(file);
}

int fsync(int file) { return sync_with(real_fsync, file); }

int fdatasync(int file) { return sync_with(real_fdatasync, file); }

static int is_the_store(int file) {
    char link[32];
    char path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "leads.db");
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    if (fails("store-read-only", EROFS) && is_the_store(file)) return -1;
    return fails("disk-full", ENOSPC) ? -1 : real_pwrite64(file, bytes, count, offset);
}

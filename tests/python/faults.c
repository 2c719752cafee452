// Loaded into the program, this makes the file system fail as some do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int fail(int cause) {
  errno = cause;
  return -1;
}

int flock(int file, int operation) { return fail(ENOLCK); }

// As on Windows, while another program holds the file.
int rename(const char *from, const char *to) {
  const char *held = getenv("HELD_FILE");
  if (held && (!strcmp(from, held) || !strcmp(to, held))) return fail(EACCES);
  int (*real)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
  return real(from, to);
}

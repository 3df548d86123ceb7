#include "cured-card.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HANG_SECONDS 200

CureTally *tally;

/* The first call loads the layer, which makes the file. */
static void map_tally(void) {
  cl_uint platform_count = 0;
  assert_cl(clGetPlatformIDs(0, NULL, &platform_count));
  g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
  const char *name = NULL;
  while ((name = g_dir_read_name(folder)) && !g_str_has_prefix(name, CURE_TALLY_PREFIX))
    continue;
  g_assert_nonnull(name);
  int file = open(name, O_RDWR | O_CLOEXEC);
  tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  g_assert_true(tally != MAP_FAILED);
  close(file);
}

void cured_card_init(int *argc, char ***argv) {
  g_autofree char *layers = g_strjoin(":", g_getenv("RIFFLE_SIMCARD"), g_getenv("RIFFLE_CURE_LAYER"), NULL);
  g_setenv("OPENCL_LAYERS", layers, TRUE);
  g_setenv(CURE_FOLDER_VARIABLE, ".", TRUE);
  harness_init(argc, argv);
  map_tally();
}

/* PoCL's usual device has threads, which a child would lack. */
void cured_card_init_for_forks(int *argc, char ***argv) {
  g_setenv("POCL_DEVICES", "basic", TRUE);
  cured_card_init(argc, argv);
}

int cured_card_fork(int (*run)(const void *data), const void *data) {
  memset(tally, 0, sizeof *tally);
  (void)fflush(stdout);
  pid_t child = fork();
  g_assert_cmpint(child, >=, 0);
  if (child == 0) {
    alarm(HANG_SECONDS);
    _exit(run(data));
  }
  int status = 0;
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* site-subject STEP... takes each step in turn. A step is the name of one below, or the path of a plugin. */
#include "site-subject.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))
#define REUSED_DESCRIPTORS 16

static SiteTarget target;
static const char *own_path;

static void open_target(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  target.queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  target.buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SITE_BUFFER_BYTES, NULL, NULL);
}

static inline __attribute__((always_inline)) void inlined_write(void) {
  WRITE_HERE(&target);
}

static NOT_INLINED void write_twice(void) {
  inlined_write();
  WRITE_HERE(&target);
}

static void *write_in_thread(void *unused) {
  WRITE_HERE(&target);
  return NULL;
}

static void start_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, write_in_thread, NULL);
  pthread_join(thread, NULL);
}

/* The child calls only what needs none of the driver's threads. */
static void start_child(void) {
  if (fork() == 0)
    _exit(clFlush(NULL) == CL_SUCCESS || clFlush(target.queue) != CL_SUCCESS);
  wait(NULL);
}

static void delete_self(void) {
  unlink(own_path);
}

static void replace_self(void) {
  if (rename("replacement", own_path) != 0)
    abort();
}

static void reuse_descriptors(void) {
  int file = open("precious", O_RDWR);
  for (int descriptor = STDERR_FILENO + 1; descriptor < REUSED_DESCRIPTORS; descriptor++)
    dup2(file, descriptor);
}

/* Its stack reaches pages that no earlier one has. */
static NOT_INLINED void write_from_deep(void) {
  volatile char frame[1 << 16];
  frame[0] = 0;
  WRITE_HERE(&target);
  frame[1] = frame[0];
}

/* The change of folder leaves the plugin's name pointing nowhere. */
static void run_plugin(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  void (*run)(const SiteTarget *) = dlsym(plugin, "plugin_write");
  int folder = open(".", O_RDONLY);
  if (chdir("/") != 0)
    abort();
  run(&target);
  if (fchdir(folder) != 0)
    abort();
  close(folder);
  dlclose(plugin);
}

static const struct {
  const char *name;
  void (*run)(void);
} steps[] = {
    {"open", open_target},   {"write", write_twice},    {"thread", start_thread},     {"fork", start_child},
    {"delete", delete_self}, {"replace", replace_self}, {"reuse", reuse_descriptors}, {"deep", write_from_deep},
};

int main(int argc, char **argv) {
  own_path = argv[0];
  for (int i = 1; i < argc; i++) {
    if (strchr(argv[i], '/'))
      run_plugin(argv[i]);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
      if (strcmp(argv[i], steps[step].name) == 0)
        steps[step].run();
    }
  }
  return 0;
}

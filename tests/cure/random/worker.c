/* Runs many programs in one process, and prints their logs. */
#include "options.h"
#include "run.h"

#include <stdio.h>
#include <unistd.h>

#define MAX_PLATFORMS 16
/* The last two profiles each take one seed in this many, and the others share the rest. */
#define RARE_PERIOD 16
#define COMMON_PROFILES 3

const Profile profiles[PROFILE_COUNT] = {
    {.settings = "eager=1,slot=1024,small=64,batch=2048,threads=2"},
    {.settings = "eager=1,slot=512,small=256,batch=65536,threads=0,pool=30000"},
    {.settings = "eager=1,slot=4096,small=16,batch=256,threads=3"},
    {.settings = "", .is_large = TRUE},
    {.settings = "eager=1,slot=2048,threads=1", .has_failed_events = TRUE},
};

int profile_of(guint seed) {
  int place = (int)(seed % RARE_PERIOD);
  return place < PROFILE_COUNT - COMMON_PROFILES ? COMMON_PROFILES + place : (int)(seed % COMMON_PROFILES);
}

static Script *generate(guint seed, guint features) {
  const Profile *profile = &profiles[profile_of(seed)];
  if (!profile->has_failed_events)
    features &= ~(1U << FEATURE_FAILED_EVENTS);
  return script_generate(seed, features, profile->is_large);
}

static void require(cl_int status, const char *task) {
  if (status == CL_SUCCESS)
    return;
  printf("Could not %s: error %d.\n", task, status);
  exit(1);
}

static cl_device_id find_device(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  require(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count), "list the platforms");
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_device_id device = NULL;
  for (gsize type = 0; type < G_N_ELEMENTS(types); type++)
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
      if (clGetDeviceIDs(platforms[i], types[type], 1, &device, NULL) == CL_SUCCESS)
        return device;
  require(CL_DEVICE_NOT_FOUND, "find a device");
  return NULL;
}

static guint features_of(cl_device_id device) {
  cl_bool has_images = CL_FALSE;
  cl_command_queue_properties properties = 0;
  cl_uint alignment_bits = 0;
  clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
  clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits, &alignment_bits, NULL);
  guint features = G_MAXUINT;
  if (!has_images)
    features &= ~(1U << FEATURE_IMAGES);
  if (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
    features &= ~(1U << FEATURE_OUT_OF_ORDER);
  if (alignment_bits > 8 * SUB_BUFFER_ALIGNMENT)
    features &= ~(1U << FEATURE_SUB_BUFFERS);
  return features;
}

int print_scripts(const Options *options) {
  guint features = options->features & features_of(find_device());
  for (guint seed = options->first; seed <= options->last; seed++) {
    g_autofree Script *script = generate(seed, features);
    printf("seed %u\n", seed);
    for (int id = 1; id < script->end; id++) {
      g_autofree char *step = script_describe_step(script, id);
      printf("%s\n", step);
    }
  }
  return 0;
}

static void open_context(SharedContext *shared) {
  cl_int status = CL_SUCCESS;
  shared->context = clCreateContext(NULL, 1, &shared->device, NULL, NULL, &status);
  require(status, "make a context");
  shared->queue = clCreateCommandQueue(shared->context, shared->device, 0, &status);
  require(status, "make a queue");
  shared->program = build_usual_program(shared->context, &status);
  require(status, "build the kernel");
}

static void close_context(const SharedContext *shared) {
  require(clReleaseProgram(shared->program), "release the kernel");
  require(clReleaseCommandQueue(shared->queue), "release the queue");
  require(clReleaseContext(shared->context), "release the context");
}

static _Atomic gint64 hang_time = G_MAXINT64;

static void *watch(void *data) {
  while (g_get_monotonic_time() < hang_time)
    g_usleep(G_USEC_PER_SEC / 10);
  printf(HANG_FAULT ": in");
  run_print_stuck_steps();
  printf("\n");
  (void)fflush(stdout);
  _exit(1);
}

static void allow_seconds(int seconds) {
  hang_time = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
}

int work(const Options *options, int profile, gint64 deadline) {
  /* What a layer says then appears within the log of the program that caused it. */
  dup2(STDOUT_FILENO, STDERR_FILENO);
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  /* Many processes that start at once wait for each other in the driver. */
  allow_seconds(3 * options->patience_seconds);
  g_thread_unref(g_thread_new("watchdog", watch, NULL));
  SharedContext shared = {.device = find_device()}, unshared = shared;
  guint features = options->features & features_of(shared.device);
  open_context(&shared);
  for (guint seed = options->first; seed <= options->last && g_get_monotonic_time() < deadline; seed++) {
    if (profile_of(seed) != profile)
      continue;
    printf(START_MARK "%u\n", seed);
    allow_seconds(options->patience_seconds);
    g_autofree Script *script = generate(seed, features);
    gboolean has_own_context = (seed + 1) % options->context_period == 0;
    g_autofree char *log = run_script(script, has_own_context ? &unshared : &shared, options->patience_seconds);
    printf("%s" END_MARK "%u\n", log, seed);
  }
  allow_seconds(3 * options->patience_seconds);
  close_context(&shared);
  return 0;
}

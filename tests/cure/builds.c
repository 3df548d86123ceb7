/* Each case makes the same calls with and without the cure `builds`, and writes down every answer. The two must agree.
 */
#include "builds-driver.h"
#include "cure/layer/builds/store.h"
#include "harness.h"

#include <string.h>

#define SOURCE "kernel void put(global int *cells) { cells[0] = VALUE; }\nkernel void idle(int unused) {}\n"
#define ONE "-DVALUE=1 -cl-kernel-arg-info"
#define TWO "-DVALUE=2"
#define PTX(declaration)                                                                                               \
  ".version 8.0\n.target sm_90\n" declaration                                                                          \
  "\n.entry put(\n\t.param .u64 .ptr .global .align 4 cells\n)\n{\n\tst.global.u32 [%rd1], %r1;\n}\n"
#define NOTE(value) g_string_append_printf(notes, "%d: %s = %ld\n", __LINE__, #value, (long)(value))
#define NOTE_INFO(query, ...)                                                                                          \
  do {                                                                                                                 \
    char answer[1024] = {0};                                                                                           \
    size_t bytes = 0;                                                                                                  \
    NOTE(cl->query(__VA_ARGS__, sizeof answer, answer, &bytes));                                                       \
    note_bytes(answer, bytes);                                                                                         \
  } while (0)

typedef struct {
  const char *name;
  void (*run)(void);
  guint builds; /* that reach the driver under the cure */
  gboolean needs_two_devices;
} Case;

static const cl_icd_dispatch *cl;
static cl_context context;
static cl_command_queue queue;
static GString *notes;

static void note_bytes(const char *answer, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    g_string_append_printf(notes, g_ascii_isprint(answer[i]) ? "%c" : "<%02x>", (guchar)answer[i]);
}

static void CL_CALLBACK note_callback(cl_program program, void *expected) {
  NOTE(program == expected);
}

static cl_program create(const char *source) {
  return cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static cl_program built(const char *source, const char *options) {
  cl_program program = create(source);
  NOTE(cl->clBuildProgram(program, 0, NULL, options, note_callback, program));
  return program;
}

static void note_program(cl_program program) {
  static const cl_program_info names[] = {CL_PROGRAM_REFERENCE_COUNT, CL_PROGRAM_NUM_DEVICES, CL_PROGRAM_DEVICES,
                                          CL_PROGRAM_SOURCE,          CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES};
  static const cl_program_build_info build_names[] = {CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_OPTIONS,
                                                      CL_PROGRAM_BINARY_TYPE};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    NOTE_INFO(clGetProgramInfo, program, names[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(build_names); i++)
    NOTE_INFO(clGetProgramBuildInfo, program, driver.devices[0], build_names[i]);
  /* The rest of the log names a temporary file. */
  char log[4096] = "";
  NOTE(cl->clGetProgramBuildInfo(program, driver.devices[0], CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  NOTE(strstr(log, "VALUE") != NULL);
}

static void note_kernel(cl_kernel kernel, cl_program program) {
  cl_program owner = NULL;
  NOTE(cl->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL));
  NOTE(owner == program);
  NOTE_INFO(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
  NOTE_INFO(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME);
  note_program(program);
}

static void note_result(cl_kernel kernel) {
  cl_int cell = 0;
  cl_mem cells = clCreateBuffer(context, 0, sizeof cell, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof cells, &cells);
  g_assert_cmpint(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL), ==, CL_SUCCESS);
  clEnqueueReadBuffer(queue, cells, CL_TRUE, 0, sizeof cell, &cell, 0, NULL, NULL);
  clReleaseMemObject(cells);
  NOTE(cell);
}

/* The driver lets go of a kernel some time after it ran, so no count is noted after that. */
static void run_and_release(cl_program program) {
  cl_kernel kernel = cl->clCreateKernel(program, "put", NULL);
  NOTE(cl->clReleaseProgram(program));
  note_result(kernel);
  NOTE(cl->clReleaseKernel(kernel));
}

static void build_in_a_loop(void) {
  for (int i = 0; i < 3; i++)
    run_and_release(built(SOURCE, ONE));
  run_and_release(built(SOURCE, TWO));
}

static void ask_everything(void) {
  cl_program programs[] = {built(SOURCE, ONE), built(SOURCE, ONE)};
  cl_kernel kernels[2][3];
  for (int i = 0; i < 2; i++) {
    cl_int status = 0;
    NOTE(cl->clCreateKernel(programs[i], "absent", &status) == NULL);
    NOTE(status);
    NOTE(cl->clCreateKernelsInProgram(programs[i], 1, kernels[i], NULL));
    NOTE(cl->clCreateKernelsInProgram(programs[i], 2, kernels[i], NULL));
    kernels[i][2] = cl->clCloneKernel(kernels[i][0], NULL);
  }
  for (int i = 0; i < 2; i++) {
    NOTE(cl->clRetainProgram(programs[i]));
    NOTE(cl->clRetainKernel(kernels[i][0]));
    note_kernel(kernels[i][0], programs[i]);
    NOTE(cl->clReleaseKernel(kernels[i][0]));
    NOTE(cl->clReleaseProgram(programs[i]));
    NOTE(cl->clReleaseProgram(programs[i]));
    for (int k = 0; k < 3; k++) {
      note_kernel(kernels[i][k], programs[i]);
      NOTE(cl->clReleaseKernel(kernels[i][k]));
    }
  }
}

static void load_the_binary(void) {
  cl->clReleaseProgram(built(SOURCE, ONE));
  cl_program program = built(SOURCE, ONE);
  size_t sizes[2] = {0};
  NOTE(cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
  g_autofree guchar *binary = g_malloc(sizes[0]);
  const guchar *binaries[2] = {binary};
  NOTE(cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
  cl->clReleaseProgram(program);
  program = clCreateProgramWithBinary(context, 1, driver.devices, sizes, binaries, NULL, NULL);
  driver.live++;
  NOTE(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  run_and_release(program);
}

/* Both the lender and the borrower are rebuilt, while a third program's kernel stays as it was. */
static void rebuild(void) {
  cl_program programs[] = {built(SOURCE, ONE), built(SOURCE, ONE), built(SOURCE, ONE)};
  cl_kernel bystander = cl->clCreateKernel(programs[2], "put", NULL);
  for (int i = 0; i < 2; i++) {
    NOTE(cl->clBuildProgram(programs[i], 0, NULL, ONE, note_callback, programs[i]));
    cl_kernel kernel = cl->clCreateKernel(programs[i], "put", NULL);
    NOTE(cl->clBuildProgram(programs[i], 0, NULL, ONE, note_callback, programs[i]));
    NOTE(cl->clBuildProgram(programs[i], 1, NULL, ONE, NULL, NULL));
    NOTE(cl->clBuildProgram(programs[i], 0, NULL, ONE, NULL, programs));
    note_kernel(kernel, programs[i]);
    cl->clReleaseKernel(kernel);
    NOTE(cl->clBuildProgram(programs[i], 0, NULL, TWO, note_callback, programs[i]));
    note_program(programs[i]);
    run_and_release(programs[i]);
  }
  note_result(bystander);
  cl->clReleaseKernel(bystander);
  cl->clReleaseProgram(programs[2]);
}

static void rebuild_before_a_loan(void) {
  cl_program program = built(SOURCE, ONE);
  NOTE(cl->clBuildProgram(program, 0, NULL, TWO, NULL, NULL));
  run_and_release(built(SOURCE, ONE));
  run_and_release(program);
}

static void fail_to_build(void) {
  for (int i = 0; i < 2; i++) {
    cl_program program = built(SOURCE, "-w");
    note_program(program);
    cl->clReleaseProgram(program);
  }
}

static void keep_a_warning(void) {
  for (int i = 0; i < 2; i++) {
    cl_program program = built("#warning VALUE\n" SOURCE, ONE);
    note_program(program);
    cl->clReleaseProgram(program);
  }
}

static void compile_and_link(void) {
  cl_program programs[] = {built(SOURCE, ONE), built(SOURCE, ONE)};
  for (int i = 0; i < 2; i++) {
    NOTE(cl->clCompileProgram(programs[i], 0, NULL, TWO, 0, NULL, NULL, note_callback, programs[i]));
    note_program(programs[i]);
    driver.live++;
    run_and_release(cl->clLinkProgram(context, 0, NULL, NULL, 1, &programs[i], NULL, NULL, NULL));
    cl->clReleaseProgram(programs[i]);
  }
}

static void choose_devices(void) {
  for (int i = 0; i < 4; i++) {
    cl_program program = create(SOURCE);
    NOTE(cl->clBuildProgram(program, 1, &driver.devices[i % 2], ONE, NULL, NULL));
    NOTE_INFO(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    for (int k = 0; k < 2; k++)
      NOTE_INFO(clGetProgramBuildInfo, program, driver.devices[k], CL_PROGRAM_BUILD_STATUS);
    cl->clReleaseProgram(program);
  }
}

static void use_another_context(void) {
  cl_program program = built(SOURCE, ONE);
  cl_context first = context;
  context = clCreateContext(NULL, 1, driver.devices, NULL, NULL, NULL);
  driver.has_queue = FALSE;
  cl->clReleaseProgram(built(SOURCE, ONE));
  NOTE_INFO(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
  clReleaseContext(context);
  context = first;
  cl->clReleaseProgram(built(SOURCE, ONE));
  cl->clReleaseProgram(program);
  NOTE(driver.live);
}

static void count_extra_programs(void) {
  cl_program lender = built(SOURCE, ONE);
  cl_program borrower = built(SOURCE, ONE);
  cl->clReleaseProgram(lender);
  NOTE(driver.live - builds_count_extra_programs(context));
  cl->clReleaseProgram(borrower);
}

static void change_a_header(void) {
  for (int i = 1; i <= 2; i++) {
    harness_write("value.h", i == 1 ? "#define VALUE 1\n" : "#define VALUE 2\n", -1);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *source = g_strdup_printf("%%:/**/inc\\\nlude \"%s/value.h\"\n" SOURCE, folder);
    run_and_release(built(source, NULL));
  }
}

static void have_variables(void) {
  driver.variable_bytes = 4;
  for (int i = 0; i < 2; i++)
    cl->clReleaseProgram(built(SOURCE, ONE));
  driver.variable_bytes = 0;
  for (int i = 0; i < 2; i++)
    cl->clReleaseProgram(built("global int count;\nkernel void step(void) { count++; }", "-cl-std=CL2.0"));
}

static void refuse_the_size(void) {
  driver.size_error = CL_INVALID_VALUE;
  build_in_a_loop();
  driver.size_error = CL_SUCCESS;
}

static void fail_to_give_the_size(void) {
  driver.size_error = CL_OUT_OF_HOST_MEMORY;
  for (int i = 0; i < 2; i++)
    cl->clReleaseProgram(built(SOURCE, ONE));
  driver.size_error = CL_SUCCESS;
}

static void watch_releases(void) {
  cl_program programs[] = {built(SOURCE, ONE), built(SOURCE, ONE), built(SOURCE, ONE)};
  NOTE(cl->clSetProgramSpecializationConstant(programs[2], 0, sizeof(int), &(int){1}));
  for (int i = 0; i < 2; i++) {
    NOTE(cl->clSetProgramReleaseCallback(programs[i], note_callback, programs[i]));
    NOTE(cl->clReleaseProgram(programs[i]));
  }
  run_and_release(programs[2]);
}

static void build_later(void) {
  driver.defers_callbacks = TRUE;
  cl_program slow = built(SOURCE, ONE);
  driver.defers_callbacks = FALSE;
  cl_program programs[] = {built(SOURCE, ONE), built(SOURCE, ONE)};
  note_program(programs[1]);
  driver_finish_build();
  driver.defers_callbacks = TRUE;
  NOTE(cl->clBuildProgram(programs[1], 0, NULL, TWO, note_callback, programs[1]));
  driver.defers_callbacks = FALSE;
  cl->clReleaseProgram(programs[1]);
  driver_finish_build();
  cl->clReleaseProgram(programs[0]);
  cl->clReleaseProgram(slow);
}

static void run_out_of_memory(void) {
  cl->clReleaseProgram(built(SOURCE, ONE));
  cl_program program = built(SOURCE, ONE);
  driver.is_out_of_memory = TRUE;
  NOTE(cl->clBuildProgram(program, 0, NULL, TWO, note_callback, program));
  driver.is_out_of_memory = FALSE;
  run_and_release(program);
}

static void *build_on_a_thread(void *turns) {
  for (int i = 0; i < GPOINTER_TO_INT(turns); i++) {
    cl_program program = create(SOURCE);
    g_assert_cmpint(cl->clBuildProgram(program, 0, NULL, ONE, NULL, NULL), ==, CL_SUCCESS);
    cl_kernel kernel = cl->clCreateKernel(program, "put", NULL);
    cl_program owner = NULL;
    cl->clReleaseProgram(program);
    cl->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL);
    g_assert_true(owner == program);
    cl->clReleaseKernel(kernel);
  }
  return NULL;
}

static void open_context(const cl_icd_dispatch *table, cl_uint device_count) {
  cl = table;
  context = clCreateContext(NULL, device_count, driver.devices, NULL, NULL, NULL);
  queue = cl->clCreateCommandQueueWithProperties(context, driver.devices[0], NULL, NULL);
  notes = g_string_new(NULL);
  driver.has_queue = TRUE;
  driver.builds = 0;
  driver.saved = 0;
}

static char *close_context(void) {
  clFinish(queue);
  clReleaseCommandQueue(queue);
  builds_cure.shed(context);
  g_assert_cmpuint(driver.live, ==, 0);
  clReleaseContext(context);
  return g_string_free(notes, FALSE);
}

static void compare(const void *data) {
  const Case *test = data;
  if (test->needs_two_devices && !driver.devices[1]) {
    g_test_skip("The platform has one device.");
    return;
  }
  g_auto(GStrv) plain = NULL;
  for (int is_cured = 0; is_cured <= 1; is_cured++) {
    open_context(is_cured ? &driver.cured : &driver.plain, test->needs_two_devices ? 2 : 1);
    test->run();
    g_autofree char *text = close_context();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = 0; is_cured && (i == 0 || lines[i - 1]); i++)
      g_assert_cmpstr(lines[i], ==, plain[i]);
    if (!is_cured)
      plain = g_steal_pointer(&lines);
  }
  g_assert_cmpuint(driver.builds, ==, test->builds);
}

static void test_threads(void) {
  open_context(&driver.cured, 1);
  GThread *threads[4];
  for (int i = 0; i < 4; i++)
    threads[i] = g_thread_new("builder", build_on_a_thread, GINT_TO_POINTER(500));
  for (int i = 0; i < 4; i++)
    g_thread_join(threads[i]);
  g_assert_cmpuint(driver.builds, <=, 4);
  g_assert_cmpuint(driver.builds + driver.saved, ==, 2000);
  g_free(close_context());
}

static guint count_builds_of_two(const char *ptx) {
  open_context(&driver.cured, 1);
  driver.ptx = ptx;
  for (int i = 0; i < 2; i++)
    cl->clReleaseProgram(built(SOURCE, ONE));
  driver.ptx = NULL;
  g_free(close_context());
  return driver.builds;
}

static void test_variables_in_ptx(void) {
  g_assert_cmpuint(count_builds_of_two(PTX(".const .align 4 .b8 table[4] = {1, 0, 0, 0};")), ==, 1);
  g_assert_cmpuint(count_builds_of_two(PTX(".global .align 4 .u32 count;")), ==, 2);
  g_assert_cmpuint(count_builds_of_two(PTX("\t.visible .global .align 4 .u32 count = 1;")), ==, 2);
  g_assert_cmpuint(count_builds_of_two("\177ELF"), ==, 2);
  g_assert_cmpuint(count_builds_of_two(""), ==, 2);
}

static cl_int pretend_to_build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                               void(CL_CALLBACK *function)(cl_program, void *), void *data) {
  return CL_SUCCESS;
}

static void test_budget(void) {
  open_context(&driver.cured, 1);
  next.clBuildProgram = pretend_to_build;
  g_autofree char *blanks = g_strnfill(MAX_SOURCE_BYTES + 1, ' ');
  cl->clReleaseProgram(built(blanks, NULL));
  g_assert_cmpuint(driver.live, ==, 0);
  for (int i = 0; i < 2 * MAX_IDLE_OBJECTS; i++)
    cl->clReleaseProgram(built(blanks + MAX_SOURCE_BYTES - i, NULL));
  g_assert_cmpuint(driver.live, ==, MAX_IDLE_OBJECTS);
  next.clBuildProgram = driver.plain.clBuildProgram;
  g_free(close_context());
}

int main(int argc, char **argv) {
  static const Case cases[] = {
      {.name = "/builds/loop", .run = build_in_a_loop, .builds = 2},
      {.name = "/builds/queries", .run = ask_everything, .builds = 1},
      {.name = "/builds/binary", .run = load_the_binary, .builds = 2},
      {.name = "/builds/rebuild", .run = rebuild, .builds = 11},
      {.name = "/builds/rebuild-before-a-loan", .run = rebuild_before_a_loan, .builds = 3},
      {.name = "/builds/failure", .run = fail_to_build, .builds = 2},
      {.name = "/builds/warning", .run = keep_a_warning, .builds = 1},
      {.name = "/builds/compile-and-link", .run = compile_and_link, .builds = 3},
      {.name = "/builds/devices", .run = choose_devices, .builds = 2, .needs_two_devices = TRUE},
      {.name = "/builds/contexts", .run = use_another_context, .builds = 2},
      {.name = "/builds/extra-programs", .run = count_extra_programs, .builds = 1},
      {.name = "/builds/header", .run = change_a_header, .builds = 2},
      {.name = "/builds/variables", .run = have_variables, .builds = 4},
      {.name = "/builds/refused-size", .run = refuse_the_size, .builds = 2},
      {.name = "/builds/unknown-size", .run = fail_to_give_the_size, .builds = 2},
      {.name = "/builds/release-callbacks", .run = watch_releases, .builds = 4},
      {.name = "/builds/later", .run = build_later, .builds = 4},
      {.name = "/builds/out-of-memory", .run = run_out_of_memory, .builds = 1},
  };
  harness_init(&argc, &argv);
  driver_start();
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].name, &cases[i], compare);
  g_test_add_func("/builds/threads", test_threads);
  g_test_add_func("/builds/variables-in-ptx", test_variables_in_ptx);
  g_test_add_func("/builds/budget", test_budget);
  return harness_run();
}

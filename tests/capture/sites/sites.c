/* Stacks, and the choice of the site. */
#include "../recording.h"
#include "capture/symbols/ownership.h"

#include <string.h>

#define WRITE "clEnqueueWriteBuffer"

static void shell(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("set -e; built=$RIFFLE_SITE_SUBJECTS; %s", line);
  assert_outcome(outcome, 0, "");
}

/* Counts calls of this name from 0. */
static const TraceRecord *get_call(const CapturedRun *run, const char *name, guint index) {
  for (guint i = 0; i < run->records->len; i++) {
    const TraceRecord *call = &g_array_index(run->records, TraceRecord, i);
    if (call->kind == RECORD_CALL && g_str_equal(call->name, name) && index-- == 0)
      return call;
  }
  g_error("there are too few calls of %s", name);
}

static const Stack *get_stack(const CapturedRun *run, const TraceRecord *call) {
  const Stack *stack = side_tables_get_stack(run->tables, call->stack);
  g_assert_nonnull(stack_get_site(stack));
  return stack;
}

/* Without a file, the site must have no line either. */
static const Stack *assert_site(const CapturedRun *run, guint write, const char *function, const char *file,
                                const char *module) {
  const TraceRecord *call = get_call(run, WRITE, write);
  const Stack *stack = get_stack(run, call);
  const StackFrame *site = stack_get_site(stack);
  g_autofree char *path = file ? g_build_filename(g_getenv("RIFFLE_SITE_SOURCES"), file, NULL) : NULL;
  g_assert_cmpstr(site->function, ==, function);
  g_assert_cmpstr(site->file, ==, path);
  g_assert_cmpuint(site->line, ==, file ? call->bytes : 0);
  g_assert_cmpstr(site->module, ==, module);
  g_assert_cmpint(site->offset > 0, ==, module != NULL);
  return stack;
}

static void test_lines_of_c(void) {
  shell("cp $built/site-subject app");
  g_autoptr(CapturedRun) run = record("./app open write thread write fork");
  const Stack *inlined = assert_site(run, 0, "inlined_write", "site-subject.c", "app");
  g_assert_cmpuint(inlined->count, ==, 3);
  g_assert_cmpstr(inlined->frames[1].function, ==, "write_twice");
  g_assert_cmpuint(inlined->frames[1].line, ==, get_call(run, WRITE, 1)->bytes - 1);
  g_assert_cmpstr(inlined->frames[2].function, ==, "main");
  assert_site(run, 1, "write_twice", "site-subject.c", "app");
  assert_site(run, 2, "write_in_thread", "site-subject.c", "app");
  g_assert_cmpuint(get_call(run, WRITE, 3)->stack, ==, get_call(run, WRITE, 0)->stack);

  const TraceRecord *in_child = get_call(run, "clFlush", 0);
  g_assert_cmpuint(in_child->process, !=, get_call(run, WRITE, 0)->process);
  g_assert_cmpstr(stack_get_site(get_stack(run, in_child))->function, ==, "start_child");
}

static void test_lines_of_cpp(void) {
  g_autofree char *program = g_build_filename(g_getenv("RIFFLE_SITE_SUBJECTS"), "binding", NULL);
  if (!g_file_test(program, G_FILE_TEST_EXISTS)) {
    g_test_skip("the build found no C++ compiler");
    return;
  }
  shell("cp $built/binding app; objcopy --strip-debug app plain");
  g_autoptr(CapturedRun) run = record("sh -c './app && ./plain'");
  g_assert_cmpint(run->report.exit_code, ==, 0);
  const Stack *stack = assert_site(run, 0, "imaging::Uploader::send", "binding.cpp", "app");
  g_assert_cmpstr(stack->frames[0].function, ==, "cl::CommandQueue::enqueueWriteBuffer");
  /* GCC puts main in one sequence of lines with the static constructors. */
  g_assert_cmpstr(stack->frames[stack->count - 1].function, ==, "main");
  g_assert_cmpuint(stack->frames[stack->count - 1].line, >, 0);
  assert_site(run, 2, "imaging::Uploader::send", NULL, "plain");
  /* The binding releases its default queue by itself, at the exit. */
  const Stack *at_exit = side_tables_get_stack(run->tables, get_call(run, "clReleaseCommandQueue", 0)->stack);
  g_assert_cmpuint(at_exit->site, ==, STACK_NO_SITE);
}

/* The second plugin takes the addresses of the first. */
static void test_libraries_come_and_go(void) {
  shell("mkdir -p own site-packages; cp $built/site-subject app; cp $built/lib*-plugin.so own; "
        "cp own/libsmall-plugin.so site-packages");
  g_autoptr(CapturedRun) run =
      record("./app open own/libsmall-plugin.so own/liblarge-plugin.so site-packages/libsmall-plugin.so");
  assert_site(run, 0, "plugin_write", "plugin.c", "libsmall-plugin.so");
  const Stack *second = assert_site(run, 1, "plugin_write", "plugin.c", "liblarge-plugin.so");
  g_assert_cmpstr(second->frames[1].function, ==, "run_plugin");
  g_assert_cmpstr(stack_get_site(get_stack(run, get_call(run, WRITE, 2)))->function, ==, "run_plugin");
}

static void test_an_installed_program_gives_the_caller(void) {
  shell(
      "mkdir -p env/conda-meta env/bin env/lib; cp $built/site-subject env/bin; cp $built/libsmall-plugin.so env/lib");
  g_autoptr(CapturedRun) run = record("env/bin/site-subject open env/lib/libsmall-plugin.so");
  assert_site(run, 0, "plugin_write", "plugin.c", "libsmall-plugin.so");
}

static void test_stripped_and_separate_debug_files(void) {
  shell("objcopy --strip-all $built/site-subject stripped; objcopy --only-keep-debug $built/site-subject own.debug; "
        "objcopy --add-gnu-debuglink=own.debug stripped linked; "
        "cp own.debug other.debug; objcopy --add-gnu-debuglink=other.debug stripped mislinked; "
        "objcopy --only-keep-debug $built/libsmall-plugin.so other.debug");
  g_autoptr(CapturedRun) run = record("sh -c 'for app in stripped linked mislinked; do ./$app open write; done'");
  assert_site(run, 1, NULL, NULL, "stripped");
  assert_site(run, 3, "write_twice", "site-subject.c", "linked");
  assert_site(run, 5, NULL, NULL, "mislinked");
}

static void test_deleted_and_replaced_programs(void) {
  shell("for app in deleted replaced; do cp $built/site-subject $app; done; cp \"$RIFFLE_SUBJECT\" replacement");
  g_autoptr(CapturedRun) run = record("sh -c './deleted delete open write; ./replaced replace open write'");
  assert_site(run, 1, NULL, NULL, "deleted");
  assert_site(run, 3, NULL, NULL, "replaced");
}

/* The launcher may come too late to read the file that ran, and must then not read the one in its place. */
static void test_a_program_that_is_overwritten_later(void) {
  shell("cp $built/site-subject app");
  g_autoptr(CapturedRun) run =
      record("sh -c 'kill -STOP $PPID; ./app open write; cat \"$RIFFLE_SUBJECT\" >app; kill -CONT $PPID'");
  assert_site(run, 1, NULL, NULL, "app");
}

/* Overwrites `count` bytes from the middle of the section on. */
static void write_damaged_program(const char *name, const char *section, gsize count) {
  g_autofree char *dump = g_strdup_printf("objcopy --dump-section %s=section $built/site-subject %s", section, name);
  shell(dump);
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_assert_true(g_file_get_contents("section", &bytes, &length, NULL));
  for (gsize i = 0; i < MIN(count, length); i++)
    bytes[(length / 2 + i) % length] = (char)(i * 37 + 11);
  harness_write("section", bytes, (gssize)length);
  g_autofree char *update = g_strdup_printf("objcopy --update-section %s=section %s", section, name);
  shell(update);
}

static void test_damaged_debug_sections(void) {
  write_damaged_program("lines", ".debug_line", G_MAXSIZE);
  write_damaged_program("some-lines", ".debug_line", 40);
  write_damaged_program("entries", ".debug_info", G_MAXSIZE);
  write_damaged_program("forms", ".debug_abbrev", G_MAXSIZE);
  write_damaged_program("paths", ".debug_line_str", G_MAXSIZE);
  const char *const programs[] = {"lines", "some-lines", "entries", "forms", "paths"};
  g_autoptr(CapturedRun) run =
      record("sh -c 'for app in lines some-lines entries forms paths; do ./$app open write; done'");
  for (guint i = 0; i < G_N_ELEMENTS(programs); i++)
    assert_site(run, 2 * i + 1, "write_twice", NULL, programs[i]);
}

static void test_reused_descriptors_are_left_alone(void) {
  shell("cp $built/site-subject app; printf 'all of it' >precious");
  g_autoptr(CapturedRun) run = record("./app open reuse deep");
  g_autofree char *contents = harness_dup_contents("precious");
  g_assert_cmpstr(contents, ==, "all of it");
  assert_site(run, 0, "write_from_deep", "site-subject.c", "app");
}

static void assert_lines_of_python(const char *interpreter) {
  g_autofree char *line = g_strdup_printf("PYTHONPATH=site-packages '%s' -B -c 'import os, runpy; "
                                          "runpy.run_path(os.environ[\"RIFFLE_SITE_SOURCES\"] + \"/script.py\")'",
                                          interpreter);
  g_autoptr(CapturedRun) run = record(line);
  g_assert_cmpstr(run->output->str, ==, "");
  /* Before 3.11, a method's name lacks its class. */
  const char *method = stack_get_site(get_stack(run, get_call(run, WRITE, 0)))->function;
  g_assert_true(g_str_equal(method, "Sender.__init__") || g_str_equal(method, "__init__"));
  const Stack *often_run = assert_site(run, 99, method, "script.py", NULL);
  g_assert_cmpstr(often_run->frames[often_run->site - 1].function, ==, "write");
  g_assert_cmpstr(often_run->frames[often_run->site + 1].function, ==, "<module>");
  assert_site(run, 100, "größe_转换", "script.py", NULL);
  assert_site(run, 101, "generate", "script.py", NULL);
  assert_site(run, 102, "<lambda>", "script.py", NULL);
  assert_site(run, 103, "<module>", "script.py", NULL);
}

/* RIFFLE_PYTHONS may list the interpreters to try, with colons between them. */
static void test_lines_of_python(void) {
  if (harness_skips_sanitized("Python cannot load a layer that is built with a sanitizer"))
    return;
  shell("mkdir -p site-packages; cp \"$RIFFLE_SITE_SOURCES/wrapper.py\" site-packages");
  const char *listed = g_getenv("RIFFLE_PYTHONS");
  g_auto(GStrv) interpreters = g_strsplit(listed ? listed : "/usr/bin/python3", ":", -1);
  for (gsize i = 0; interpreters[i]; i++)
    assert_lines_of_python(interpreters[i]);
}

static void test_whose_a_file_is(void) {
  const struct {
    const char *path;
    CodeOwner owner;
  } cases[] = {
      {"/home/ann/blur/lib/libblur.so", OWNER_USER},
      {"/home/ann/blur/include/blur.hpp", OWNER_USER},
      {"/home/ann/caf\xe9/\xf0", OWNER_USER},
      {"/usr/src/app/main.py", OWNER_USER},
      {"/opt/app/main.py", OWNER_UNSURE},
      {"<string>", OWNER_STRING},
      {"/usr/lib/x86_64-linux-gnu/libclblast.so.1", OWNER_INSTALLED},
      {"/usr/include/viennacl/vector.hpp", OWNER_INSTALLED},
      {"/home/ann/.venv/lib/python3.12/site-packages/cv2/cv2.abi3.so", OWNER_INSTALLED},
      {"/home/ann/.pyenv/versions/3.12.1/lib/python3.12/threading.py", OWNER_INSTALLED},
      {"<frozen importlib._bootstrap>", OWNER_INSTALLED},
      {"/home/ann/blur/third-party/CL/opencl.hpp", OWNER_BINDING},
      {"/usr/lib/python3/dist-packages/pyopencl/array.py", OWNER_BINDING},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpint(owner_of_path(cases[i].path), ==, cases[i].owner);
  g_assert_cmpint(owner_of_function("cl::Buffer::Buffer"), ==, OWNER_BINDING);
  g_assert_cmpint(owner_of_function("cloud::render"), ==, OWNER_USER);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/sites/lines-of-c", test_lines_of_c);
  g_test_add_func("/sites/lines-of-cpp", test_lines_of_cpp);
  g_test_add_func("/sites/libraries-come-and-go", test_libraries_come_and_go);
  g_test_add_func("/sites/an-installed-program-gives-the-caller", test_an_installed_program_gives_the_caller);
  g_test_add_func("/sites/stripped-and-separate-debug-files", test_stripped_and_separate_debug_files);
  g_test_add_func("/sites/deleted-and-replaced-programs", test_deleted_and_replaced_programs);
  g_test_add_func("/sites/a-program-that-is-overwritten-later", test_a_program_that_is_overwritten_later);
  g_test_add_func("/sites/damaged-debug-sections", test_damaged_debug_sections);
  g_test_add_func("/sites/reused-descriptors-are-left-alone", test_reused_descriptors_are_left_alone);
  g_test_add_func("/sites/lines-of-python", test_lines_of_python);
  g_test_add_func("/sites/whose-a-file-is", test_whose_a_file_is);
  return harness_run();
}

/* What the layer records, on PoCL and over the simulated card. */
#include "device/opencl.h"
#include "recording.h"
#include "support/units.h"

#define WRITE "clEnqueueWriteBuffer"

typedef struct {
  const char *name;
  guint64 bytes;
  Activity activity;
  Traffic traffic;
} Expected;

/* The list ends with a NULL name. */
static void assert_commands(const CapturedRun *recording, const Expected *expected) {
  guint count = 0;
  for (; expected->name; expected++, count++) {
    const TraceRecord *call = find_call(recording, expected->name, expected->bytes);
    g_assert_cmpstr(activity_name(call->activity), ==, activity_name(expected->activity));
    g_assert_cmpstr(traffic_name(call->traffic), ==, traffic_name(expected->traffic));
    g_assert_cmpuint(call->queue, ==, 1);
    const guint64 *stamps = find_completion(recording, call)->stamps;
    g_assert_true(stamps[STAMP_QUEUED] > 0 && stamps[STAMP_END] >= stamps[STAMP_QUEUED]);
  }
  g_assert_cmpuint(recording->report.commands, ==, count);
}

static void test_buffers(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject buffers");
  assert_commands(recording, (Expected[]){{WRITE, 4096, ACTIVITY_WRITE, TRAFFIC_UPLOAD},
                                          {"clEnqueueFillBuffer", 2048},
                                          {"clEnqueueCopyBuffer", 1024, ACTIVITY_COPY},
                                          {"clEnqueueReadBuffer", 1025, ACTIVITY_READ, TRAFFIC_DOWNLOAD},
                                          {"clEnqueueWriteBufferRect", 128, ACTIVITY_WRITE, TRAFFIC_UPLOAD},
                                          {"clEnqueueCopyBufferRect", 128, ACTIVITY_COPY},
                                          {"clEnqueueReadBufferRect", 128, ACTIVITY_READ, TRAFFIC_DOWNLOAD},
                                          {"clEnqueueMigrateMemObjects", 8192},
                                          {"clEnqueueMapBuffer", 100, ACTIVITY_MAP},
                                          {"clEnqueueMapBuffer", 200, ACTIVITY_MAP},
                                          {"clEnqueueUnmapMemObject", 200, ACTIVITY_UNMAP},
                                          {"clEnqueueUnmapMemObject", 100, ACTIVITY_UNMAP},
                                          {NULL}});
  const TraceRecord *copy = find_call(recording, "clEnqueueCopyBuffer", 1024);
  g_assert_cmpuint(copy->other_buffer, ==, find_call(recording, "clCreateBuffer", 4096)->id);
  g_assert_cmpuint(copy->buffer, ==, find_call(recording, "clEnqueueFillBuffer", 2048)->buffer);
  g_assert_cmpuint(find_call(recording, "clEnqueueUnmapMemObject", 100)->flags, ==, CL_MAP_READ);
  g_assert_true(find_call(recording, WRITE, 4096)->blocking && !copy->blocking);
}

static void test_images(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject images");
  assert_commands(recording, (Expected[]){{"clEnqueueFillImage", 512},
                                          {"clEnqueueWriteImage", 512, ACTIVITY_WRITE, TRAFFIC_UPLOAD},
                                          {"clEnqueueCopyImage", 512, ACTIVITY_COPY},
                                          {"clEnqueueCopyImageToBuffer", 512, ACTIVITY_COPY},
                                          {"clEnqueueCopyBufferToImage", 512, ACTIVITY_COPY},
                                          {"clEnqueueReadImage", 512, ACTIVITY_READ, TRAFFIC_DOWNLOAD},
                                          {"clEnqueueMapImage", 512, ACTIVITY_MAP},
                                          {"clEnqueueUnmapMemObject", 512, ACTIVITY_UNMAP},
                                          {NULL}});
  g_assert_cmpint(find_call(recording, "clCreateImage", 1024)->activity, ==, ACTIVITY_ALLOCATE);
  g_assert_cmpint(find_call(recording, "clCreateImage2D", 1024)->activity, ==, ACTIVITY_ALLOCATE);
}

static void test_svm(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject svm");
  assert_commands(recording, (Expected[]){{"clEnqueueSVMMemFill", 2048},
                                          {"clEnqueueSVMMemcpy", 300, ACTIVITY_WRITE, TRAFFIC_UPLOAD},
                                          {"clEnqueueSVMMemcpy", 200, ACTIVITY_COPY},
                                          {"clEnqueueSVMMemcpy", 100, ACTIVITY_READ, TRAFFIC_DOWNLOAD},
                                          {"clEnqueueSVMMap", 256, ACTIVITY_MAP},
                                          {"clEnqueueSVMUnmap", 256, ACTIVITY_UNMAP},
                                          {"clEnqueueSVMMigrateMem", 4096},
                                          {"clEnqueueSVMFree", 0},
                                          {NULL}});
  guint64 first = find_call(recording, "clSVMAlloc", 4096)->id;
  g_assert_cmpuint(find_call(recording, "clEnqueueSVMMemcpy", 300)->buffer, ==, first);
  g_assert_cmpuint(find_call(recording, "clSVMFree", 4096)->buffer, ==, first);
  g_assert_cmpint(find_call(recording, "clEnqueueSVMFree", 2048)->activity, ==, ACTIVITY_RELEASE);
}

static void test_kernels(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject kernels");
  g_assert_cmpuint(recording->report.commands, ==, 6);
  g_assert_cmpstr(find_call(recording, "clEnqueueNDRangeKernel", 0)->label, ==, "add_one");
  g_assert_cmpstr(find_call(recording, "clEnqueueTask", 0)->label, ==, "add_one");
  g_assert_cmpint(find_call(recording, "clBuildProgram", 0)->activity, ==, ACTIVITY_BUILD);
  g_assert_cmpint(find_call(recording, "clGetProgramInfo", 0)->activity, ==, ACTIVITY_BUILD);
  g_assert_false(find_call(recording, "clEnqueueBarrier", 0)->enqueued);
  g_assert_cmpuint(find_call(recording, "clFlush", 0)->queue, ==, 1);
  g_assert_true(find_call(recording, "clFinish", 0)->blocking);
}

static void test_pointers(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject pointers");
  const char *const classes[] = {"heap", "misaligned", "pinned", "pinned", "pinned", "heap"};
  for (gsize i = 0; i < G_N_ELEMENTS(classes); i++)
    g_assert_cmpstr(pointer_class_name(record_get_pointer_class(find_call(recording, WRITE, i + 1))), ==, classes[i]);
  g_assert_cmpint(find_call(recording, WRITE, 4)->memory, ==, MEMORY_ALLOC_HOST);
  g_assert_cmpint(find_call(recording, WRITE, 5)->memory, ==, MEMORY_USE_HOST);
  g_autoptr(Outcome) wrapped = harness_shell("grep clCreateBuffer " RECORDING_JSON " | grep -o 'host_pointer[^,]*'");
  g_assert_cmpstr(wrapped->out, ==, "host_pointer\":\"pinned\"\nhost_pointer\":\"misaligned\"\n");
}

static void test_host_only_buffers(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("simcard RIFFLE_SIMCARD_SETTINGS=pose=nvidia subject host-only");
  assert_commands(recording, (Expected[]){{"clEnqueueMapBuffer", 4096, ACTIVITY_MAP},
                                          {WRITE, 4096, ACTIVITY_WRITE, TRAFFIC_UPLOAD},
                                          {"clEnqueueUnmapMemObject", 4096, ACTIVITY_UNMAP},
                                          {"clEnqueueCopyBuffer", 100, ACTIVITY_COPY, TRAFFIC_UPLOAD},
                                          {"clEnqueueCopyBuffer", 200, ACTIVITY_COPY, TRAFFIC_DOWNLOAD},
                                          {NULL}});
  g_assert_cmpint(find_call(recording, WRITE, 4096)->memory, ==, MEMORY_VENDOR_PINNED);
  const TraceRecord *download = find_call(recording, "clEnqueueCopyBuffer", 200);
  g_assert_cmpint(download->memory, ==, MEMORY_VENDOR_PINNED);
  g_assert_cmpuint(download->other_buffer, ==, find_call(recording, "clCreateBufferNV", 4096)->id);
}

static void test_only_the_last_release_counts(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject references");
  g_assert_cmpuint(count_records(recording, RECORD_CALL, "clReleaseMemObject"), ==, 2);
  g_assert_cmpuint(count_records(recording, RECORD_CALL, "clReleaseCommandQueue"), ==, 1);
  const TraceRecord *release = find_call(recording, "clReleaseMemObject", 4096);
  const TraceRecord *write = find_call(recording, WRITE, 256);
  g_assert_true(release->buffer == write->buffer && release->begin > write->end);
}

static void test_threads_and_devices(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("'POCL_DEVICES=pthread pthread' subject threads 500");
  g_assert_cmpuint(recording->report.commands, ==, 2000);
  g_assert_cmpuint(count_records(recording, RECORD_DEVICE, NULL), ==, 2);
  g_assert_cmpuint(count_records(recording, RECORD_QUEUE, NULL), ==, 5);
  TraceRecord newest[6] = {0};
  for (guint i = 0; i < recording->records->len; i++) {
    const TraceRecord *call = &g_array_index(recording->records, TraceRecord, i);
    if (call->enqueued)
      newest[call->queue] = *call;
    if (call->waits[0] && call->kind == RECORD_CALL)
      g_assert_true(call->waits[0] == newest[call->queue].id && call->thread == newest[call->queue].thread);
  }
  g_assert_cmpuint(newest[2].device + newest[3].device + newest[4].device + newest[5].device, ==, 2);
}

static void test_children(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("POCL_DEVICES=basic subject children 1");
  g_assert_cmpuint(recording->report.processes, ==, 3);
  g_assert_cmpuint(count_records(recording, RECORD_PROCESS, "capture-subject"), ==, 3);
  const TraceRecord *writes[] = {find_call(recording, WRITE, 1), find_call(recording, WRITE, 2),
                                 find_call(recording, WRITE, 8)};
  for (gsize i = 0; i < 3; i++) {
    const TraceRecord *one = writes[i];
    const TraceRecord *other = writes[(i + 1) % 3];
    g_assert_true(one->process != other->process && one->queue != other->queue && one->buffer != other->buffer);
    g_assert_cmpuint(one->thread, ==, one->process);
  }
}

static void test_children_keep_both_layers(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("simcard subject children");
  g_assert_cmpuint(recording->report.processes, ==, 2);
  g_assert_cmpuint(recording->report.commands, ==, 4);
}

static void test_wait_lists(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("simcard subject waits");
  const TraceRecord *long_list = find_call(recording, WRITE, 10);
  const guint64 newest[TRACE_MAX_WAITS] = {find_call(recording, WRITE, 4)->id, find_call(recording, WRITE, 6)->id};
  g_assert_cmpmem(long_list->waits, sizeof newest, newest, sizeof newest);
  g_assert_cmpuint(long_list->wait_count, ==, 6);
  const TraceRecord *chained = find_call(recording, WRITE, 11);
  g_assert_cmpuint(chained->waits[0], ==, find_call(recording, WRITE, 1)->id);
  const TraceRecord *wait = find_call(recording, "clWaitForEvents", 0);
  g_assert_true(wait->waits[0] == chained->id && wait->queue == 2 && wait->wait_count == 0);
}

static void test_out_of_order(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject out-of-order");
  const TraceRecord *first = find_completion(recording, find_call(recording, WRITE, 1));
  const TraceRecord *second = find_completion(recording, find_call(recording, WRITE, 2));
  g_assert_cmpuint(second->stamps[STAMP_END], <=, first->stamps[STAMP_START]);
}

static void test_stamps_are_the_drivers(void) {
  g_autoptr(CapturedRun) recording = record("subject held-back");
  g_autoptr(GString) ends = g_string_new(NULL);
  for (guint64 bytes = 1; bytes <= 3; bytes++)
    g_string_append_printf(ends, "%" G_GUINT64_FORMAT "\n",
                           find_completion(recording, find_call(recording, WRITE, bytes))->stamps[STAMP_END]);
  g_assert_cmpstr(ends->str, ==, recording->output->str);
}

static void test_failures(void) {
  g_autoptr(CapturedRun) recording = record("subject failures");
  g_assert_cmpint(recording->report.exit_code, ==, 0);
  g_assert_cmpint(find_call(recording, "clCreateBuffer", 0)->status, ==, CL_INVALID_BUFFER_SIZE);
  const TraceRecord *refused = find_call(recording, WRITE, 4096);
  g_assert_true(refused->status == CL_INVALID_VALUE && !refused->enqueued);
  g_assert_cmpint(find_completion(recording, find_call(recording, WRITE, 1))->status, <, 0);
  g_assert_cmpuint(find_completion(recording, find_call(recording, WRITE, 2))->stamps[STAMP_END], >, 0);
}

static void test_callbacks_may_call_opencl(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("subject callbacks 200");
  g_assert_cmpuint(recording->report.commands, ==, 400);
}

static void test_profiling_stays_hidden(void) {
  g_autoptr(Outcome) bare = harness_shell("\"$RIFFLE_SUBJECT\" queries");
  g_autoptr(CapturedRun) recording = record("subject queries");
  g_assert_cmpstr(recording->output->str, ==, bare->out);
  g_assert_cmpuint(recording->report.commands, ==, 5);
}

static void test_nothing_is_flushed(void) {
  g_autoptr(CapturedRun) recording = record_cleanly("simcard subject unflushed");
  g_assert_cmpuint(recording->report.commands, ==, 1);
}

static void test_a_hidden_copy_shows_on_the_host_clock(void) {
  g_autoptr(CapturedRun) recording =
      record_cleanly("simcard RIFFLE_SIMCARD_SETTINGS=hide_copy=1,link=16M subject unmap 4");
  const TraceRecord *unmap = find_call(recording, "clEnqueueUnmapMemObject", 4 * MIB);
  const guint64 *stamps = find_completion(recording, unmap)->stamps;
  g_assert_cmpuint(stamps[STAMP_END] - stamps[STAMP_START], ==, 2);
  g_assert_cmpint(unmap->traffic, ==, TRAFFIC_UPLOAD);
  g_assert_cmpint(find_call(recording, "clFinish", 0)->end - unmap->begin, >=, NS_PER_SECOND / 4);
}

static void test_it_links_only_libc_and_libunwind(void) {
  g_autoptr(Outcome) needed =
      harness_shell("readelf -d \"$RIFFLE_LAYER\" | grep -o 'library: .*' | grep -v 'san\\.so'");
  g_assert_true(g_regex_match_simple("^(library: \\[(libc\\.|libunwind\\.|ld-linux).*\n)+$", needed->out, 0, 0));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/layer/buffers", test_buffers);
  g_test_add_func("/layer/images", test_images);
  g_test_add_func("/layer/svm", test_svm);
  g_test_add_func("/layer/kernels", test_kernels);
  g_test_add_func("/layer/pointers", test_pointers);
  g_test_add_func("/layer/host-only-buffers", test_host_only_buffers);
  g_test_add_func("/layer/only-the-last-release-counts", test_only_the_last_release_counts);
  g_test_add_func("/layer/threads-and-devices", test_threads_and_devices);
  g_test_add_func("/layer/children", test_children);
  g_test_add_func("/layer/children-keep-both-layers", test_children_keep_both_layers);
  g_test_add_func("/layer/wait-lists", test_wait_lists);
  g_test_add_func("/layer/out-of-order", test_out_of_order);
  g_test_add_func("/layer/stamps-are-the-drivers", test_stamps_are_the_drivers);
  g_test_add_func("/layer/failures", test_failures);
  g_test_add_func("/layer/callbacks-may-call-opencl", test_callbacks_may_call_opencl);
  g_test_add_func("/layer/profiling-stays-hidden", test_profiling_stays_hidden);
  g_test_add_func("/layer/nothing-is-flushed", test_nothing_is_flushed);
  g_test_add_func("/layer/a-hidden-copy-shows-on-the-host-clock", test_a_hidden_copy_shows_on_the_host_clock);
  g_test_add_func("/layer/it-links-only-libc-and-libunwind", test_it_links_only_libc_and_libunwind);
  return harness_run();
}

/* A program that fills the card to the last byte still runs, though the cures had taken some of its memory. */
#include "cured-card.h"

#define CARD_MIB 128
#define BUFFER_BYTES (8 * MIB)

typedef enum {
  BY_BLOCKING_WRITE,
  BY_WRITE,
  BY_FILL,
  BY_COPY_HOST_PTR,
} FirstUse;

typedef struct {
  const char *path;
  FirstUse first_use;
  guint taken_mib; /* by another process, which the layer cannot see */
} Case;

static guint8 bytes[BUFFER_BYTES];

static cl_mem new_buffer(FirstUse first_use, guint8 value) {
  memset(bytes, value, sizeof bytes);
  if (first_use == BY_COPY_HOST_PTR)
    return card_context_buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes);
  cl_mem buffer = card_context_buffer(CL_MEM_READ_WRITE, sizeof bytes, NULL);
  if (first_use == BY_FILL)
    assert_cl(clEnqueueFillBuffer(card.queue, buffer, &value, 1, 0, sizeof bytes, 0, NULL, NULL));
  else
    assert_cl(clEnqueueWriteBuffer(card.queue, buffer, first_use == BY_BLOCKING_WRITE, 0, sizeof bytes, bytes, 0, NULL,
                                   NULL));
  assert_cl(clFinish(card.queue));
  return buffer;
}

/* Afterwards there is a ring, a kept buffer and a kernel that scatters, each with memory on the card. */
static void set_cures_to_work(void) {
  for (gsize moved = 0; moved <= STAGE_START_BYTES; moved += BUFFER_BYTES) {
    cl_mem buffer = new_buffer(BY_BLOCKING_WRITE, 0);
    for (gsize offset = 0; moved == 0 && offset < SMALL; offset += 2)
      assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, offset, 1, bytes, 0, NULL, NULL));
    assert_cl(clFinish(card.queue));
    g_ptr_array_remove(card.buffers, buffer);
  }
  SimcardState state = simcard_state();
  g_assert_true(state.pinned_bytes > 0 || g_get_num_processors() == 1);
  g_assert_cmpuint(state.device_bytes - state.pinned_bytes, >, BUFFER_BYTES);
  g_assert_cmpuint(state.live[SIMCARD_KERNEL], ==, 1);
}

static int fill_card(const void *data) {
  const Case *it = data;
  card_context_open("memory=" G_STRINGIFY(CARD_MIB) "M");
  set_cures_to_work();
  guint64 room = (CARD_MIB - it->taken_mib) * MIB;
  g_autofree char *settings = g_strdup_printf("memory=%" G_GUINT64_FORMAT, room);
  simcard_configure(settings);
  for (guint i = 0; i < room / BUFFER_BYTES; i++)
    new_buffer(it->first_use, i + 1);
  for (guint i = 0; i < card.buffers->len; i++) {
    assert_cl(clEnqueueReadBuffer(card.queue, card.buffers->pdata[i], CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    g_assert_true(bytes[0] == i + 1 && memcmp(bytes, bytes + 1, sizeof bytes - 1) == 0);
  }
  g_assert_cmpuint(simcard_state().device_bytes, ==, room);

  /* One buffer too many gets the card's own answer. */
  cl_mem extra = card_context_buffer(CL_MEM_READ_WRITE, sizeof bytes, NULL);
  g_assert_cmpint(card_context_write(extra, bytes, sizeof bytes, NULL), ==, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  card_context_close();
  return 0;
}

static void test_case(const void *data) {
  g_assert_cmpint(cured_card_fork(fill_card, data), ==, 0);
}

/* The layer cannot tell this failure from one that came just before another thread gave the cures' memory back. */
static int fail_after_giving_back(const void *data) {
  card_context_open("memory=" G_STRINGIFY(CARD_MIB) "M");
  set_cures_to_work();
  cl_mem buffer = NULL;
  for (guint i = 0; i < CARD_MIB * MIB / BUFFER_BYTES; i++)
    buffer = new_buffer(BY_BLOCKING_WRITE, i);
  g_assert_cmpuint(simcard_state().pinned_bytes, ==, 0);
  simcard_configure("fail=1,fail_status=-4");
  assert_cl(clEnqueueWriteBuffer(card.queue, buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
  g_assert_true(simcard_state().failure_fired);
  card_context_close();
  return 0;
}

static void test_failure_after_giving_back(void) {
  g_assert_cmpint(cured_card_fork(fail_after_giving_back, NULL), ==, 0);
}

int main(int argc, char **argv) {
  static const Case cases[] = {
      {.path = "/crowded/alone/write", .first_use = BY_WRITE},
      {.path = "/crowded/alone/copy-host-ptr", .first_use = BY_COPY_HOST_PTR},
      {.path = "/crowded/shared/blocking-write", .first_use = BY_BLOCKING_WRITE, .taken_mib = 80},
      {.path = "/crowded/shared/write", .first_use = BY_WRITE, .taken_mib = 80},
      {.path = "/crowded/shared/fill", .first_use = BY_FILL, .taken_mib = 80},
      {.path = "/crowded/shared/copy-host-ptr", .first_use = BY_COPY_HOST_PTR, .taken_mib = 80},
  };
  cured_card_init_for_forks(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], test_case);
  g_test_add_func("/crowded/failure-after-giving-back", test_failure_after_giving_back);
  return harness_run();
}

#include "card.h"

#include "object.h"
#include "support/units.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

Card card;
_Thread_local const char *current_call;
_Thread_local guint callback_depth;

/* Not GLib's, which ThreadSanitizer cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static GString *violations;

void card_lock(void) {
  pthread_mutex_lock(&lock);
}

void card_unlock(void) {
  pthread_mutex_unlock(&lock);
}

void card_wait(gint64 deadline) {
  struct timespec until = {deadline / NS_PER_SECOND, deadline % NS_PER_SECOND};
  if (deadline)
    pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until);
  else
    pthread_cond_wait(&changed, &lock);
}

void card_wake(void) {
  pthread_cond_broadcast(&changed);
}

void card_wait_for(pthread_cond_t *condition) {
  pthread_cond_wait(condition, &lock);
}

void callback_begin(void) {
  callback_depth++;
  card_unlock();
}

void callback_end(void) {
  card_lock();
  callback_depth--;
}

G_GNUC_PRINTF(1, 0) static void report(const char *format, va_list arguments) {
  gsize start = violations->len;
  g_string_append_printf(violations, "simcard: %s: ", current_call);
  g_string_append_vprintf(violations, format, arguments);
  g_string_append_c(violations, '\n');
  fputs(violations->str + start, stderr);
  card.state.violations++;
}

cl_int violation(cl_int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(format, arguments);
  va_end(arguments);
  return status;
}

cl_int bad_call(cl_int status, const char *format, ...) {
  if (card.settings.bad_calls)
    return status;
  va_list arguments;
  va_start(arguments, format);
  report(format, arguments);
  va_end(arguments);
  return status;
}

cl_int call_begin(const char *name) {
  card_lock();
  current_call = name;
  guint64 number = ++card.state.calls;
  if (number == card.settings.fail_for_good) {
    card.lost = TRUE;
    card_wake();
  }
  if (!card.lost && number != card.settings.fail)
    return CL_SUCCESS;
  card.state.failure_fired = TRUE;
  while (card.lost && card.running > 0)
    card_wait(0);
  return card.settings.fail_status;
}

void call_end(const cl_int *fault) {
  objects_bury();
  card_unlock();
}

cl_int call_count(const char *name) {
  CALL(name);
  return fault;
}

void *created(void *result, cl_int status, cl_int *status_out) {
  if (status_out)
    *status_out = status;
  return status == CL_SUCCESS ? result : NULL;
}

cl_int reply_bytes(Reply reply, const void *value, size_t size) {
  if (reply.value && reply.room < size)
    return CL_INVALID_VALUE;
  if (reply.value && size > 0)
    memcpy(reply.value, value, size);
  if (reply.size)
    *reply.size = size;
  return CL_SUCCESS;
}

/* A lost card's queues drop their commands, and with them their buffers, in their own time. */
static void lock_when_settled(void) {
  card_lock();
  while (card.lost && card.pending > 0)
    card_wait(0);
}

static void restart_calls(void) {
  memset(card.link_free_at, 0, sizeof card.link_free_at);
  card.lost = FALSE;
  card.state.calls = 0;
  card.state.failure_fired = FALSE;
}

void simcard_install(void) {
  Dl_info library;
  g_assert_true(dladdr(&card, &library));
  g_setenv("OPENCL_LAYERS", library.dli_fname, TRUE);
}

void simcard_configure(const char *settings) {
  lock_when_settled();
  card.settings = settings_parse(settings);
  restart_calls();
  g_string_truncate(violations, 0);
  card.state.violations = 0;
  card.state.spilled_bytes = 0;
  card.state.device_bytes_peak = card.state.device_bytes;
  card.state.live[SIMCARD_MAPPING] -= card.abandoned_mappings;
  card.abandoned_mappings = 0;
  card_unlock();
}

void simcard_fail(guint64 nth, gboolean for_good) {
  lock_when_settled();
  restart_calls();
  card.settings.fail = nth;
  card.settings.fail_for_good = for_good ? nth : 0;
  card_unlock();
}

/* A card that no call goes through has no violations or leaks, so a test would pass with nothing checked. */
static void require_loaded(void) {
  /* The loader opens its layers at the first call. */
  if (!card.is_loaded)
    clGetPlatformIDs(0, NULL, &(cl_uint){0});
  if (!card.is_loaded)
    g_error("the simulated card is absent: this OpenCL loader did not load it from OPENCL_LAYERS");
}

SimcardState simcard_state(void) {
  require_loaded();
  lock_when_settled();
  SimcardState state = card.state;
  card_unlock();
  for (SimcardKind kind = 0; kind < SIMCARD_KINDS; kind++)
    state.live_objects += state.live[kind];
  return state;
}

char *simcard_dup_violations(void) {
  require_loaded();
  card_lock();
  char *text = g_strdup(violations->str);
  card_unlock();
  return text;
}

char *simcard_dup_live(void) {
  SimcardState state = simcard_state();
  GString *text = g_string_new(NULL);
  for (SimcardKind kind = 0; kind < SIMCARD_KINDS; kind++)
    if (state.live[kind] > 0)
      g_string_append_printf(text, "%s%ss: %u", text->len ? ", " : "", object_noun(kind), state.live[kind]);
  return g_string_free(text, FALSE);
}

__attribute__((constructor)) static void power_on(void) {
  violations = g_string_new(NULL);
  simcard_configure(g_getenv("RIFFLE_SIMCARD_SETTINGS"));
}

__attribute__((destructor)) static void report_leaks(void) {
  if (!card.is_loaded)
    return;
  g_autofree char *live = simcard_dup_live();
  if (*live)
    fprintf(stderr, "simcard: never released: %s\n", live);
}

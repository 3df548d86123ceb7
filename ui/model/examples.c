#include "model/examples.h"

#include <glib/gstdio.h>

#define FOLDER "/riffle/examples/"

GKeyFile *examples_dup_list(void) {
  g_autoptr(GBytes) bytes = g_resources_lookup_data(FOLDER "examples.ini", 0, NULL);
  GKeyFile *list = g_key_file_new();
  g_key_file_load_from_bytes(list, bytes, 0, NULL);
  return list;
}

/* The reader takes only files. */
static Trace *load_resource(const char *resource, GCancellable *cancellable, GError **error) {
  g_autoptr(GBytes) bytes = g_resources_lookup_data(resource, 0, error);
  g_autofree char *path = NULL;
  int file = bytes ? g_file_open_tmp("riffle-example-XXXXXX", &path, error) : -1;
  if (file < 0)
    return NULL;
  g_close(file, NULL);
  Trace *trace = NULL;
  if (g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), 0, 0600, error))
    trace = trace_load(path, TRACE_DEFAULT_CAPACITY, NULL, cancellable, error);
  g_unlink(path);
  return trace;
}

Recording *example_load(const char *name, gboolean cured, GCancellable *cancellable, GError **error) {
  const char *state = cured ? "cured" : "slow";
  g_autofree char *resource = g_strdup_printf(FOLDER "%s-%s.json.gz", name, state);
  g_autoptr(Trace) trace = load_resource(resource, cancellable, error);
  if (!trace)
    return NULL;
  g_autoptr(GKeyFile) list = examples_dup_list();
  g_autofree char *subject = g_key_file_get_string(list, name, "title", NULL);
  g_autofree char *card = g_key_file_get_string(list, name, "card", NULL);
  g_autofree char *title = g_strdup_printf("%s, %s, on %s", subject, state, card);
  Recording *recording = recording_new(title, trace);
  recording->link = (LinkRate){g_key_file_get_double(list, name, "upload", NULL),
                               g_key_file_get_double(list, name, "download", NULL)};
  return recording;
}

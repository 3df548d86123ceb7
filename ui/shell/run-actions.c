#include "shell/run-actions.h"

#include "match/match-page.h"
#include "record/trace-page.h"
#include "record/unsaved.h"
#include "runs/run-questions.h"

/* Gets one recording, or two. */
typedef void (*UseFunc)(Workbench *window, Recording **recordings);

/* An action that waits for its traces to be read. */
typedef struct {
  GWeakRef window;
  UseFunc use;
  RunEntry *entries[2];
  Recording *recordings[2];
} Request;

static Page *get_match_page(Workbench *window) {
  return workbench_get_page(window, "Match");
}

static TracePage *get_trace_page(Workbench *window) {
  return RIFFLE_TRACE_PAGE(workbench_get_page(window, "Trace"));
}

static RunStore *get_store(Workbench *window) {
  return page_get_session(get_match_page(window))->runs;
}

static Page *get_front_page(Workbench *window) {
  GtkWidget *stack = gtk_widget_get_parent(GTK_WIDGET(get_match_page(window)));
  return RIFFLE_PAGE(adw_view_stack_get_visible_child(ADW_VIEW_STACK(stack)));
}

static void toast(Workbench *window, const char *text) {
  g_signal_emit_by_name(get_front_page(window), "toast", text);
}

static void on_failed(Workbench *window, const char *text) {
  notices_add_warning(page_get_notices(get_front_page(window)), text);
}

/* Another window may have deleted it while its menu was open. */
static RunEntry *find_entry(Workbench *window, const char *id) {
  RunEntry *entry = run_store_find(get_store(window), id);
  if (!entry)
    toast(window, "That run has been deleted");
  return entry;
}

static void request_free(Request *request) {
  g_weak_ref_clear(&request->window);
  for (guint i = 0; i < G_N_ELEMENTS(request->entries); i++) {
    g_clear_object(&request->entries[i]);
    g_clear_object(&request->recordings[i]);
  }
  g_free(request);
}

static void on_loaded(GObject *store, GAsyncResult *result, gpointer data) {
  Request *request = data;
  guint index = request->recordings[0] ? 1 : 0;
  g_autoptr(GError) error = NULL;
  request->recordings[index] = run_store_load_finish(RIFFLE_RUN_STORE(store), result, &error);
  if (!error && index == 0 && request->entries[1]) {
    run_store_load(RIFFLE_RUN_STORE(store), request->entries[1], on_loaded, request);
    return;
  }
  g_autoptr(Workbench) window = g_weak_ref_get(&request->window);
  gboolean is_open = window && gtk_widget_get_realized(GTK_WIDGET(window));
  if (is_open && error) {
    g_autofree char *heading = run_entry_dup_heading(request->entries[index]);
    g_prefix_error(&error, "The trace of “%s” cannot be read: ", heading);
    notices_add_error(page_get_notices(get_front_page(window)), error);
  } else if (is_open) {
    request->use(window, request->recordings);
  }
  request_free(request);
}

/* `second_id` may be NULL. */
static void load(Workbench *window, const char *first_id, const char *second_id, UseFunc use) {
  RunEntry *first = find_entry(window, first_id), *second = first && second_id ? find_entry(window, second_id) : NULL;
  if (!first || (second_id && !second))
    return;
  Request *request = g_new(Request, 1);
  *request = (Request){.use = use, .entries = {g_object_ref(first), second ? g_object_ref(second) : NULL}};
  g_weak_ref_init(&request->window, window);
  run_store_load(get_store(window), first, on_loaded, request);
}

static void open_recording(Workbench *window, Recording **recordings) {
  trace_page_open_kept(get_trace_page(window), recordings[0]);
}

static void save_recording(Workbench *window, Recording **recordings) {
  recording_save_as(recordings[0], get_front_page(window));
}

static void compare_recordings(Workbench *window, Recording **recordings) {
  g_signal_emit_by_name(get_front_page(window), "paired", recordings[0], recordings[1]);
}

static void on_open(GSimpleAction *action, GVariant *id, gpointer window) {
  load(window, g_variant_get_string(id, NULL), NULL, open_recording);
}

static void on_save(GSimpleAction *action, GVariant *id, gpointer window) {
  load(window, g_variant_get_string(id, NULL), NULL, save_recording);
}

static void on_compare(GSimpleAction *action, GVariant *ids, gpointer window) {
  const char *first = NULL, *second = NULL;
  g_variant_get(ids, "(&s&s)", &first, &second);
  load(window, first, second, compare_recordings);
}

static void on_restore(GSimpleAction *action, GVariant *id, gpointer window) {
  const RunEntry *entry = find_entry(window, g_variant_get_string(id, NULL));
  if (!entry)
    return;
  if (entry->program.command) {
    trace_page_restore(get_trace_page(window), &entry->program);
  } else if (entry->spec) {
    match_page_restore(RIFFLE_MATCH_PAGE(get_match_page(window)), entry->spec);
  } else {
    on_failed(window, "That run has a setting that this Riffle does not know, so none was restored.");
    return;
  }
  toast(window, "Settings restored");
}

static void on_set_baseline(GSimpleAction *action, GVariant *target, gpointer window) {
  const char *id = g_variant_get_string(target, NULL);
  run_store_set_baseline(get_store(window), *id ? id : NULL);
}

static void on_rename(GSimpleAction *action, GVariant *id, gpointer window) {
  const RunEntry *entry = find_entry(window, g_variant_get_string(id, NULL));
  if (entry)
    run_ask_for_name(window, get_store(window), entry);
}

static void on_delete(GSimpleAction *action, GVariant *id, gpointer window) {
  const RunEntry *entry = find_entry(window, g_variant_get_string(id, NULL));
  if (entry)
    run_ask_to_delete(window, get_store(window), entry);
}

static void on_clear(GSimpleAction *action, GVariant *unused, gpointer window) {
  runs_ask_to_clear(window, get_store(window));
}

void run_actions_install(Workbench *window) {
  static const GActionEntry entries[] = {
      {.name = "open", .activate = on_open, .parameter_type = "s"},
      {.name = "restore", .activate = on_restore, .parameter_type = "s"},
      {.name = "compare", .activate = on_compare, .parameter_type = "(ss)"},
      {.name = "set-baseline", .activate = on_set_baseline, .parameter_type = "s"},
      {.name = "rename", .activate = on_rename, .parameter_type = "s"},
      {.name = "save", .activate = on_save, .parameter_type = "s"},
      {.name = "delete", .activate = on_delete, .parameter_type = "s"},
      {.name = "clear", .activate = on_clear},
  };
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), window);
  gtk_widget_insert_action_group(GTK_WIDGET(window), "runs", G_ACTION_GROUP(actions));
  g_signal_connect_object(get_store(window), "failed", G_CALLBACK(on_failed), window, G_CONNECT_SWAPPED);
}

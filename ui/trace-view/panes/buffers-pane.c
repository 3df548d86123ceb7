#include "trace-view/panes/buffers-pane.h"

#include "chart/palette.h"
#include "chart/words.h"
#include "diagnose/report/site.h"
#include "widgets/data-table.h"
#include "widgets/labels.h"

#define BAR_HEIGHT 10
#define NARROWEST_BAR 2

enum {
  COLUMN_NAME,
  COLUMN_SIZE,
  COLUMN_LIFETIME,
  COLUMN_HELD,
  COLUMN_UPLOADED,
  COLUMN_DOWNLOADED,
  COLUMN_TIME,
  COLUMN_LAUNCHES,
  COLUMN_MEMORY,
  COLUMN_SITE,
  COLUMN_COUNT
};

static const DataColumn columns[COLUMN_COUNT] = {
    [COLUMN_NAME] = {.title = "Name", .width = 120},
    [COLUMN_SIZE] = {.title = "Size", .width = 80, .is_number = TRUE},
    [COLUMN_LIFETIME] = {.title = "Lifetime", .is_drawn = TRUE},
    [COLUMN_HELD] = {.title = "Held For", .width = 140, .is_number = TRUE},
    [COLUMN_UPLOADED] = {.title = "Uploaded", .width = 90, .is_number = TRUE},
    [COLUMN_DOWNLOADED] = {.title = "Downloaded", .width = 105, .is_number = TRUE},
    [COLUMN_TIME] = {.title = "Transfer Time", .width = 130, .is_number = TRUE},
    [COLUMN_LAUNCHES] = {.title = "Launches", .width = 85, .is_number = TRUE},
    [COLUMN_MEMORY] = {.title = "Memory", .width = 100, .sorts_by_text = TRUE},
    [COLUMN_SITE] = {.title = "Made At", .sorts_by_text = TRUE},
};

struct _BuffersPane {
  AdwBin parent;
  TimelineView *timeline;
  GtkLabel *caption;
  GtkWidget *show;
  DataTable *table;
  const Diagnosis *diagnosis;
};

G_DEFINE_FINAL_TYPE(BuffersPane, buffers_pane, ADW_TYPE_BIN)

static const BufferProfile *get_buffer(BuffersPane *self, guint row) {
  return &g_array_index(self->diagnosis->profile.buffers, BufferProfile, row);
}

static double get_amount(gpointer pane, guint row, guint column) {
  const BufferProfile *buffer = get_buffer(pane, row);
  const double amounts[COLUMN_COUNT] = {[COLUMN_NAME] = (double)buffer->id,
                                        [COLUMN_SIZE] = (double)buffer->bytes,
                                        [COLUMN_LIFETIME] = (double)buffer->lifetime.begin,
                                        [COLUMN_HELD] = (double)span_length(buffer->lifetime),
                                        [COLUMN_UPLOADED] = (double)buffer->uploaded_bytes,
                                        [COLUMN_DOWNLOADED] = (double)buffer->downloaded_bytes,
                                        [COLUMN_TIME] = buffer->seconds,
                                        [COLUMN_LAUNCHES] = (double)buffer->launches};
  return amounts[column];
}

static char *dup_bytes(guint64 bytes) {
  return g_strdup(bytes ? size_text(bytes).text : "");
}

static char *dup_text(gpointer pane, guint row, guint column) {
  const BufferProfile *buffer = get_buffer(pane, row);
  SideTables *tables = RIFFLE_BUFFERS_PANE(pane)->diagnosis->side_tables;
  switch (column) {
  case COLUMN_NAME:
    return g_strdup(buffer->name);
  case COLUMN_SIZE:
    return dup_bytes(buffer->bytes);
  case COLUMN_HELD:
    return g_strconcat(length_text(span_length(buffer->lifetime)).text, buffer->is_released ? "" : ", unreleased",
                       NULL);
  case COLUMN_UPLOADED:
    return dup_bytes(buffer->uploaded_bytes);
  case COLUMN_DOWNLOADED:
    return dup_bytes(buffer->downloaded_bytes);
  case COLUMN_TIME:
    return g_strdup(buffer->seconds > 0 ? duration_text(buffer->seconds).text : "");
  case COLUMN_LAUNCHES:
    return g_strdup(buffer->launches ? count_text(buffer->launches).text : "");
  case COLUMN_MEMORY:
    return g_strdup(buffer->memory ? memory_name(buffer->memory) : "");
  default:
    return buffer->stack ? site_dup_text(side_tables_get_stack(tables, buffer->stack)) : g_strdup("");
  }
}

/* Every bar is on the axis of the whole trace. */
static void draw_lifetime(gpointer pane, guint row, const Pen *pen, int width, int height) {
  const BufferProfile *buffer = get_buffer(pane, row);
  Span whole = span_join(timeline_view_get_whole(RIFFLE_BUFFERS_PANE(pane)->timeline), buffer->lifetime);
  double scale = (width - NARROWEST_BAR) / (double)span_length(whole), top = (height - BAR_HEIGHT) / 2.0;
  pen_set_ink(pen, INK_FAINT);
  pen_fill(pen, 0, top, width, BAR_HEIGHT);
  pen_set_colour(pen, &palette_get(buffer->is_released ? ACTIVITY_STAGE : ACTIVITY_ALLOCATE)->fill, 1);
  pen_fill(pen, (double)(buffer->lifetime.begin - whole.begin) * scale, top,
           (double)span_length(buffer->lifetime) * scale + NARROWEST_BAR, BAR_HEIGHT);
}

static void on_chosen(BuffersPane *self) {
  gtk_widget_set_sensitive(self->show, data_table_get_chosen(self->table) != NO_ROW);
}

static void on_show(BuffersPane *self) {
  const BufferProfile *buffer = get_buffer(self, data_table_get_chosen(self->table));
  TraceModel *model = timeline_view_get_model(self->timeline);
  timeline_view_show_span(self->timeline, buffer->lifetime);
  trace_model_select(
      model, event_log_find_id(timeline_get_log(trace_model_get_timeline(model)), buffer->id, G_MAXUINT64), (Span){0});
}

static char *dup_caption(const Diagnosis *diagnosis) {
  const Profile *profile = &diagnosis->profile;
  if (profile->buffer_count == 0)
    return g_strdup("The trace does not show the making of any buffer");
  GString *text = g_string_new(NULL);
  if (profile->buffers->len < profile->buffer_count)
    g_string_printf(text, "The costliest %s of ", count_text(profile->buffers->len).text);
  g_string_append_printf(text, "%s buffer%s · at most %s held at once", count_text(profile->buffer_count).text,
                         profile->buffer_count == 1 ? "" : "s", size_text(profile->peak_bytes).text);
  if (profile->unreleased_bytes > 0)
    g_string_append_printf(text, " · %s unreleased at the end", size_text(profile->unreleased_bytes).text);
  return g_string_free(text, FALSE);
}

void buffers_pane_show(BuffersPane *self, const Diagnosis *diagnosis, const char *excuse) {
  self->diagnosis = diagnosis;
  data_table_set_rows(self->table, diagnosis ? diagnosis->profile.buffers->len : 0);
  g_autofree char *caption = diagnosis ? dup_caption(diagnosis) : g_strdup(excuse);
  label_set(self->caption, caption);
  on_chosen(self);
}

static void buffers_pane_init(BuffersPane *self) {
  static const DataTableKind kind = {.name = "Buffers",
                                     .columns = columns,
                                     .column_count = COLUMN_COUNT,
                                     .first_order = COLUMN_TIME,
                                     .first_descends = TRUE,
                                     .dup_text = dup_text,
                                     .get_amount = get_amount,
                                     .draw = draw_lifetime};
  self->table = data_table_new(&kind, self);
  g_signal_connect_swapped(self->table, "chosen", G_CALLBACK(on_chosen), self);
  g_signal_connect_swapped(self->table, "activated", G_CALLBACK(on_show), self);
  self->caption = GTK_LABEL(label_new_shrinking("", "caption dim-label numeric"));
  self->show = g_object_new(GTK_TYPE_BUTTON, "label", "Show Lifetime", "tooltip-text",
                            "Zoom to the Selected Buffer, and Select the Call That Made It", NULL);
  g_signal_connect_swapped(self->show, "clicked", G_CALLBACK(on_show), self);
  GtkWidget *header = pane_header_new(self->caption, data_table_new_sort_button(self->table), self->show, NULL);
  adw_bin_set_child(ADW_BIN(self), box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->table, NULL));
}

static void buffers_pane_class_init(BuffersPaneClass *class) {}

void buffers_pane_attach(BuffersPane *self, TimelineView *timeline) {
  self->timeline = timeline;
}

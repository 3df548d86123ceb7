#include "chart/words.h"

#include "device/opencl.h"
#include "diagnose/mappings.h"

ShortText length_text(gint64 nanoseconds) {
  return duration_text((double)nanoseconds / NS_PER_SECOND);
}

ShortText instant_text(gint64 time, gint64 precision) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  gint64 size = ABS(time);
  gint64 unit = 1;
  gsize power = 0;
  for (; MAX(size, precision) >= unit * 1000 && power + 1 < G_N_ELEMENTS(units); power++)
    unit *= 1000;
  g_autoptr(GString) text = g_string_new(time < 0 ? "−" : "");
  g_string_append_printf(text, "%" G_GINT64_FORMAT, size / unit);
  for (int digits = 0; unit > MAX(precision, 1); digits++) {
    unit /= 10;
    if (digits % 3 == 0)
      g_string_append(text, digits == 0 ? "." : " ");
    g_string_append_printf(text, "%d", (int)(size / unit % 10));
  }
  ShortText result;
  g_snprintf(result.text, sizeof result.text, "%s %s", text->str, units[power]);
  return time == 0 ? (ShortText){"0"} : result;
}

char *range_dup_text(Span range) {
  gint64 precision = span_length(range) / 100;
  return g_strdup_printf("from %s to %s", instant_text(range.begin, precision).text,
                         instant_text(range.end, precision).text);
}

ShortText ratio_text(double ratio) {
  ShortText text;
  g_ascii_formatd(text.text, sizeof text.text, "%.2f", ratio);
  return text;
}

static char *dup_joined(const char *first, const char *separator, const char *second) {
  g_autofree char *text = g_strjoin(separator, first, second, NULL);
  return g_utf8_make_valid(text, -1);
}

char *lane_dup_title(const Timeline *timeline, const Lane *lane) {
  return dup_joined(lane->name, ", ", timeline_has_other_owners(timeline, lane) ? lane->owner : NULL);
}

const char *event_kind_name(EventKind kind) {
  static const char *const names[] = {
      [EVENT_CALL] = "Call", [EVENT_COMMAND] = "Command", [EVENT_WORK] = "Host work", [EVENT_PHASE] = "Phase"};
  return names[kind];
}

const char *event_get_name(const Event *event) {
  return event->name ? event->name : activity_name(event->activity);
}

char *event_dup_title(const Event *event) {
  return dup_joined(event_get_name(event), ": ", event->label);
}

double event_get_rate(const Event *event) {
  /* A driver may copy outside a map's stamps, which then say nothing of its rate. */
  Operation command = {.bytes = event->bytes, .begin = event->begin, .end = event->end, .activity = event->activity};
  if (mapping_event_looks_free(&command))
    return 0;
  gboolean is_mapping = event->activity == ACTIVITY_MAP || event->activity == ACTIVITY_UNMAP;
  gboolean moves = event->kind == EVENT_WORK || (event->kind == EVENT_COMMAND && (event->traffic || !is_mapping));
  return moves && event->end > event->begin ? (double)event->bytes * NS_PER_SECOND / (double)(event->end - event->begin)
                                            : 0;
}

ShortText buffer_text(guint32 buffer) {
  ShortText text;
  if (buffer <= 'Z' - 'A' + 1)
    g_snprintf(text.text, sizeof text.text, "Buffer %c", 'A' + (int)buffer - 1);
  else
    g_snprintf(text.text, sizeof text.text, "Buffer %u", buffer);
  return text;
}

char *chunk_dup_title(const ChunkTag *chunk) {
  return g_strdup_printf("Chunk %s: records %s to %s, in %s", count_text(chunk->number).text,
                         count_text(chunk->first_record).text,
                         count_text(chunk->first_record + chunk->records - 1).text,
                         chunk->buffer ? buffer_text(chunk->buffer).text : "place");
}

char *chunk_load_dup_times(const ChunkLoad *load) {
  static const char *const verbs[STEP_COUNT] = {"staged", "filled", "scanned"};
  GString *text = g_string_new(NULL);
  for (ChunkStep step = 0; step < STEP_COUNT; step++) {
    const StepTime *time = &load->steps[step];
    if (time->longest)
      g_string_append_printf(text, "%s in %s, ", verbs[step], length_text(time->end - time->begin).text);
  }
  g_string_append_printf(text, "waited %s", length_text(chunk_load_get_wait(load)).text);
  text->str[0] = g_ascii_toupper(text->str[0]);
  return g_string_free(text, FALSE);
}

char *event_dup_summary(const Event *event, gint64 origin) {
  g_autofree char *title = event_dup_title(event);
  GString *text = g_string_new(title);
  gint64 length = event->end - event->begin;
  g_string_append_printf(text, "\n%s of %s, at %s", event_kind_name(event->kind), length_text(length).text,
                         instant_text(event->begin - origin, length / 10).text);
  if (event->bytes)
    g_string_append_printf(text, "\n%s", size_text(event->bytes).text);
  if (event_get_rate(event) > 0)
    g_string_append_printf(text, ", %s", rate_text(event_get_rate(event), "B/s").text);
  if (event->memory)
    g_string_append_printf(text, "\nMemory: %s", memory_name(event->memory));
  if (event->chunk.load) {
    g_autofree char *chunk = chunk_dup_title(&event->chunk);
    g_string_append_printf(text, "\n%s", chunk);
  }
  if (event->unreturned)
    g_string_append(text, "\nIt never returned");
  if (event->status < 0)
    g_string_append_printf(text, "\nFailed: %s", opencl_status_name(event->status));
  return g_string_free(text, FALSE);
}

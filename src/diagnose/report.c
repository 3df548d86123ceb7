#include "diagnose/report.h"

#include "diagnose/operation.h"
#include "support/json.h"

#include <math.h>
#include <string.h>

#define DIAGNOSIS_FORMAT 1
#define LINE_WIDTH 100
#define MAX_EVENTS_IN_TEXT 4
#define MAX_EVENTS_IN_JSON 100

static int percent(const Diagnosis *diagnosis, double seconds) {
  return (int)lround(100 * diagnosis_share(diagnosis, seconds));
}

char *diagnosis_dup_verdict(const Diagnosis *diagnosis) {
  Verdict verdict = diagnosis->verdict;
  if (diagnosis->no_verdict)
    return g_strconcat("no verdict: ", diagnosis->no_verdict, NULL);
  return g_strdup_printf("%s: %s for %d%% of the time", verdict_name(verdict), verdict_activity(verdict),
                         percent(diagnosis, diagnosis->busy_seconds[verdict]));
}

char *diagnosis_dup_headline(const Diagnosis *diagnosis, const Finding *finding) {
  if (finding->is_incorrect)
    return g_strdup_printf("%s: a fault of correctness. %s.", finding->rule, finding->title);
  g_autofree char *loss = diagnosis_dup_loss(diagnosis, finding);
  return g_strdup_printf("%s: %s. %s.", finding->rule, loss, finding->title);
}

char *diagnosis_dup_loss(const Diagnosis *diagnosis, const Finding *finding) {
  return g_strdup_printf("%s%s lost, %d%%", diagnosis->losses_are_least ? "at least " : "",
                         duration_text(finding->seconds_lost).text, percent(diagnosis, finding->seconds_lost));
}

char *diagnosis_dup_times(const Diagnosis *diagnosis) {
  const Figures *figures = &diagnosis->figures;
  return g_strdup_printf("transfers %s, kernels %s, host %s, idle %s", figure_text(figures, FIGURE_TRANSFER_TIME).text,
                         figure_text(figures, FIGURE_KERNEL_TIME).text, figure_text(figures, FIGURE_HOST_TIME).text,
                         figure_text(figures, FIGURE_IDLE_TIME).text);
}

char *diagnosis_dup_busy(const Diagnosis *diagnosis) {
  const double *busy = diagnosis->busy_seconds;
  return g_strdup_printf("link %d%%, kernels %d%%, host %d%%, latency %d%%", percent(diagnosis, busy[VERDICT_LINK]),
                         percent(diagnosis, busy[VERDICT_KERNEL]), percent(diagnosis, busy[VERDICT_HOST]),
                         percent(diagnosis, busy[VERDICT_LATENCY]));
}

char *diagnosis_dup_all_clear(const Diagnosis *diagnosis) {
  if (!diagnosis->is_timed)
    return g_strdup("This trace cannot show where time is lost");
  return g_strdup_printf("No findings: no fault %s %ld%% of the run",
                         diagnosis->losses_are_least ? "is sure to cost" : "costs",
                         lround(100 * diagnosis->options.min_share_lost));
}

/* Lines after the first start under the first's text. Control characters from a trace never reach the terminal. */
static void print_wrapped(FILE *stream, const char *lead, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(GStrv) words = g_strsplit(valid, " ", -1);
  int indent = (int)strlen(lead), column = indent;
  fputs(lead, stream);
  for (GStrv word = words; *word; word++) {
    int width = (int)g_utf8_strlen(*word, -1);
    if (column > indent && column + 1 + width > LINE_WIDTH)
      column = fprintf(stream, "\n%*s", indent, "") - 1;
    else if (column > indent)
      column += fprintf(stream, " ");
    for (const char *next = *word; *next; next++)
      fputc(g_ascii_iscntrl(*next) ? '?' : *next, stream);
    column += width;
  }
  fputc('\n', stream);
}

static void print_shares(const Diagnosis *diagnosis, FILE *stream) {
  g_autofree char *busy = diagnosis_dup_busy(diagnosis);
  g_autofree char *times = diagnosis_dup_times(diagnosis);
  fprintf(stream, "Time     %s\n", times);
  fprintf(stream, "Busy     %s\n", busy);
  if (isnan(diagnosis->figures.of[FIGURE_OVERLAP]))
    fputs("Overlap  none is possible without both transfers and kernels\n", stream);
  else
    fprintf(stream, "Overlap  %s of the shorter of transfers and kernels ran beside the other\n",
            figure_text(&diagnosis->figures, FIGURE_OVERLAP).text);
}

static void print_run(const Diagnosis *diagnosis, FILE *stream) {
  g_autofree char *verdict =
      diagnosis->no_verdict ? g_strconcat("none: ", diagnosis->no_verdict, NULL) : diagnosis_dup_verdict(diagnosis);
  print_wrapped(stream, "Verdict  ", verdict);
  if (diagnosis->facts.program)
    print_wrapped(stream, "Program  ", diagnosis->facts.program);
  if (*diagnosis->devices)
    print_wrapped(stream, "Device   ", diagnosis->devices);
  fprintf(stream, "Run      %s and %s command%s, %s\n", duration_text(diagnosis->seconds).text,
          count_text(diagnosis->commands).text, diagnosis->commands == 1 ? "" : "s",
          diagnosis->is_own ? "without set-up" : "from the first command to the last, without first builds");
  if (diagnosis->is_timed)
    print_shares(diagnosis, stream);
  if (diagnosis->facts.dropped_records)
    fprintf(stream, "Note     %s records were dropped from the trace, and are not judged\n",
            count_text(diagnosis->facts.dropped_records).text);
}

static double rate_of(const TransferTotal *total) {
  return total->seconds > 0 ? (double)total->bytes / total->seconds : NAN;
}

static void print_transfers(const Diagnosis *diagnosis, FILE *stream) {
  const char *heading = "\nDirection  Memory              Count       Bytes    Duration        Rate\n";
  for (Traffic traffic = TRAFFIC_UPLOAD; traffic <= TRAFFIC_DOWNLOAD; traffic++) {
    for (Memory memory = 0; memory < MEMORY_COUNT; memory++) {
      const TransferTotal *total = &diagnosis->transfers[traffic][memory];
      if (total->count == 0)
        continue;
      ShortText time = duration_text(total->seconds);
      int time_width = 12 + (int)(strlen(time.text) - g_utf8_strlen(time.text, -1));
      fprintf(stream, "%s%-11s%-14s%11s%12s%*s%12s\n", heading, traffic_name(traffic), memory_name(memory),
              count_text(total->count).text, size_text(total->bytes).text, time_width, time.text,
              total->seconds > 0 ? rate_text(rate_of(total), "B/s").text : "-");
      heading = "";
    }
  }
}

static void print_events(const Diagnosis *diagnosis, const Finding *finding, FILE *stream) {
  guint count = finding->events->len;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s between %s and %s", count_text(count).text,
                  duration_text(to_seconds((double)finding->begin)).text,
                  duration_text(to_seconds((double)finding->end)).text);
  /* Ids that Riffle made up are not in the file, so they would help nobody. */
  for (guint i = 0; i < MIN(count, MAX_EVENTS_IN_TEXT) && !(diagnosis->facts.lacks & TRACE_LACKS_IDS); i++)
    g_string_append_printf(text, "%s %" G_GUINT64_FORMAT, i == 0 ? ": id" : ",",
                           g_array_index(finding->events, guint64, i));
  if (count > MAX_EVENTS_IN_TEXT && !(diagnosis->facts.lacks & TRACE_LACKS_IDS))
    g_string_append(text, ", ...");
  print_wrapped(stream, "   Events    ", text->str);
}

void diagnosis_print(const Diagnosis *diagnosis, FILE *stream) {
  print_run(diagnosis, stream);
  print_transfers(diagnosis, stream);
  g_autofree char *all_clear = diagnosis_dup_all_clear(diagnosis);
  if (diagnosis->findings->len == 0)
    fprintf(stream, "\n%s.\n", all_clear);
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const Finding *finding = diagnosis_get_finding(diagnosis, i);
    g_autofree char *headline = diagnosis_dup_headline(diagnosis, finding);
    fprintf(stream, "\n%u. %s\n", i + 1, headline);
    print_wrapped(stream, "   Evidence  ", finding->evidence);
    print_wrapped(stream, "   Remedy    ", finding->remedy);
    print_events(diagnosis, finding, stream);
  }
  for (guint i = 0; i < diagnosis->unchecked->len; i++) {
    const Unchecked *unchecked = &g_array_index(diagnosis->unchecked, Unchecked, i);
    fprintf(stream, "%s  %s: %s\n", i == 0 ? "\nNot checked:\n" : "", unchecked->rule, unchecked->reason);
  }
}

static void describe_finding(const Finding *finding, json_object *object) {
  json_set_text(object, "rule", finding->rule);
  json_set_number(object, "seconds_lost", finding->seconds_lost);
  json_set_text(object, "evidence", finding->evidence);
  json_set_text(object, "remedy", finding->remedy);
  json_object *options = json_add_object(object, "options");
  for (guint i = 0; i < finding->option_count; i++)
    json_set_text(options, finding->options[i].name, finding->options[i].value);
  json_set_number(object, "begin_seconds", to_seconds((double)finding->begin));
  json_set_number(object, "end_seconds", to_seconds((double)finding->end));
  json_set_count(object, "event_count", finding->events->len);
  json_object *events = json_add_array(object, "events");
  for (guint i = 0; i < MIN(finding->events->len, MAX_EVENTS_IN_JSON); i++)
    json_object_array_add(events, json_object_new_uint64(g_array_index(finding->events, guint64, i)));
}

static void describe_transfers(const Diagnosis *diagnosis, json_object *rows) {
  for (guint i = 0; i < TRAFFIC_COUNT * MEMORY_COUNT; i++) {
    const TransferTotal *total = &diagnosis->transfers[i / MEMORY_COUNT][i % MEMORY_COUNT];
    if (total->count == 0)
      continue;
    json_object *row = json_append_object(rows);
    json_set_text(row, "direction", traffic_name(i / MEMORY_COUNT));
    json_set_text(row, "memory", memory_name(i % MEMORY_COUNT));
    json_set_count(row, "count", total->count);
    json_set_count(row, "bytes", total->bytes);
    json_set_number(row, "seconds", total->seconds);
    json_set_number(row, "bytes_per_second", rate_of(total));
  }
}

void diagnosis_print_json(const Diagnosis *diagnosis, FILE *stream) {
  static const char *const busy_keys[VERDICT_COUNT] = {"link", "kernel", "host", "latency"};
  g_autoptr(json_object) document = json_new_document(DIAGNOSIS_FORMAT);
  json_set(document, "verdict", diagnosis->no_verdict ? NULL : json_new_text(verdict_name(diagnosis->verdict)));
  json_set(document, "no_verdict", diagnosis->no_verdict ? json_new_text(diagnosis->no_verdict) : NULL);
  json_object *findings = json_add_array(document, "findings");
  for (guint i = 0; i < diagnosis->findings->len; i++)
    describe_finding(diagnosis_get_finding(diagnosis, i), json_append_object(findings));
  json_set_boolean(document, "losses_are_least", diagnosis->losses_are_least);
  json_object *all_unchecked = json_add_array(document, "unchecked");
  for (guint i = 0; i < diagnosis->unchecked->len; i++) {
    json_object *unchecked = json_append_object(all_unchecked);
    json_set_text(unchecked, "rule", g_array_index(diagnosis->unchecked, Unchecked, i).rule);
    json_set_text(unchecked, "reason", g_array_index(diagnosis->unchecked, Unchecked, i).reason);
  }
  json_set_number(document, "seconds", diagnosis->seconds);
  json_set_count(document, "commands", diagnosis->commands);
  json_object *busy = json_add_object(document, "busy_seconds");
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    json_set_number(busy, busy_keys[verdict], diagnosis->busy_seconds[verdict]);
  json_set_number(document, "transfer_seconds", diagnosis->figures.of[FIGURE_TRANSFER_TIME]);
  json_set_number(document, "idle_seconds", diagnosis->figures.of[FIGURE_IDLE_TIME]);
  json_set_number(document, "overlap", diagnosis->figures.of[FIGURE_OVERLAP]);
  describe_transfers(diagnosis, json_add_array(document, "transfers"));
  json_set_count(document, "dropped_records", diagnosis->facts.dropped_records);
  json_print(document, stream);
}

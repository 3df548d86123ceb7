#include "diagnose/report.h"

#include "diagnose/operation.h"
#include "diagnose/report/site.h"
#include "diagnose/report/table.h"

#include <math.h>
#include <string.h>

#define MOST_EVENTS 4
#define MOST_SITES 3
#define MOST_PROFILE_ROWS 5
#define LEAST_SHARE_OF_GAPS 0.01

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

static void print_health(const Diagnosis *diagnosis, FILE *stream) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < diagnosis->findings->len; i++) {
    const Finding *finding = diagnosis_get_finding(diagnosis, i);
    if (finding->is_incorrect)
      g_string_append_printf(text, "%s%s (finding %u).", text->len ? " " : "", finding->title, i + 1);
  }
  if (text->len > 0)
    print_paragraph(stream, "Health   ", text->str);
}

static char *dup_extent(const Diagnosis *diagnosis) {
  const DiagnosisOptions *options = &diagnosis->options;
  if (!diagnosis_options_have_range(options))
    return g_strdup(diagnosis->is_own ? "without set-up" : "from the first command to the last, without start-up");
  ShortText from = duration_text(to_seconds((double)options->from)),
            to = duration_text(to_seconds((double)options->to));
  return g_strdup_printf("from %s to %s", options->from == G_MININT64 ? "the start" : from.text,
                         options->to == G_MAXINT64 ? "the end" : to.text);
}

static void print_run(const Diagnosis *diagnosis, FILE *stream) {
  g_autofree char *verdict =
      diagnosis->no_verdict ? g_strconcat("none: ", diagnosis->no_verdict, NULL) : diagnosis_dup_verdict(diagnosis);
  print_paragraph(stream, "Verdict  ", verdict);
  if (diagnosis->facts.program)
    print_paragraph(stream, "Program  ", diagnosis->facts.program);
  if (*diagnosis->devices)
    print_paragraph(stream, "Device   ", diagnosis->devices);
  g_autofree char *extent = dup_extent(diagnosis);
  fprintf(stream, "Run      %s and %s command%s, %s\n", duration_text(diagnosis->seconds).text,
          count_text(diagnosis->commands).text, diagnosis->commands == 1 ? "" : "s", extent);
  g_autofree char *wall = diagnosis_dup_wall(diagnosis);
  if (!diagnosis_options_have_range(&diagnosis->options))
    print_paragraph(stream, "Wall     ", wall);
  if (diagnosis->is_timed)
    print_shares(diagnosis, stream);
  if (diagnosis->unrecorded)
    print_paragraph(stream, "Note     ", diagnosis->unrecorded);
  if (diagnosis->facts.dropped_records)
    fprintf(stream, "Note     %s records were dropped from the trace, and are not judged\n",
            count_text(diagnosis->facts.dropped_records).text);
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
              total->seconds > 0 ? rate_text(transfer_total_rate(total), "B/s").text : "-");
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
  for (guint i = 0; i < MIN(count, MOST_EVENTS) && !(diagnosis->facts.lacks & TRACE_LACKS_IDS); i++)
    g_string_append_printf(text, "%s %" G_GUINT64_FORMAT, i == 0 ? ": id" : ",",
                           g_array_index(finding->events, guint64, i));
  if (count > MOST_EVENTS && !(diagnosis->facts.lacks & TRACE_LACKS_IDS))
    g_string_append(text, ", ...");
  print_paragraph(stream, "   Events    ", text->str);
}

static void print_site(const Diagnosis *diagnosis, const Finding *finding, guint index, FILE *stream) {
  const FindingSite *site = &g_array_index(finding->sites, FindingSite, index);
  const Stack *stack = side_tables_get_stack(diagnosis->side_tables, site->stack);
  g_autofree char *place = site_dup_text(stack);
  g_autofree char *cost = finding_dup_site_cost(finding, site);
  g_autofree char *source = frame_dup_source(stack_get_site(stack));
  fprintf(stream, "   %-10s%s: %s\n", index == 0 ? "Where" : "", place, cost);
  if (source)
    fprintf(stream, "               | %s\n", source);
  /* Many programs wrap each OpenCL function once, so that the line to change is the wrapper's caller. */
  g_autofree char *caller = stack_get_caller(stack) ? frame_dup_text(stack_get_caller(stack)) : NULL;
  if (caller)
    fprintf(stream, "               called from %s%s\n", caller, site->has_other_callers ? ", and elsewhere" : "");
}

static void print_finding(const Diagnosis *diagnosis, guint index, FILE *stream) {
  const Finding *finding = diagnosis_get_finding(diagnosis, index);
  g_autofree char *headline = diagnosis_dup_headline(diagnosis, finding);
  fprintf(stream, "\n%u. %s\n", index + 1, headline);
  for (guint i = 0; i < MIN(finding->sites->len, MOST_SITES); i++)
    print_site(diagnosis, finding, i, stream);
  if (finding->sites->len > MOST_SITES)
    fprintf(stream, "             and %s more; see --json\n", count_text(finding->sites->len - MOST_SITES).text);
  print_paragraph(stream, "   Evidence  ", finding->evidence);
  print_paragraph(stream, "   Remedy    ", finding->remedy);
  g_autofree char *cure = finding->cure ? finding_dup_cure(finding) : NULL;
  if (cure)
    print_paragraph(stream, "   Cure      ", cure);
  if (finding->events->len > 0)
    print_events(diagnosis, finding, stream);
}

/* The command has a line of its own, which is never wrapped, so that it can be copied. */
static void print_cure_command(const Diagnosis *diagnosis, FILE *stream) {
  double covered = diagnosis_covered_seconds(diagnosis);
  if (covered <= 0)
    return;
  g_autofree char *text =
      g_strdup_printf("With no change to the program, the cures could bring the %s from %s to %s. Add its path and "
                      "arguments to this command, and --check before the -- to compare results and times:",
                      diagnosis_options_have_range(&diagnosis->options) ? "range" : "run",
                      duration_text(diagnosis->seconds).text, duration_text(diagnosis->seconds - covered).text);
  g_autofree char *command = diagnosis_dup_cure_command(diagnosis);
  fputc('\n', stream);
  print_paragraph(stream, "Cure     ", text);
  fprintf(stream, "           %s\n", command);
}

/* NULL where the stack has no site. */
static char *dup_site_cell(const Diagnosis *diagnosis, guint32 stack) {
  const StackFrame *site = stack_get_site(side_tables_get_stack(diagnosis->side_tables, stack));
  return site ? frame_dup_text(site) : NULL;
}

static ShortText time_cell(const ProfileEntry *entry, double seconds) {
  return entry->timed_count ? duration_text(seconds) : (ShortText){"-"};
}

static void print_rest(guint64 count, FILE *stream) {
  if (count > MOST_PROFILE_ROWS)
    fprintf(stream, "and %s more\n", count_text(count - MOST_PROFILE_ROWS).text);
}

static void print_entries(const Diagnosis *diagnosis, const char *heading, const GArray *entries, FILE *stream) {
  g_autoptr(TextTable) table = text_table_new("lrrrrll");
  text_table_add_row(table, (const char *[]){heading, "Count", "Total", "Median", "Worst", "Work size", "Mostly from"});
  for (guint i = 0; i < MIN(entries->len, MOST_PROFILE_ROWS); i++) {
    const ProfileEntry *entry = &g_array_index(entries, ProfileEntry, i);
    g_autofree char *sizes = launch_dup_sizes(side_tables_get_launch(diagnosis->side_tables, entry->launch));
    g_autofree char *site = dup_site_cell(diagnosis, entry->stack);
    text_table_add_row(table, (const char *[]){entry->name, count_text(entry->count).text,
                                               time_cell(entry, entry->seconds).text,
                                               time_cell(entry, entry->median_seconds).text,
                                               time_cell(entry, entry->worst_seconds).text, sizes, site});
  }
  text_table_print(table, stream);
  print_rest(entries->len, stream);
}

static void print_buffers(const Diagnosis *diagnosis, FILE *stream) {
  const Profile *profile = &diagnosis->profile;
  g_autoptr(TextTable) table = text_table_new("lrrrrrl");
  text_table_add_row(table,
                     (const char *[]){"Buffer", "Size", "Uses", "Uploaded", "Downloaded", "Transfers", "Made at"});
  for (guint i = 0; i < MIN(profile->buffers->len, MOST_PROFILE_ROWS); i++) {
    const BufferProfile *buffer = &g_array_index(profile->buffers, BufferProfile, i);
    g_autofree char *site = dup_site_cell(diagnosis, buffer->stack);
    text_table_add_row(table, (const char *[]){buffer->name, size_text(buffer->bytes).text,
                                               count_text(buffer->count).text, size_text(buffer->uploaded_bytes).text,
                                               size_text(buffer->downloaded_bytes).text,
                                               duration_text(buffer->seconds).text, site});
  }
  text_table_print(table, stream);
  print_rest(profile->buffer_count, stream);
  if (profile->buffer_count > 1)
    fprintf(stream, "At most %s were held at once.\n", size_text(profile->peak_bytes).text);
}

static void print_unchecked(const Diagnosis *diagnosis, FILE *stream) {
  const GArray *all = diagnosis->unchecked;
  if (all->len > 0)
    fputs("\nNot checked:\n", stream);
  /* Where times cannot be judged, nearly every rule is unchecked for that one reason. */
  const char *common = diagnosis->is_timed ? NULL : UNTIMED_REASON;
  if (common)
    fprintf(stream, "  every rule about time: %s\n", common);
  for (guint i = 0; i < all->len; i++) {
    const Unchecked *unchecked = &g_array_index(all, Unchecked, i);
    if (g_strcmp0(unchecked->reason, common) != 0)
      fprintf(stream, "  %s: %s\n", unchecked->rule, unchecked->reason);
  }
}

static void print_gaps(const Diagnosis *diagnosis, FILE *stream) {
  g_autoptr(TextTable) table = text_table_new("llrrrl");
  text_table_add_row(table, (const char *[]){"Idle after", "Until", "Count", "Total", "On a core", "From"});
  for (guint i = 0; i < MIN(diagnosis->gaps->len, MOST_PROFILE_ROWS); i++) {
    const GapTotal *gap = &g_array_index(diagnosis->gaps, GapTotal, i);
    if (diagnosis_share(diagnosis, gap->seconds) < LEAST_SHARE_OF_GAPS)
      break;
    g_autofree char *site = dup_site_cell(diagnosis, gap->after_stack);
    ShortText on_core = isnan(gap->processor_seconds) ? (ShortText){"-"} : duration_text(gap->processor_seconds);
    text_table_add_row(table, (const char *[]){gap->after, gap->before, count_text(gap->count).text,
                                               duration_text(gap->seconds).text, on_core.text, site});
  }
  text_table_print(table, stream);
}

void diagnosis_print(const Diagnosis *diagnosis, FILE *stream) {
  print_health(diagnosis, stream);
  print_run(diagnosis, stream);
  g_autofree char *all_clear = diagnosis_dup_all_clear(diagnosis);
  if (diagnosis->findings->len == 0)
    fprintf(stream, "\n%s.\n", all_clear);
  for (guint i = 0; i < diagnosis->findings->len; i++)
    print_finding(diagnosis, i, stream);
  print_cure_command(diagnosis, stream);
  print_transfers(diagnosis, stream);
  print_gaps(diagnosis, stream);
  print_entries(diagnosis, "Kernel", diagnosis->profile.kernels, stream);
  print_entries(diagnosis, "Call", diagnosis->profile.calls, stream);
  print_buffers(diagnosis, stream);
  print_unchecked(diagnosis, stream);
}

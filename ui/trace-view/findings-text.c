#include "trace-view/findings-text.h"

#include "chart/words.h"
#include "diagnose/report.h"
#include "diagnose/report/site.h"
#include "model/option-words.h"

#include <math.h>
#include <string.h>

#define MOST_SITES 5

char *findings_dup_verdict(const Diagnosis *diagnosis) {
  char *verdict = diagnosis_dup_verdict(diagnosis);
  verdict[0] = g_ascii_toupper(verdict[0]);
  return verdict;
}

static void add_note(GStrvBuilder *notes, char *note) {
  g_autofree char *taken = note;
  g_autofree char *valid = g_utf8_make_valid(taken, -1);
  g_strv_builder_add(notes, valid);
}

static char *dup_extent(const Diagnosis *diagnosis) {
  if (diagnosis_options_have_range(&diagnosis->options))
    return range_dup_text((Span){diagnosis->options.from, diagnosis->options.to});
  return g_strdup(diagnosis->is_own ? "without set-up" : "without start-up");
}

GStrv findings_dup_notes(const Diagnosis *diagnosis) {
  g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
  g_autofree char *times = diagnosis_dup_times(diagnosis);
  g_autofree char *busy = diagnosis_dup_busy(diagnosis);
  g_autofree char *wall = diagnosis_dup_wall(diagnosis);
  g_autofree char *extent = dup_extent(diagnosis);
  gboolean has_range = diagnosis_options_have_range(&diagnosis->options);
  add_note(notes, g_strdup_printf("Judged %s and %s commands%s%s, %s.", duration_text(diagnosis->seconds).text,
                                  count_text(diagnosis->commands).text, *diagnosis->devices ? " on " : "",
                                  diagnosis->devices, extent));
  if (has_range)
    g_strv_builder_add(notes, "Faults of correctness are those of the whole trace.");
  else
    add_note(notes, g_strdup_printf("Wall time %s.", wall));
  if (diagnosis->is_timed)
    add_note(notes, g_strdup_printf("Time: %s. Busy: %s.", times, busy));
  if (diagnosis->facts.dropped_records)
    add_note(notes, g_strdup_printf("%s records were dropped from the trace, and are not judged.",
                                    count_text(diagnosis->facts.dropped_records).text));
  if (diagnosis->unrecorded)
    g_strv_builder_add(notes, diagnosis->unrecorded);
  if (diagnosis->facts.was_cut)
    g_strv_builder_add(notes, "The file ends in the middle of an event, which is left out.");
  /* Where times cannot be judged, nearly every rule is unchecked, for the cause that the verdict gives. */
  for (guint i = 0; diagnosis->is_timed && i < diagnosis->unchecked->len; i++) {
    const Unchecked *unchecked = &g_array_index(diagnosis->unchecked, Unchecked, i);
    add_note(notes, g_strdup_printf("Not checked for %s: %s.", unchecked->rule, unchecked->reason));
  }
  return g_strv_builder_end(notes);
}

char *finding_dup_cost(const Diagnosis *diagnosis, const Finding *finding) {
  return finding->is_incorrect ? g_strdup("Incorrect") : diagnosis_dup_loss(diagnosis, finding);
}

char *finding_dup_change(const Finding *finding) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < finding->option_count; i++) {
    g_autofree char *setting = option_dup_setting(finding->options[i].name, finding->options[i].value);
    g_string_append_printf(text, "%s%s", i ? " and " : "", setting);
  }
  return g_string_free(text, FALSE);
}

char *trial_dup_outcome(const FixTrial *trial) {
  if (trial->outcome)
    return g_strdup(trial->outcome);
  if (trial->measured.count == 0)
    return g_strdup_printf("Trying %s…", trial->change);
  g_autofree char *speedup = speedup_dup_text(&trial->speedup);
  return g_strdup_printf("With %s, a pass %s", trial->change, speedup);
}

/* One line: `markup` as it is, then `text` as text. */
static void append_line(GString *markdown, const char *markup, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_string_append(markdown, markup);
  for (const char *next = valid; *next; next++) {
    if (strchr("\\`*_[]<>&|~$#@!", *next))
      g_string_append_c(markdown, '\\');
    g_string_append_c(markdown, g_ascii_iscntrl(*next) ? ' ' : *next);
  }
  g_string_append(markdown, "\n\n");
}

/* Nothing is markup in an indented block. */
static void append_code(GString *markdown, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_string_append_printf(markdown, "    %s\n\n", g_strdelimit(valid, "\r\n", ' '));
}

static void append_sites(GString *markdown, const Diagnosis *diagnosis, const Finding *finding) {
  for (guint i = 0; i < MIN(finding->sites->len, MOST_SITES); i++) {
    const FindingSite *site = &g_array_index(finding->sites, FindingSite, i);
    const Stack *stack = side_tables_get_stack(diagnosis->side_tables, site->stack);
    g_autofree char *place = site_dup_text(stack);
    g_autofree char *cost = finding_dup_site_cost(finding, site);
    g_autofree char *line = g_strdup_printf("%s: %s", place, cost);
    g_autofree char *source = frame_dup_source(stack_get_site(stack));
    append_line(markdown, "**Site:** ", line);
    if (source)
      append_code(markdown, source);
  }
}

static void append_finding(GString *markdown, const Diagnosis *diagnosis, guint index) {
  const Finding *finding = diagnosis_get_finding(diagnosis, index);
  g_autofree char *cost = finding_dup_cost(diagnosis, finding);
  g_autofree char *heading = g_strdup_printf("%u. %s (%s): %s", index + 1, finding->title, finding->rule, cost);
  append_line(markdown, "## ", heading);
  append_sites(markdown, diagnosis, finding);
  append_line(markdown, "**Evidence:** ", finding->evidence);
  append_line(markdown, "**Remedy:** ", finding->remedy);
  if (finding->cure) {
    g_autofree char *cure = finding_dup_cure(finding);
    append_line(markdown, "**Cure:** ", cure);
  }
}

static void append_trial(GString *markdown, const FixTrial *trial) {
  g_autofree char *outcome = trial_dup_outcome(trial);
  append_line(markdown, "## ", outcome);
  g_string_append_printf(markdown, "| Before | Predicted | Measured |\n|---|---|---|\n| %s | %s | %s |\n\n",
                         duration_text(trial->before.typical).text,
                         isnan(trial->predicted_seconds) ? "unknown" : duration_text(trial->predicted_seconds).text,
                         duration_text(trial->measured.typical).text);
  if (trial->results)
    append_line(markdown, "", trial->results);
  g_auto(GStrv) lines = g_strsplit(trial->details ? trial->details : "", "\n", -1);
  for (GStrv line = lines; *line; line++)
    append_line(markdown, "- ", *line);
}

char *findings_dup_markdown(const Diagnosis *diagnosis, const FixTrial *trial) {
  GString *markdown = g_string_new(NULL);
  g_autofree char *verdict = findings_dup_verdict(diagnosis);
  append_line(markdown, "# ", verdict);
  if (diagnosis->facts.program)
    append_code(markdown, diagnosis->facts.program);
  g_auto(GStrv) notes = findings_dup_notes(diagnosis);
  for (GStrv note = notes; *note; note++)
    append_line(markdown, "", *note);
  g_autofree char *none = diagnosis_dup_all_clear(diagnosis);
  if (diagnosis->findings->len == 0)
    append_line(markdown, "## ", none);
  for (guint i = 0; i < diagnosis->findings->len; i++)
    append_finding(markdown, diagnosis, i);
  if (trial && trial->measured.count > 0)
    append_trial(markdown, trial);
  g_string_append(markdown, "Diagnosed by Riffle " RIFFLE_VERSION ".\n");
  return g_string_free(markdown, FALSE);
}

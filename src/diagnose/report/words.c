/* The phrases that the command line and the window share. */
#include "diagnose/report.h"

#include "support/printable.h"
#include "support/shell.h"

#include <math.h>

#define MOST_KERNELS_IN_VERDICT 3
/* A kernel with less of the kernel time than this is named only where it is the costliest. A stage of the host with
 * less of the run is never named. */
#define LEAST_SHARE_IN_VERDICT 0.1

static int percent(const Diagnosis *diagnosis, double seconds) {
  return (int)lround(100 * diagnosis_share(diagnosis, seconds));
}

/* ", in blur (80%), sharpen (15%) and 4 others" */
static void append_kernels(GString *text, const Diagnosis *diagnosis) {
  const GArray *kernels = diagnosis->profile.kernels;
  double total = 0;
  for (guint i = 0; i < kernels->len; i++)
    total += g_array_index(kernels, ProfileEntry, i).seconds;
  double kernel_time = diagnosis->busy_seconds[VERDICT_KERNEL];
  if (total <= kernel_time / 2) {
    g_string_append(text, ", mostly as fills and copies within the device");
    return;
  }
  total = MAX(total, kernel_time);
  guint named = 1;
  while (named < MIN(kernels->len, MOST_KERNELS_IN_VERDICT) &&
         g_array_index(kernels, ProfileEntry, named).seconds >= LEAST_SHARE_IN_VERDICT * total)
    named++;
  g_string_append(text, ", in ");
  for (guint i = 0; i < named; i++) {
    const ProfileEntry *kernel = &g_array_index(kernels, ProfileEntry, i);
    g_autofree char *name = printable_dup_line(kernel->name);
    if (i > 0)
      g_string_append(text, i + 1 == kernels->len ? " and " : ", ");
    g_string_append(text, name);
    if (kernels->len > 1)
      g_string_append_printf(text, " (%ld%%)", lround(100 *kernel->seconds / total));
  }
  guint others = kernels->len - named;
  if (others > 0)
    g_string_append_printf(text, " and %s other%s", count_text(others).text, others == 1 ? "" : "s");
}

static int compare_stages(gconstpointer first, gconstpointer second, gpointer diagnosis) {
  const double *seconds = ((const Diagnosis *)diagnosis)->stage_seconds;
  double a = seconds[*(const HostStageId *)first], b = seconds[*(const HostStageId *)second];
  return (a < b) - (a > b);
}

/* ", merging candidates (60%) and reading the gallery (25%)" */
static void append_stages(GString *text, const Diagnosis *diagnosis) {
  HostStageId named[HOST_STAGE_COUNT];
  int count = 0;
  for (HostStageId stage = 0; stage < HOST_STAGE_COUNT; stage++) {
    if (diagnosis_share(diagnosis, diagnosis->stage_seconds[stage]) >= LEAST_SHARE_IN_VERDICT)
      named[count++] = stage;
  }
  g_qsort_with_data(named, count, sizeof *named, compare_stages, (gpointer)diagnosis);
  for (int i = 0; i < count; i++)
    g_string_append_printf(text, "%s%s (%d%%)", i > 0 && i + 1 == count ? " and " : ", ",
                           host_stages[named[i]].activity, percent(diagnosis, diagnosis->stage_seconds[named[i]]));
}

char *diagnosis_dup_verdict(const Diagnosis *diagnosis) {
  Verdict verdict = diagnosis->verdict;
  if (diagnosis->no_verdict)
    return g_strconcat("no verdict: ", diagnosis->no_verdict, NULL);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s: %s for %d%% of the time", verdict_name(verdict), verdict_activity(verdict),
                  percent(diagnosis, diagnosis->busy_seconds[verdict]));
  if (verdict == VERDICT_KERNEL)
    append_kernels(text, diagnosis);
  else if (verdict == VERDICT_HOST)
    append_stages(text, diagnosis);
  return g_string_free(text, FALSE);
}

char *diagnosis_dup_headline(const Diagnosis *diagnosis, const Finding *finding) {
  if (finding->is_incorrect)
    return g_strdup_printf("%s: a fault of correctness. %s.", finding->rule, finding->title);
  g_autofree char *loss = diagnosis_dup_loss(diagnosis, finding);
  return g_strdup_printf("%s: %s. %s.", finding->rule, loss, finding->title);
}

char *diagnosis_dup_loss(const Diagnosis *diagnosis, const Finding *finding) {
  if (finding->bytes_wasted)
    return g_strdup_printf("%s wasted", size_text(finding->bytes_wasted).text);
  return g_strdup_printf("%s%s lost, %d%%", diagnosis->losses_are_least ? "at least " : "",
                         duration_text(finding->seconds_lost).text, percent(diagnosis, finding->seconds_lost));
}

char *finding_dup_site_cost(const Finding *finding, const FindingSite *site) {
  GString *text = g_string_new(NULL);
  if (finding->bytes_wasted)
    g_string_printf(text, "%s, ", size_text(site->bytes).text);
  else if (!finding->is_incorrect)
    g_string_printf(text, "%s, ", duration_text(site->seconds_lost).text);
  g_string_append_printf(text, "%s call%s", count_text(site->count).text, site->count == 1 ? "" : "s");
  return g_string_free(text, FALSE);
}

char *finding_dup_cure(const Finding *finding) {
  return g_strdup_printf("%s covers %s of this. %s.", finding->cure->name, duration_text(finding->seconds_covered).text,
                         finding->cure->summary);
}

char *diagnosis_dup_cure_command(const Diagnosis *diagnosis) {
  const char *program = diagnosis->facts.program ? diagnosis->facts.program : "";
  g_autofree char *printable = printable_dup_line(program);
  g_autofree char *word = shell_dup_word(*program && g_str_equal(printable, program) ? program : "PROGRAM");
  return g_strconcat("riffle cure -- ", word, NULL);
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

char *diagnosis_dup_wall(const Diagnosis *diagnosis) {
  GString *text = g_string_new(duration_text(diagnosis_wall_seconds(diagnosis)).text);
  for (WallPart part = 0; part < WALL_PART_COUNT; part++) {
    if (part == WALL_RUN || diagnosis->wall_seconds[part] > 0)
      g_string_append_printf(text, "%s %s %s", part == WALL_RUN ? ":" : ",", wall_part_name(part),
                             duration_text(diagnosis->wall_seconds[part]).text);
  }
  return g_string_free(text, FALSE);
}

char *diagnosis_dup_all_clear(const Diagnosis *diagnosis) {
  if (!diagnosis->is_timed)
    return g_strdup("This trace cannot show where time is lost");
  char least[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(least, sizeof least, "%g", 100 * diagnosis->options.min_share_lost);
  return g_strdup_printf("No findings: no fault %s %s%s%% of the %s",
                         diagnosis->losses_are_least ? "is sure to cost" : "costs",
                         diagnosis->options.min_share_lost > 0 ? "" : "over ", least,
                         diagnosis_options_have_range(&diagnosis->options) ? "range" : "run");
}

/* Puts a check's results into words. */
#include "compare/change.h"
#include "cure/check.h"
#include "support/units.h"

/* A first run that takes this much longer than every later one is taken to have filled the driver's caches. */
#define COLD_RATIO 1.1
/* A spread whose ends are this many times apart tells the user little. */
#define WIDE_SPREAD 2

static const char *plural(guint64 count) {
  return count == 1 ? "" : "s";
}

static void append_gaps(GString *text, const DigestTotals *coverage) {
  if (coverage->unknown_transfers > 0)
    g_string_append_printf(text,
                           " %s read%s (%s) could not be compared, as happens when a program overwrites one or does "
                           "not wait for it.",
                           count_text(coverage->unknown_transfers).text, plural(coverage->unknown_transfers),
                           size_text(coverage->unknown_bytes).text);
  if (coverage->lost_transfers > 0)
    g_string_append_printf(text, " %s read%s could not be compared, for want of room to note them.",
                           count_text(coverage->lost_transfers).text, plural(coverage->lost_transfers));
  if (coverage->unseen & UNSEEN_FINE_GRAINED_SVM)
    g_string_append(text, " What the program read straight from fine-grained SVM was not compared.");
  if (coverage->unseen & UNSEEN_EXTENSION)
    g_string_append(text, " What the program read through a vendor's extension, if anything, was not compared.");
}

static char *dup_sameness(const CheckReport *report) {
  const DigestTotals *coverage = &report->coverage;
  GString *text = g_string_new(NULL);
  if (report->outcome == CHECK_NO_OPENCL)
    g_string_assign(
        text,
        "No run used OpenCL through Riffle's layers, so nothing was cured, and only the exit codes were compared.");
  else if (coverage->compared_bytes > 0)
    g_string_printf(text, "The results were the same: the exit code, and %s in %s read%s from a device.",
                    size_text(coverage->compared_bytes).text, count_text(coverage->compared_transfers).text,
                    plural(coverage->compared_transfers));
  else if (coverage->unknown_transfers > 0 || coverage->lost_transfers > 0 || coverage->unseen)
    g_string_assign(text, "Only the exit codes could be compared, and they were the same.");
  else
    g_string_assign(text, "Nothing came back from a device, so only the exit codes were compared. They were the same.");
  append_gaps(text, coverage);
  if (report->exit_code != 0)
    g_string_append_printf(text, " Every run exited with %d.", report->exit_code);
  return g_string_free(text, FALSE);
}

static char *dup_change(const CheckReport *report) {
  GString *text = g_string_new("The results changed under the cures. ");
  g_string_append(text, report->difference);
  if (report->differing_cured_runs < report->cured_seconds->len)
    g_string_append_printf(text,
                           " Only %u of %u cured runs differed, which a program that seldom varies can do by itself; "
                           "more runs would tell.",
                           report->differing_cured_runs, report->cured_seconds->len);
  return g_string_free(text, FALSE);
}

static char *dup_variation(const CheckReport *report) {
  const char *cause = report->varies_when_marked
                          ? "Riffle filled new buffers in that run, so the program may read memory that it never "
                            "wrote, unless it draws a random seed."
                          : "Look for a random seed, threads or work-items that race, memory that is read before it is "
                            "written, or a file that "
                            "an earlier run left.";
  return g_strdup_printf("The program varies by itself, without the cures, so they cannot be judged. %s %s",
                         report->difference, cause);
}

char *check_report_dup_verdict(const CheckReport *report) {
  switch (report->outcome) {
  case CHECK_CHANGED:
    return dup_change(report);
  case CHECK_VARIES:
    return dup_variation(report);
  default:
    return dup_sameness(report);
  }
}

static GArray *dup_warm_times(const GArray *seconds, guint fewest_kept) {
  GArray *warm = g_array_copy((GArray *)seconds);
  double slowest_later = 0;
  for (guint i = 1; i < seconds->len; i++)
    slowest_later = MAX(slowest_later, g_array_index(seconds, double, i));
  if (seconds->len > fewest_kept && g_array_index(seconds, double, 0) > COLD_RATIO * slowest_later)
    g_array_remove_index(warm, 0);
  return warm;
}

/* Hashing is taken out of each run's time. That is too much where the device or another thread worked meanwhile, so the
 * spread also covers the gain with the hashing left in. */
static void allow_for_hashing(CheckGain *gain, double hashing_seconds) {
  double with_hashing = (gain->plain_seconds + hashing_seconds) / (gain->cured_seconds + hashing_seconds);
  double shift = with_hashing / gain->ratio;
  gain->least *= MIN(shift, 1);
  gain->most *= MAX(shift, 1);
}

CheckGain check_report_get_gain(const CheckReport *report) {
  /* The first plain run meets the coldest caches. One side must keep two runs, or there is no spread. */
  g_autoptr(GArray) plain = dup_warm_times(report->plain_seconds, 1);
  g_autoptr(GArray) cured = dup_warm_times(report->cured_seconds, 2);
  TimeChange change = time_change_of_passes(plain, cured);
  CheckGain gain = {.plain_seconds = change.before_seconds,
                    .cured_seconds = change.after_seconds,
                    .ratio = change.before_seconds / change.after_seconds,
                    .least = 1 / (1 + change.most),
                    .most = 1 / (1 + change.least),
                    .has_spread = change.spread != SPREAD_UNKNOWN,
                    .omits_cold_run =
                        plain->len < report->plain_seconds->len || cured->len < report->cured_seconds->len};
  allow_for_hashing(&gain, report->hashing_seconds);
  return gain;
}

/* A window's locale must not change the decimal point, since the other figures keep theirs. */
static ShortText ratio_text(double ratio) {
  ShortText text;
  g_ascii_formatd(text.text, sizeof text.text, ratio < 2 ? "%.2f" : "%.1f", MIN(ratio, 1e6));
  return text;
}

static gboolean has_any_cure_acted(const CureTotals *totals) {
  for (CureId id = 0; id < CURE_COUNT; id++) {
    if (totals->cures[id].count > 0)
      return TRUE;
  }
  return FALSE;
}

char *check_report_dup_gain(const CheckReport *report) {
  CheckGain gain = check_report_get_gain(report);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s times as fast", ratio_text(gain.ratio).text);
  if (gain.has_spread)
    g_string_append_printf(text, " (%s to %s)", ratio_text(gain.least).text, ratio_text(gain.most).text);
  if (!gain.has_spread)
    g_string_append(text, ", from one run each way, which cannot tell a gain from noise or a cold start");
  else if (gain.most < 1)
    g_string_append(text, ", which is slower");
  else if (gain.least <= 1)
    g_string_append(text, ", which is within the noise");
  if (!has_any_cure_acted(&report->totals))
    g_string_append(text, "; no cure acted");
  else if (gain.most > WIDE_SPREAD * gain.least)
    g_string_append(text, "; more runs would narrow the spread");
  return g_string_free(text, FALSE);
}

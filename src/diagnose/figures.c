#include "diagnose/figures.h"

#include <math.h>

static ShortText share_text(double share) {
  ShortText text;
  g_snprintf(text.text, sizeof text.text, "%ld%%", lround(100 * share));
  return text;
}

static ShortText bytes_text(double bytes) {
  return size_text((guint64)round(bytes));
}

static ShortText throughput_text(double bytes_per_second) {
  return rate_text(bytes_per_second, "B/s");
}

static ShortText number_text(double count) {
  return count_text((guint64)round(count));
}

static const struct {
  const char *name;
  ShortText (*text)(double value);
  gboolean is_ratio; /* it does not grow with the range */
  gboolean needs_device_times;
} definitions[FIGURE_COUNT] = {
    [FIGURE_TIME] = {.name = "Time", .text = duration_text},
    [FIGURE_TRANSFER_TIME] = {.name = "Transfer time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_KERNEL_TIME] = {.name = "Kernel time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_IDLE_TIME] = {.name = "Idle time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_HOST_TIME] = {.name = "Host time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_OVERLAP] = {.name = "Overlap", .text = share_text, .is_ratio = TRUE, .needs_device_times = TRUE},
    [FIGURE_COMMANDS] = {.name = "Commands run", .text = number_text},
    [FIGURE_UPLOADS] = {.name = "Uploads", .text = number_text},
    [FIGURE_UPLOADED] = {.name = "Uploaded", .text = bytes_text},
    [FIGURE_UPLOAD_TIME] = {.name = "Upload time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_UPLOAD_THROUGHPUT] = {.name = "Upload throughput", .text = throughput_text, .is_ratio = TRUE},
    [FIGURE_DOWNLOADED] = {.name = "Downloaded", .text = bytes_text},
    [FIGURE_DOWNLOAD_TIME] = {.name = "Download time", .text = duration_text, .needs_device_times = TRUE},
    [FIGURE_DOWNLOAD_THROUGHPUT] = {.name = "Download throughput", .text = throughput_text, .is_ratio = TRUE},
};

const char *figure_name(Figure figure) {
  return definitions[figure].name;
}

ShortText figure_text(const Figures *figures, Figure figure) {
  if (isnan(figures->of[figure]))
    return (ShortText){"–"};
  return definitions[figure].text(figures->of[figure]);
}

Figures figures_divide(const Figures *figures, guint parts) {
  Figures mean = *figures;
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
    if (!definitions[figure].is_ratio)
      mean.of[figure] /= parts;
  }
  return mean;
}

void figures_forget_device_times(Figures *figures) {
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
    if (definitions[figure].needs_device_times)
      figures->of[figure] = NAN;
  }
}

FigureSum figure_sum_start(const GArray *range) {
  const Coverage none = {.counted_until = G_MININT64};
  FigureSum sum = {.range = range, .transfers = none, .transfers_or_kernels = none, .all = none};
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    sum.by_traffic[traffic] = none;
  return sum;
}

static void cover(Coverage *coverage, const GArray *range, Span span) {
  coverage->nanoseconds += spans_length_between(range, MAX(span.begin, coverage->counted_until), span.end);
  coverage->counted_until = MAX(coverage->counted_until, span.end);
}

/* A command that crosses the range's start or end counts in proportion. A gap within the range, such as a build that
 * a run leaves out, takes none of its bytes. */
static double share_inside(const GArray *range, Span span) {
  if (span_length(span) == 0)
    return 1;
  gint64 begin = MAX(span.begin, spans_get(range, 0)->begin);
  gint64 end = MIN(span.end, spans_get(range, range->len - 1)->end);
  return (double)MAX(end - begin, 0) / (double)span_length(span);
}

void figure_sum_add(FigureSum *sum, const TimedCommand *command) {
  Traffic traffic = command->traffic;
  sum->counts[traffic]++;
  sum->bytes[traffic] += (double)command->bytes * share_inside(sum->range, command->span);
  if (span_length(command->span) == 0)
    return;
  cover(&sum->by_traffic[traffic], sum->range, command->span);
  cover(&sum->all, sum->range, command->span);
  if (traffic != TRAFFIC_NONE)
    cover(&sum->transfers_or_kernels, sum->range, command->span);
  if (traffic == TRAFFIC_UPLOAD || traffic == TRAFFIC_DOWNLOAD)
    cover(&sum->transfers, sum->range, command->span);
}

static double seconds_of(gint64 nanoseconds) {
  return (double)nanoseconds / NS_PER_SECOND;
}

static double overlap_of(const FigureSum *sum) {
  gint64 transfers = sum->transfers.nanoseconds, kernels = sum->by_traffic[TRAFFIC_SCAN].nanoseconds;
  gint64 both = transfers + kernels - sum->transfers_or_kernels.nanoseconds;
  gint64 shorter = MIN(transfers, kernels);
  return shorter > 0 ? (double)both / (double)shorter : NAN;
}

/* cliloader gives sizes only with -dv. */
static double bytes_of(const FigureSum *sum, Traffic traffic) {
  gboolean lacks_sizes = sum->counts[traffic] > 0 && sum->bytes[traffic] == 0;
  return lacks_sizes ? NAN : sum->bytes[traffic];
}

Figures figure_sum_finish(const FigureSum *sum) {
  gint64 length = spans_length(sum->range);
  guint64 commands = 0;
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    commands += sum->counts[traffic];
  double uploaded = bytes_of(sum, TRAFFIC_UPLOAD), downloaded = bytes_of(sum, TRAFFIC_DOWNLOAD);
  return (Figures){{
      [FIGURE_TIME] = seconds_of(length),
      [FIGURE_TRANSFER_TIME] = seconds_of(sum->transfers.nanoseconds),
      [FIGURE_KERNEL_TIME] = seconds_of(sum->by_traffic[TRAFFIC_SCAN].nanoseconds),
      [FIGURE_IDLE_TIME] = seconds_of(length - sum->all.nanoseconds),
      [FIGURE_HOST_TIME] = NAN,
      [FIGURE_OVERLAP] = overlap_of(sum),
      [FIGURE_COMMANDS] = (double)commands,
      [FIGURE_UPLOADS] = (double)sum->counts[TRAFFIC_UPLOAD],
      [FIGURE_UPLOADED] = uploaded,
      [FIGURE_UPLOAD_TIME] = seconds_of(sum->by_traffic[TRAFFIC_UPLOAD].nanoseconds),
      [FIGURE_UPLOAD_THROUGHPUT] = length > 0 ? uploaded / seconds_of(length) : NAN,
      [FIGURE_DOWNLOADED] = downloaded,
      [FIGURE_DOWNLOAD_TIME] = seconds_of(sum->by_traffic[TRAFFIC_DOWNLOAD].nanoseconds),
      [FIGURE_DOWNLOAD_THROUGHPUT] = length > 0 ? downloaded / seconds_of(length) : NAN,
  }};
}

#include "link/curves.h"

#include "support/units.h"

static void curve_free(gpointer data) {
  g_autofree Curve *curve = data;
  g_array_unref(curve->points);
}

static void plot_free(gpointer data) {
  g_autofree Plot *plot = data;
  g_free(plot->title);
  g_ptr_array_unref(plot->curves);
}

GPtrArray *plots_new(void) {
  return g_ptr_array_new_with_free_func(plot_free);
}

static char *dup_title(const BenchResult *result) {
  if (result->suite == BENCH_LINK)
    return g_strdup(bench_choice(&bench_direction_choices, result->direction)->summary);
  return g_strdup_printf(result->suite == BENCH_READBACK ? "Readback of %s result%s" : "%s update%s",
                         count_text(result->count).text, result->count == 1 ? "" : "s");
}

static Plot *get_plot(GPtrArray *plots, const BenchResult *result) {
  for (guint i = 0; i < plots->len; i++) {
    Plot *plot = plots->pdata[i];
    if (plot->suite == result->suite && plot->direction == result->direction && plot->count == result->count)
      return plot;
  }
  Plot plot = {dup_title(result), result->suite, result->direction, result->count,
               g_ptr_array_new_with_free_func(curve_free)};
  g_ptr_array_add(plots, g_memdup2(&plot, sizeof plot));
  return plots->pdata[plots->len - 1];
}

static Curve *find_curve(const Plot *plot, const char *method) {
  for (guint i = 0; i < plot->curves->len; i++) {
    if (g_str_equal(((Curve *)plot->curves->pdata[i])->method, method))
      return plot->curves->pdata[i];
  }
  return NULL;
}

/* Downloads use some of the ways that uploads do, which come first. */
static guint pick_style(const GPtrArray *plots, const Plot *plot, const char *method) {
  const Curve *namesake = plot->suite == BENCH_LINK ? find_curve(plots->pdata[0], method) : NULL;
  return namesake ? namesake->style : plot->curves->len;
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
  const BenchResult *first = a, *second = b;
  return (first->bytes > second->bytes) - (first->bytes < second->bytes);
}

Plot *plots_add(GPtrArray *plots, const BenchResult *result) {
  if (result->suite != BENCH_LINK && result->suite != BENCH_READBACK && result->suite != BENCH_UPDATES)
    return NULL;
  Plot *plot = get_plot(plots, result);
  Curve *curve = find_curve(plot, result->method);
  if (!curve) {
    curve = g_new(Curve, 1);
    *curve = (Curve){result->method, g_array_new(FALSE, FALSE, sizeof(BenchResult)),
                     .style = pick_style(plots, plot, result->method)};
    g_ptr_array_add(plot->curves, curve);
  }
  curve->moves_nothing |= result->path == BENCH_PATH_NONE;
  g_array_append_vals(curve->points, result, 1);
  g_array_sort(curve->points, compare_sizes);
  return plot;
}

double curve_get_rate(const Curve *curve) {
  return bench_result_get_rate(curve_get_point(curve, curve->points->len - 1));
}

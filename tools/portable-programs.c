/* Prints the portable programs that Riffle would build for an AMD card, for tools/check-amd-kernels. Each line has a
 * name, the files of kernels/ and the build options, with tabs between them. */
#include "engine/scan/tuning.h"

#include <stdio.h>

static const DeviceInfo card = {.type = DEVICE_GPU, .largest_group = 256, .has_doubles = TRUE, .rounds_division = TRUE};

/* These reach each kind of scan, with records that are held or not, and aligned or not. */
static const struct {
  const char *metric;
  ElementType type;
  guint32 dimension;
} searches[] = {{"hamming", ELEMENT_BITS, 64},
                {"hamming", ELEMENT_BITS, 256},
                {"tanimoto", ELEMENT_BITS, 2048},
                {"tanimoto", ELEMENT_BITS, 4104},
                {"l2", ELEMENT_UINT8, 128},
                {"dot", ELEMENT_INT8, 100},
                {"cosine", ELEMENT_FLOAT16, 768},
                {"l2", ELEMENT_FLOAT32, 128},
                {"dot", ELEMENT_FLOAT32, 25},
                {"l2", ELEMENT_FLOAT64, 128},
                {"masked-hamming", ELEMENT_BITS, 12800}};

static void print_program(const Scoring *scoring, const Tiling *tiling) {
  g_auto(GStrv) files = scan_program_dup_files(scoring, tiling);
  g_autofree char *file_list = g_strjoinv(" ", files);
  g_autofree char *options = scan_program_dup_options(&card, scoring, tiling);
  printf("%s-%s-%u-%s-%s\t%s\t%s\n", scoring->metric->choice.name, element_get(scoring->shape.type)->choice.name,
         scoring->shape.dimension, tiling->is_bulk ? "bulk" : "direct", arithmetic_name(tiling->arithmetic), file_list,
         options);
}

static void print_programs(const Scoring *scoring, Arithmetic arithmetic) {
  ScanProgram program = {.variant = variant_get_portable(), .scoring = *scoring};
  program.variant->tile(&card, scoring, &program.tiling);
  tiling_set_arithmetic(&program.tiling, arithmetic);
  print_program(scoring, &program.tiling);
  Tiling bulk = scan_program_tile_bulk(&program, &card);
  if (bulk.arithmetic == arithmetic)
    print_program(scoring, &bulk);
}

int main(void) {
  for (gsize i = 0; i < G_N_ELEMENTS(searches); i++) {
    Shape shape = shape_of(searches[i].type, searches[i].dimension);
    const Metric *metric = choices_find(&metric_choices, searches[i].metric, NULL);
    Scoring scoring = scoring_of(metric, metric->compares_masked ? shape_with_masks(shape) : shape, shape.type);
    for (Arithmetic arithmetic = 0; arithmetic < ARITHMETIC_COUNT; arithmetic++) {
      if (arithmetic_suits(arithmetic, &card, &scoring))
        print_programs(&scoring, arithmetic);
    }
  }
  return 0;
}

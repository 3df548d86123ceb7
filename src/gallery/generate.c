#include "gallery/generate.h"

#include "gallery/binary/npy.h"
#include "gallery/layout.h"
#include "io/output.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/units.h"

#include <string.h>

#define PIECE_BYTES (2 * MIB)
/* A probe differs from its record in at most one bit of this many, or in this share of each number's range. */
#define NOISE_SHARE 32
/* Where probes are hard, the highest grade flips two bits in five. */
#define NOISE_GRADES 100

/* Each has a random sequence of its own. */
typedef enum {
  DRAW_RECORDS,
  DRAW_TRUTH,
  DRAW_NOISE,
} Draw;

typedef struct {
  const GenerateSpec *spec;
  Progress *progress;
  GCancellable *cancellable;
  Output *output;
  gboolean probes;
} Task;

static guint64 seed_of(const GenerateSpec *spec, Draw draw) {
  return random_at(spec->seed, draw);
}

static guint64 planted_record(const GenerateSpec *spec, guint64 probe) {
  return random_at(seed_of(spec, DRAW_TRUTH), probe) % spec->records;
}

/* Flips each bit by a chance of the probe's own. Squaring it keeps most probes easy. */
static void add_graded_noise(Shape shape, guint64 seed, guint8 *row) {
  guint64 grade = random_at(seed, shape.dimension) % NOISE_GRADES + 1;
  for (guint32 bit = 0; bit < shape.dimension; bit++) {
    if (random_at(seed, bit) % (NOISE_GRADES * NOISE_GRADES * 5 / 2) < grade * grade)
      row[bit / 8] ^= 0x80 >> bit % 8;
  }
}

/* Works on a record's random bytes, before they become floats. */
static void add_noise(const GenerateSpec *spec, guint64 probe, guint8 *row) {
  Shape shape = spec->shape;
  guint64 seed = random_at(seed_of(spec, DRAW_NOISE), probe);
  if (shape.type == ELEMENT_BITS && spec->has_hard_probes) {
    add_graded_noise(shape, seed, row);
    return;
  }
  if (shape.type == ELEMENT_BITS) {
    for (guint32 group = 0; group < shape.dimension / NOISE_SHARE; group++) {
      guint64 bit = (guint64)group * NOISE_SHARE + random_at(seed, group) % NOISE_SHARE;
      row[bit / 8] ^= 0x80 >> bit % 8;
    }
    return;
  }
  gsize size = stored_of(shape.type).bytes;
  for (gsize i = 0; i < shape.dimension; i++)
    row[(i + 1) * size - 1] ^= random_at(seed, i) % (256 / NOISE_SHARE);
}

/* `steps` / 1024, which a float16 holds exactly. */
static guint16 half_of(int steps) {
  guint magnitude = (guint)ABS(steps);
  if (magnitude == 0)
    return 0;
  guint top = g_bit_storage(magnitude) - 1;
  return (guint16)((steps < 0 ? 0x8000 : 0) | (top + 5) << 10 | (magnitude << (10 - top) & 0x3ff));
}

/* Turns random bytes into floats from -1 to 1, or clears the padding after the last bit. */
static void finish_rows(Shape shape, guint8 *rows, gsize count) {
  gsize length = count * shape.record_bytes;
  for (gsize at = 0; shape.type == ELEMENT_FLOAT64 && at < length; at += sizeof(double)) {
    gint64 bits = 0;
    memcpy(&bits, rows + at, sizeof bits);
    double value = (double)(bits >> 11) * 0x1p-52;
    memcpy(rows + at, &value, sizeof value);
  }
  for (gsize at = 0; shape.type == ELEMENT_FLOAT32 && at < length; at += sizeof(float)) {
    gint32 bits = 0;
    memcpy(&bits, rows + at, sizeof bits);
    float value = (float)(bits >> 8) * 0x1p-23F;
    memcpy(rows + at, &value, sizeof value);
  }
  for (gsize at = 0; shape.type == ELEMENT_FLOAT16 && at < length; at += sizeof(guint16)) {
    gint16 bits = 0;
    memcpy(&bits, rows + at, sizeof bits);
    guint16 value = half_of(bits >> 5);
    memcpy(rows + at, &value, sizeof value);
  }
  for (gsize row = 1; shape.type == ELEMENT_BITS && shape.dimension % 8 && row <= count; row++)
    rows[row * shape.record_bytes - 1] &= 0xff00 >> shape.dimension % 8;
}

static gboolean write_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Task *task = data;
  const GenerateSpec *spec = task->spec;
  gsize bytes = spec->shape.record_bytes;
  if (g_cancellable_set_error_if_cancelled(task->cancellable, error))
    return FALSE;
  g_autofree guint8 *rows = g_malloc(count * bytes);
  guint64 seed = seed_of(spec, DRAW_RECORDS);
  if (!task->probes)
    random_fill(seed, first * bytes, rows, count * bytes);
  for (gsize i = 0; task->probes && i < count; i++) {
    random_fill(seed, planted_record(spec, first + i) * bytes, rows + i * bytes, bytes);
    add_noise(spec, first + i, rows + i * bytes);
  }
  finish_rows(spec->shape, rows, count);
  progress_advance(task->progress, count);
  return output_write_at(task->output, NPY_HEADER_BYTES + first * bytes, rows, count * bytes, error);
}

static gboolean write_array(Task *task, guint64 rows, GError **error) {
  Shape shape = task->spec->shape;
  Stored stored = stored_of(shape.type);
  char header[NPY_HEADER_BYTES];
  const char type[] = {stored.bytes == 1 ? '|' : '<', stored.kind, (char)('0' + stored.bytes), '\0'};
  npy_fill_header(header, type, rows, shape.record_bytes / stored.bytes);
  guint64 bytes = MIN(rows, G_MAXINT64 / shape.record_bytes) * shape.record_bytes;
  return output_check_room(task->output, bytes, error) &&
         output_write_at(task->output, 0, header, sizeof header, error) &&
         parallel_for(rows, divide_up(PIECE_BYTES, shape.record_bytes), write_piece, task, error);
}

static gboolean write_truth(const Task *task, Output *output, GError **error) {
  FILE *stream = output_get_stream(output);
  fputs("probe\trecord\n", stream);
  for (guint64 probe = 0; probe < task->spec->probe_count; probe++) {
    fprintf(stream, "%" G_GUINT64_FORMAT "\t%" G_GUINT64_FORMAT "\n", probe, planted_record(task->spec, probe));
    if (!output_check(output, error) || g_cancellable_set_error_if_cancelled(task->cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean write_files(Task *task, Output *const outputs[3], GError **error) {
  const GenerateSpec *spec = task->spec;
  task->output = outputs[0];
  if (!write_array(task, spec->records, error))
    return FALSE;
  task->output = outputs[1];
  task->probes = TRUE;
  if ((outputs[1] && !write_array(task, spec->probe_count, error)) ||
      (outputs[2] && !write_truth(task, outputs[2], error)))
    return FALSE;
  for (int i = 0; i < 3; i++)
    if (outputs[i] && !output_flush(outputs[i], error))
      return FALSE;
  for (int i = 0; i < 3; i++)
    if (outputs[i] && !output_commit(outputs[i], error))
      return FALSE;
  return TRUE;
}

gboolean generate_files(const GenerateSpec *spec, Progress *progress, GCancellable *cancellable, GError **error) {
  const char *paths[] = {spec->gallery_path, spec->probes_path, spec->truth_path, NULL};
  if (spec->truth_path && !spec->probes_path)
    return fail(error, RIFFLE_ERROR_USAGE, "--truth lists where the probes came from, so it needs --probes");
  if (spec->probes_path && spec->probe_count > 0 && spec->records == 0)
    return fail(error, RIFFLE_ERROR_USAGE, "probes are copies of records, so they need --records of 1 or more");
  if (!outputs_check_distinct(paths, NULL, error))
    return FALSE;

  Output *outputs[3] = {NULL};
  gboolean done = TRUE;
  for (int i = 0; done && paths[i]; i++) {
    outputs[i] = output_open(paths[i], error);
    done = outputs[i] != NULL;
  }
  Task task = {spec, progress, cancellable};
  progress_start(progress, "Generating", spec->records + (spec->probes_path ? spec->probe_count : 0));
  done = done && write_files(&task, outputs, error);
  progress_start(progress, NULL, 0);
  for (int i = 0; i < 3; i++)
    output_free(outputs[i]);
  return done;
}

/* The rule no-overlap. */
#include "diagnose/dataflow.h"
#include "diagnose/rules/rules.h"

#include <math.h>

/* With fewer turns than this, a pipeline would gain little. */
#define FEW_TURNS 3
/* Each transfer is compared with this many commands around it at most, which keeps the time linear. */
#define NEIGHBOURS 32

/* Bulk transfers, and the kernels that follow them. Times are those that nothing else hid. */
typedef struct {
  guint first, count; /* of the ledger's commands */
  gint64 begin, end;
  gint64 moving, computing, staging, overhead;
  /* The durations of the commands that ran alone, less those of the others. Above 0, most of the time was alone. */
  gint64 moving_alone, computing_alone;
  gboolean has_kernel;
  gboolean shares_buffer; /* a transfer that could overlap a kernel needs a second buffer to do so */
} Turn;

static const Operation *get_command(const RuleContext *context, guint index) {
  return context->ledger->commands->pdata[index];
}

/* A download that the host turns into the next upload lies between two kernels, and so does that upload. Neither can
 * be hidden. */
static gboolean is_fed_back(const RuleContext *context, guint index) {
  const Operation *transfer = get_command(context, index);
  gboolean is_upload = transfer->traffic == TRAFFIC_UPLOAD;
  for (guint distance = 1; distance <= NEIGHBOURS; distance++) {
    guint other_index = is_upload ? index - distance : index + distance;
    if (other_index >= context->ledger->commands->len || get_command(context, other_index)->traffic == TRAFFIC_SCAN)
      return FALSE;
    const Operation *other = get_command(context, other_index);
    if (is_upload ? dataflow_feeds_back(other, transfer)
                  : other->traffic == TRAFFIC_UPLOAD && dataflow_feeds_back(transfer, other))
      return TRUE;
  }
  return FALSE;
}

/* In Riffle's own runs, only the gallery's chunks have buffers that an option can add to. */
static gboolean takes_a_turn(const RuleContext *context, const Operation *command) {
  return is_bulk_transfer(command) && (!context->table->is_own || command->moves_chunk);
}

static gboolean can_be_hidden(const RuleContext *context, guint index) {
  return takes_a_turn(context, get_command(context, index)) &&
         (!context->table->facts.has_details || !is_fed_back(context, index));
}

/* An upload would run beside the kernels before it, and a download beside those after it. */
static gboolean needs_second_buffer(const RuleContext *context, guint index) {
  const Operation *transfer = get_command(context, index);
  gboolean has_met_kernel = FALSE;
  for (guint distance = 1; distance <= NEIGHBOURS; distance++) {
    guint other_index = transfer->traffic == TRAFFIC_UPLOAD ? index - distance : index + distance;
    if (other_index >= context->ledger->commands->len)
      return FALSE;
    const Operation *other = get_command(context, other_index);
    if (has_met_kernel && is_bulk_transfer(other))
      return FALSE;
    if (other->traffic == TRAFFIC_SCAN && dataflow_may_conflict(context->table, transfer, other))
      return TRUE;
    has_met_kernel |= other->traffic == TRAFFIC_SCAN;
  }
  return TRUE;
}

static void extend_turn(const RuleContext *context, Turn *turn, guint index) {
  const Operation *command = get_command(context, index);
  gint64 alone = command->ran_alone ? command_time(command) : -command_time(command);
  turn->count++;
  turn->end = MAX(turn->end, command->end);
  turn->overhead += command->overhead;
  if (can_be_hidden(context, index)) {
    turn->shares_buffer = turn->shares_buffer || needs_second_buffer(context, index);
    turn->moving += command->exposed;
    turn->moving_alone += alone;
  } else if (command->traffic == TRAFFIC_SCAN) {
    turn->computing += command->exposed;
    turn->computing_alone += alone;
    turn->has_kernel = TRUE;
  }
}

static void close_turn(const RuleContext *context, Turn *turn, GArray *turns) {
  if (turn->moving_alone <= 0 || turn->computing_alone <= 0)
    return;
  const GArray *staging = context->table->stages[HOST_STAGE_GALLERY];
  const Operation *first = context->ledger->commands->pdata[turn->first];
  /* On a processor, staging and kernels want the same cores. */
  gboolean stages_apart = !device_of(context->table, first)->shares_host_memory;
  for (guint i = spans_find(staging, turn->begin); stages_apart && i < staging->len; i++) {
    const Span *span = spans_get(staging, i);
    if (span->end > turn->end)
      break;
    turn->staging += spans_length_between(context->ledger->idle, span->begin, span->end);
  }
  g_array_append_val(turns, *turn);
}

static GArray *dup_serial_turns(const RuleContext *context) {
  const GPtrArray *commands = context->ledger->commands;
  GArray *turns = g_array_new(FALSE, FALSE, sizeof(Turn));
  Turn turn = {.begin = G_MININT64, .end = G_MININT64};
  for (guint i = 0; i < commands->len; i++) {
    const Operation *command = commands->pdata[i];
    if (takes_a_turn(context, command) && turn.has_kernel) {
      close_turn(context, &turn, turns);
      turn = (Turn){.first = i, .begin = turn.end, .end = turn.end};
    }
    extend_turn(context, &turn, i);
  }
  close_turn(context, &turn, turns);
  return turns;
}

/* In a pipeline a turn takes as long as its longest stage, which also hides the pauses between the others. */
static gint64 turn_loss(const Turn *turn) {
  gint64 longest = MAX(MAX(turn->moving, turn->computing), turn->staging);
  gint64 hidden = turn->moving + turn->computing + turn->staging - longest;
  return hidden + MIN(turn->overhead, 2 * hidden);
}

static void advise_more_buffers(RuleContext *context, guint in_use, const Turn *total) {
  /* Two buffers keep two stages busy, which is enough where the longest outlasts the other two together. */
  gint64 longest = MAX(MAX(total->moving, total->computing), total->staging);
  gboolean has_three_stages = total->moving + total->computing + total->staging > 2 * longest;
  g_autofree char *count = g_strdup_printf("%u", MAX(has_three_stages ? 3 : 2, MIN(in_use + 1, 8)));
  rule_add_option(context, "buffers", count);
}

void inquire_no_overlap(RuleContext *context) {
  g_autoptr(GArray) turns = dup_serial_turns(context);
  g_autoptr(GHashTable) buffers = g_hash_table_new(NULL, NULL);
  guint searches = context->ledger->passes;
  if (turns->len < FEW_TURNS * searches)
    return;
  /* The first turn of each search fills the pipeline, and so saves nothing. */
  double saved_share = (double)(turns->len - searches) / turns->len;
  Turn total = {0};
  for (guint i = 0; i < turns->len; i++) {
    const Turn *turn = &g_array_index(turns, Turn, i);
    gint64 loss = llround(saved_share * (double)turn_loss(turn));
    total.moving += turn->moving;
    total.computing += turn->computing;
    total.staging += turn->staging;
    total.shares_buffer |= turn->shares_buffer;
    for (guint j = turn->first; j < turn->first + turn->count; j++) {
      const Operation *command = context->ledger->commands->pdata[j];
      if (!can_be_hidden(context, j) && !(command->in_run && command->traffic == TRAFFIC_SCAN))
        continue;
      rule_note(context, command, loss);
      loss = 0;
      if (command->moves_chunk)
        g_hash_table_add(buffers, GSIZE_TO_POINTER(command->buffer));
    }
  }
  g_autofree char *staging =
      g_strdup_printf(", and staging for %s", duration_text(to_seconds((double)total.staging)).text);
  rule_set_evidence(context, "In %s turns, transfers ran alone for %s, kernels for %s%s.", count_text(turns->len).text,
                    duration_text(to_seconds((double)total.moving)).text,
                    duration_text(to_seconds((double)total.computing)).text, total.staging > 0 ? staging : "");
  advise_more_buffers(context, g_hash_table_size(buffers), &total);
  g_autofree char *remedy = g_strdup_printf(
      "Where the host does not need one turn's results to make the next one's input, %sgive transfers a queue of their "
      "own: enqueue the next non-blocking transfer while the kernel runs, order the two with events, and clFlush both "
      "queues.",
      total.shares_buffer ? "rotate two device buffers and " : "");
  rule_set_remedy(context, remedy);
}

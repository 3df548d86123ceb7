/* The rules about transfers that a program could leave out. They take the whole time of those transfers. */
#include "diagnose/rules/needless-transfers.h"
#include "diagnose/rules/rules.h"

#include <string.h>

/* How many calls after an unused upload are searched for the one that overwrites it. */
#define LOOK_AHEAD 32

/* The transfers that one rule found, within the run. */
typedef struct {
  Sum uploads, downloads;
  guint64 new_buffers;
  guint64 all_uploads;  /* needless or not */
  gint64 download_loss; /* a part of the finding's */
} Needless;

static Waste waste_of(OperationTable *table, const Operation *operation) {
  return table_get_wastes(table)[operation - table_get_operation(table, 0)];
}

static gboolean can_check(const RuleContext *context) {
  return !dataflow_why_unknown(context->table);
}

/* This spares most traces a walk through their operations. */
static gboolean has_waste(OperationTable *table, Waste waste) {
  return waste != WASTE_NONE && memchr(table_get_wastes(table), waste, table->operations->len);
}

/* Whether the transfers of these two kinds would make a finding, if they were shown to be needless. */
static gboolean would_be_costly(const RuleContext *context, Waste waste, Waste other_waste) {
  gint64 time = 0;
  FOR_EACH_OPERATION(operation, context->table) {
    Waste found = waste_of(context->table, operation);
    if ((found == waste || found == other_waste) && operation->in_run)
      time += operation->exposed + operation->overhead;
  }
  return time > 0 &&
         (double)time >= context->ledger->options->min_share_lost * (double)spans_length(context->ledger->run);
}

/* Later rules judge the run without it. Returns the time that this saves. */
static gint64 leave_out(Operation *operation) {
  operation->in_run = FALSE;
  return operation_take(operation, G_MAXINT64);
}

/* A new buffer that only received a needless upload need not be made or released either. Returns the time that this
 * took, by buffer. */
static GHashTable *take_upkeep(OperationTable *table, Waste to_new_buffer) {
  GHashTable *upkeep = g_hash_table_new(NULL, NULL);
  if (!has_waste(table, to_new_buffer))
    return upkeep;
  FOR_EACH_OPERATION(operation, table) {
    if (waste_of(table, operation) == to_new_buffer && operation->in_run)
      g_hash_table_insert(upkeep, GSIZE_TO_POINTER(operation->buffer), NULL);
  }
  FOR_EACH_OPERATION(operation, table) {
    gpointer buffer = GSIZE_TO_POINTER(operation->buffer), time = NULL;
    gboolean is_upkeep = operation->activity == ACTIVITY_RELEASE ||
                         (operation->activity == ACTIVITY_ALLOCATE && !allocation_copies(operation));
    if (is_upkeep && g_hash_table_lookup_extended(upkeep, buffer, NULL, &time))
      g_hash_table_insert(upkeep, buffer, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(time) + leave_out(operation)));
  }
  return upkeep;
}

static Memory source_of(const Operation *upload) {
  return upload->activity == ACTIVITY_ALLOCATE ? MEMORY_HEAP : upload->memory;
}

/* The first of two like uploads pays for touching the buffer, and without it the second would. So leaving the first out
 * saves no more than the second takes now. */
static gint64 most_saved_by_unused(const OperationTable *table, const Operation *unused) {
  const Operation *end = table_get_operation(table, table->operations->len);
  for (const Operation *next = unused + 1; next < end && next - unused <= LOOK_AHEAD; next++) {
    if (next->buffer != unused->buffer || !is_explicit_upload(next) || !next->has_stamps)
      continue;
    gboolean is_as_fast = source_of(next) == source_of(unused) || device_of(table, next)->shares_host_memory;
    return is_as_fast && next->bytes == unused->bytes ? operation_time(next) : G_MAXINT64;
  }
  return G_MAXINT64;
}

static Needless charge_needless(RuleContext *context, Waste waste, Waste to_new_buffer) {
  Needless needless = {0};
  if (!has_waste(context->table, waste) && !has_waste(context->table, to_new_buffer))
    return needless;
  g_autoptr(GHashTable) upkeep = take_upkeep(context->table, to_new_buffer);
  FOR_EACH_OPERATION(operation, context->table) {
    Waste found = waste_of(context->table, operation);
    needless.all_uploads += operation->in_run && is_explicit_upload(operation);
    if (!operation->in_run || found == WASTE_NONE || (found != waste && found != to_new_buffer))
      continue;
    gboolean is_download = operation->activity == ACTIVITY_READ;
    sum_add(is_download ? &needless.downloads : &needless.uploads, operation);
    gint64 loss = leave_out(operation);
    if (found == WASTE_UNUSED)
      loss = MIN(loss, most_saved_by_unused(context->table, operation));
    if (is_download)
      needless.download_loss += loss;
    if (found == to_new_buffer) {
      needless.new_buffers++;
      loss += (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(upkeep, GSIZE_TO_POINTER(operation->buffer)));
    }
    rule_note(context, operation, loss);
  }
  return needless;
}

/* A program that never reads a buffer can only be measuring the link, so its uploads are its purpose. */
static gboolean reads_any_buffer(const OperationTable *table) {
  FOR_EACH_OPERATION(operation, table) {
    if (operation->activity == ACTIVITY_KERNEL || operation->activity == ACTIVITY_COPY ||
        operation->activity == ACTIVITY_READ)
      return TRUE;
  }
  return FALSE;
}

void inquire_unused_transfer(RuleContext *context) {
  if (!can_check(context) || !reads_any_buffer(context->table))
    return;
  Needless needless = charge_needless(context, WASTE_UNUSED, WASTE_NONE);
  if (needless.uploads.count == 0)
    return;
  g_autofree char *text = sum_dup_text(&needless.uploads, "upload", "uploads");
  rule_set_evidence(context,
                    "The bytes of %s of %s uploads were overwritten or released before any command read them: %s.",
                    count_text(needless.uploads.count).text, count_text(needless.all_uploads).text, text);
  rule_set_remedy(context, "Leave these uploads out. Where CL_MEM_COPY_HOST_PTR makes one, create the buffer without "
                           "it. If a kernel was meant to read the bytes, check its arguments.");
}

static gboolean is_round_trip(Waste waste) {
  return waste == WASTE_ROUND_TRIP || waste == WASTE_ROUND_TRIP_TO_NEW_BUFFER;
}

/* The uploads of other bytes by calls that have sent bytes back before. The host changes the data at times, then. */
static guint64 count_changed_uploads(OperationTable *table) {
  g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
  guint64 count = 0;
  FOR_EACH_OPERATION(operation, table) {
    if (!is_explicit_upload(operation) || !operation->stack)
      continue;
    if (is_round_trip(waste_of(table, operation)))
      g_hash_table_add(stacks, GUINT_TO_POINTER(operation->stack));
    else if (operation->in_run && waste_of(table, operation) == WASTE_NONE)
      count += g_hash_table_contains(stacks, GUINT_TO_POINTER(operation->stack));
  }
  return count;
}

void inquire_round_trip(RuleContext *context) {
  if (!can_check(context))
    return;
  if (!context->table->facts.has_contents) {
    if (would_be_costly(context, WASTE_ROUND_TRIP, WASTE_ROUND_TRIP_TO_NEW_BUFFER))
      context->unchecked = "downloads are sent back from the same memory; 'riffle trace --contents' shows whether the "
                           "host changed them";
    return;
  }
  Needless needless = charge_needless(context, WASTE_ROUND_TRIP, WASTE_ROUND_TRIP_TO_NEW_BUFFER);
  if (needless.uploads.count == 0)
    return;
  g_autofree char *downloads = sum_dup_text(&needless.downloads, "download", "downloads");
  g_autofree char *uploads = sum_dup_text(&needless.uploads, "upload", "uploads");
  gboolean is_mostly_new = 2 * needless.new_buffers > needless.uploads.count;
  guint64 changed = count_changed_uploads(context->table);
  g_autofree char *others = g_strdup_printf(" The same calls made %s upload%s of other bytes, which must stay.",
                                            count_text(changed).text, changed == 1 ? "" : "s");
  gboolean has_downloads = needless.downloads.count > 0;
  rule_set_evidence(context, "Bytes were fetched and then sent back unchanged%s: %s%s%s.%s",
                    is_mostly_new ? ", into a new buffer" : "", has_downloads ? downloads : "",
                    has_downloads ? ", and " : "", uploads, changed > 0 ? others : "");
  g_autofree char *remedy = g_strdup_printf(
      "%s the data on the device: %s, and download it once, at the end. If the host needs to see it each time, keep "
      "the download, which costs %s of the loss.",
      changed > 0 ? "In the turns in which the host changes nothing, keep" : "Keep",
      is_mostly_new ? "give the next kernel the buffer that holds the result, in the same context"
                    : "leave the upload out or, if it goes to another buffer, copy within the device and one context",
      duration_text(to_seconds((double)needless.download_loss)).text);
  rule_set_remedy(context, remedy);
}

static void describe_repeats(RuleContext *context, const Needless *needless) {
  g_autofree char *text = sum_dup_text(&needless->uploads, "upload", "uploads");
  gboolean is_mostly_new = 2 * needless->new_buffers > needless->uploads.count;
  rule_set_evidence(context, "%s of %s uploads sent %s: %s.", count_text(needless->uploads.count).text,
                    count_text(needless->all_uploads).text,
                    is_mostly_new ? "a new buffer the same bytes that an earlier one was given"
                                  : "bytes that the buffer held already",
                    text);
  rule_set_remedy(context,
                  is_mostly_new
                      ? "Make the buffer once, before the loop, and upload again only when the data has changed. "
                        "If a kernel writes to it, restore it from a second buffer with a copy within the device."
                      : "Upload once, before the loop, and again only when the data has changed.");
}

void inquire_repeated_upload(RuleContext *context) {
  if (!can_check(context))
    return;
  if (!context->table->facts.has_contents) {
    if (would_be_costly(context, WASTE_REPEAT, WASTE_REPEAT_TO_NEW_BUFFER))
      context->unchecked = "the same memory is uploaded again and again; 'riffle trace --contents' shows whether its "
                           "bytes change";
    return;
  }
  if (would_be_costly(context, WASTE_REPEAT_IN_DOUBT, WASTE_REPEAT_IN_DOUBT))
    context->unchecked = "the same bytes are uploaded again, but kernels may have changed the buffer; if they only "
                         "read it, create it with CL_MEM_READ_ONLY";
  Needless needless = charge_needless(context, WASTE_REPEAT, WASTE_REPEAT_TO_NEW_BUFFER);
  if (needless.uploads.count > 0)
    describe_repeats(context, &needless);
}

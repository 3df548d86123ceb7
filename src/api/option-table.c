#include "api/values.h"

#define AT(field) G_STRUCT_OFFSET(RiffleOptions, field)
#define ANY_COUNT ((guint64)G_MAXINT64)

/* Two rows: an option that says how to read every file, and its form for probes that differ from the gallery. */
#define FILE_OPTION(name, summary, placeholder, kind, field, ...)                                                      \
  {{name, summary}, 0, placeholder, OPTIONS_READING, kind, AFFECTS_READING, AT(files.field), __VA_ARGS__}, {           \
    {"probe-" name, "The same as --" name ", for the probes alone"}, 0, placeholder, OPTIONS_READING, kind,            \
        AFFECTS_PLACEMENT, AT(probe_files.field), __VA_ARGS__                                                          \
  }

/* clang-format off */
static const Option options[] = {
    {{"k", "The best N for each probe (default 10; with --threshold, all that pass)"}, 'k', "N",
     OPTIONS_QUERY, VALUE_COUNT, AFFECTS_SEARCH, AT(k), 1, ANY_COUNT},
    {{"threshold", "Only matches at least this good, in the score's own unit (squared for l2)"}, 0, "X",
     OPTIONS_QUERY, VALUE_NUMBER, AFFECTS_SEARCH, AT(threshold)},
    {{"metric", "How records are compared (default: what the format implies)"}, 0, "M",
     OPTIONS_QUERY, VALUE_CHOICE, AFFECTS_SEARCH, AT(metric), .choices = &metric_choices},
    {{"self", "Find duplicates: the gallery is its own probes"}, 0, NULL,
     OPTIONS_QUERY, VALUE_FLAG, AFFECTS_SEARCH, AT(self)},
    {{"limit", "Only the gallery's first N records"}, 0, "N",
     OPTIONS_QUERY, VALUE_COUNT, AFFECTS_READING, AT(limit), 0, ANY_COUNT},

    {{"device", "An index from 'riffle devices', cpu, gpu, all, part of a name, or a list"}, 0, "D",
     OPTIONS_PIPELINE, VALUE_TEXT, AFFECTS_PLACEMENT, AT(device)},
    {{"transfer", "How chunks reach the kernel"}, 0, "MODE",
     OPTIONS_PIPELINE, VALUE_CHOICE, AFFECTS_PLACEMENT, AT(transfer), .choices = &transfer_choices,
     transfer_why_lacking},
    {{"readback", "How results return"}, 0, "MODE",
     OPTIONS_PIPELINE, VALUE_CHOICE, AFFECTS_SEARCH, AT(readback), .choices = &readback_choices, readback_why_lacking},
    {{"update", "How updates reach a placed gallery"}, 0, "MODE",
     OPTIONS_PIPELINE, VALUE_CHOICE, AFFECTS_PLACEMENT, AT(update), .choices = &update_choices, update_why_lacking},
    {{"kernel", "The scan kernel"}, 0, "K",
     OPTIONS_PIPELINE, VALUE_CHOICE, AFFECTS_SEARCH, AT(kernel), .choices = &variant_choices, variant_why_lacking},
    {{"chunk", "Chunk size, rounded down to whole records"}, 0, "SIZE",
     OPTIONS_PIPELINE, VALUE_SIZE, AFFECTS_PLACEMENT, AT(chunk)},
    {{"buffers", "Device buffers in rotation; one means no overlap (default 2)"}, 0, "N",
     OPTIONS_PIPELINE, VALUE_COUNT, AFFECTS_PLACEMENT, AT(buffers), 1, 64},
    {{"device-memory", "The most that Riffle may hold on each device"}, 0, "SIZE",
     OPTIONS_PIPELINE, VALUE_SIZE, AFFECTS_PLACEMENT, AT(device_memory)},
    {{"host-memory", "The most that Riffle may hold on the host"}, 0, "SIZE",
     OPTIONS_PIPELINE, VALUE_SIZE, AFFECTS_PLACEMENT, AT(host_memory)},
    {{"update-rows", "Rows to replace once the gallery is placed: a number a line, or a .npy"}, 0, "FILE",
     OPTIONS_PIPELINE, VALUE_PATH, AFFECTS_PLACEMENT, AT(update_rows)},
    {{"update-records", "The records that replace them; the gallery's file is never written"}, 0, "FILE",
     OPTIONS_PIPELINE, VALUE_PATH, AFFECTS_PLACEMENT, AT(update_records)},
    {{"repeat", "Search N times, placing the gallery once"}, 0, "N",
     OPTIONS_PIPELINE, VALUE_COUNT, AFFECTS_SEARCH, AT(repeat), 1, ANY_COUNT},

    FILE_OPTION("format", "The format of files that do not show theirs", "F",
                VALUE_CHOICE, format, .choices = &format_choices),
    FILE_OPTION("type", "What the values are", "T",
                VALUE_CHOICE, type, .choices = &value_type_choices),
    FILE_OPTION("bit-order", "Which end of a byte holds the first bit, where a file does not say", "O",
                VALUE_CHOICE, bit_order, .choices = &bit_order_choices),
    FILE_OPTION("header", "Whether a table's first line names its columns", "A",
                VALUE_CHOICE, header, .choices = &header_choices),
    FILE_OPTION("separator", "What separates a table's cells: tab, space, comma, semicolon, or one mark", "C",
                VALUE_TEXT, separator, 0),
    FILE_OPTION("decimal-mark", "What a table's fractions start with", "M",
                VALUE_CHOICE, decimal_mark, .choices = &decimal_mark_choices),
    FILE_OPTION("column", "The column of hashes: a header name, or a number from 1", "C",
                VALUE_TEXT, column, 0),
    FILE_OPTION("id-column", "The column of ids: a header name, a number from 1, or none", "C",
                VALUE_TEXT, id_column, 0),
    FILE_OPTION("record-bytes", "The width of a raw file's rows", "N",
                VALUE_COUNT, record_bytes, 1, MAX_RECORD_BYTES),
    FILE_OPTION("skip-bytes", "The length of a raw file's header", "N",
                VALUE_COUNT, skip_bytes, 0, ANY_COUNT),
    {{"record-ids", "Labels for the gallery's rows, one a line"}, 0, "FILE",
     OPTIONS_READING, VALUE_PATH, AFFECTS_READING, AT(record_ids)},
    {{"probe-ids", "Labels for the probes, one a line"}, 0, "FILE",
     OPTIONS_READING, VALUE_PATH, AFFECTS_SEARCH, AT(probe_ids)},

    {{"output", "Results, as .tsv, .csv, .json, .ivecs or .npy (default: TSV on standard output)"}, 'o', "FILE",
     OPTIONS_OUTPUT, VALUE_PATH, AFFECTS_SEARCH, AT(output)},
    {{"scores", "Scores, as a float64 .npy with a row for each probe"}, 0, "FILE",
     OPTIONS_OUTPUT, VALUE_PATH, AFFECTS_SEARCH, AT(scores)},
    {{"trace", "The timeline, as Chrome trace JSON"}, 0, "FILE",
     OPTIONS_OUTPUT, VALUE_PATH, AFFECTS_SEARCH, AT(trace)},
    {{"stats", "The run's figures, as JSON"}, 0, "FILE",
     OPTIONS_OUTPUT, VALUE_PATH, AFFECTS_SEARCH, AT(stats)},
    {{"quiet", "No progress or summary"}, 'q', NULL,
     OPTIONS_OUTPUT, VALUE_FLAG, AFFECTS_SEARCH, AT(quiet)},
};
/* clang-format on */

G_STATIC_ASSERT(G_N_ELEMENTS(options) <= MAX_OPTIONS);

const Choices option_choices = CHOICES("option", options);

#include "api/values.h"

#define AT(field) G_STRUCT_OFFSET(RiffleOptions, field)
#define ANY_COUNT ((guint64)G_MAXINT64)

/* clang-format off */
/* Two rows: an option that says how to read every file, and its form for probes that differ from the gallery. */
#define FILE_OPTION(name, field, summary, ...)                                                                         \
    {.choice = {name, summary},                                                                                        \
     .group = OPTIONS_READING, .offset = AT(files.field), .affects_gallery = TRUE, __VA_ARGS__},                       \
    {.choice = {"probe-" name, "The same as --" name ", for the probes alone"},                                        \
     .group = OPTIONS_READING, .offset = AT(probe_files.field),                                                        \
     .library_advice = "open the probes with options of their own", __VA_ARGS__}

static const Option options[] = {
    {.choice = {"k", "The best N for each probe (default 10; with --threshold, all that pass)"},
     .letter = 'k', .placeholder = "N", .group = OPTIONS_QUERY, .kind = VALUE_COUNT, .offset = AT(query.k), .min = 1,
     .max = ANY_COUNT},
    {.choice = {"threshold", "Only matches at least this good, in the score's own unit (squared for l2)"},
     .placeholder = "X", .group = OPTIONS_QUERY, .kind = VALUE_NUMBER, .offset = AT(query.threshold),
     .given_offset = AT(query.has_threshold)},
    {.choice = {"metric", "How records are compared (default: what the format implies)"},
     .placeholder = "M", .group = OPTIONS_QUERY, .kind = VALUE_CHOICE, .offset = AT(query.metric),
     .choices = &metric_choices},
    {.choice = {"self", "Find duplicates: the gallery is its own probes"},
     .group = OPTIONS_QUERY, .kind = VALUE_FLAG, .offset = AT(query.self)},
    {.choice = {"limit", "Only the gallery's first N records"},
     .placeholder = "N", .group = OPTIONS_QUERY, .kind = VALUE_COUNT, .offset = AT(place.limit),
     .given_offset = AT(place.has_limit), .min = 0, .max = ANY_COUNT, .affects_gallery = TRUE},
    {.choice = {"truth", "Known answers, to report recall: .ivecs, .ibin, .npy, HDF5, or a table of probe and record"},
     .placeholder = "FILE", .group = OPTIONS_QUERY, .kind = VALUE_PATH, .offset = AT(truth),
     .library_advice = "compare the matches with the answers in your results function"},

    {.choice = {"device", "An index from 'riffle devices', cpu, gpu, all, part of a name, or a list"},
     .placeholder = "D", .group = OPTIONS_PIPELINE, .kind = VALUE_TEXT, .offset = AT(place.device)},
    {.choice = {"transfer", "How chunks reach the kernel"},
     .placeholder = "MODE", .group = OPTIONS_PIPELINE, .kind = VALUE_CHOICE, .offset = AT(place.transfer),
     .choices = &transfer_choices, .why_lacking = transfer_why_lacking},
    {.choice = {"readback", "How results return"},
     .placeholder = "MODE", .group = OPTIONS_PIPELINE, .kind = VALUE_CHOICE, .offset = AT(place.readback),
     .choices = &readback_choices, .why_lacking = readback_why_lacking},
    {.choice = {"update", "How updates reach a placed gallery"},
     .placeholder = "MODE", .group = OPTIONS_PIPELINE, .kind = VALUE_CHOICE, .offset = AT(place.update),
     .choices = &update_choices, .why_lacking = update_why_lacking},
    {.choice = {"kernel", "The scan kernel"},
     .placeholder = "K", .group = OPTIONS_PIPELINE, .kind = VALUE_CHOICE, .offset = AT(query.kernel),
     .choices = &variant_choices, .why_lacking = variant_why_lacking},
    {.choice = {"chunk", "Chunk size, rounded down to whole records"},
     .placeholder = "SIZE", .group = OPTIONS_PIPELINE, .kind = VALUE_SIZE, .offset = AT(place.chunk_bytes)},
    {.choice = {"buffers", "Device buffers in rotation; one means no overlap (default 2)"},
     .placeholder = "N", .group = OPTIONS_PIPELINE, .kind = VALUE_COUNT, .offset = AT(place.buffers), .min = 1,
     .max = 64},
    {.choice = {"device-memory", "The most that Riffle may hold on each device"},
     .placeholder = "SIZE", .group = OPTIONS_PIPELINE, .kind = VALUE_SIZE, .offset = AT(place.device_memory)},
    {.choice = {"host-memory", "The most that Riffle may hold on the host"},
     .placeholder = "SIZE", .group = OPTIONS_PIPELINE, .kind = VALUE_SIZE, .offset = AT(place.host_memory)},
    {.choice = {"update-rows", "Rows to replace once the gallery is placed: a number a line, or a .npy"},
     .placeholder = "FILE", .group = OPTIONS_PIPELINE, .kind = VALUE_PATH, .offset = AT(update_rows),
     .library_advice = "call riffle_matcher_update"},
    {.choice = {"update-records", "The records that replace them; the gallery's file is never written"},
     .placeholder = "FILE", .group = OPTIONS_PIPELINE, .kind = VALUE_PATH, .offset = AT(update_records),
     .library_advice = "call riffle_matcher_update"},
    {.choice = {"repeat", "Search N times, placing the gallery once"},
     .placeholder = "N", .group = OPTIONS_PIPELINE, .kind = VALUE_COUNT, .offset = AT(place.passes), .min = 1,
     .max = ANY_COUNT},

    FILE_OPTION("format", format, "The format of files that do not show theirs",
                .placeholder = "F", .kind = VALUE_CHOICE, .choices = &format_choices),
    FILE_OPTION("type", type, "What the values are",
                .placeholder = "T", .kind = VALUE_CHOICE, .choices = &value_type_choices),
    FILE_OPTION("bit-order", bit_order, "Which end of a byte holds the first bit, where a file does not say",
                .placeholder = "O", .kind = VALUE_CHOICE, .choices = &bit_order_choices),
    FILE_OPTION("header", header, "Whether a table's first line names its columns",
                .placeholder = "A", .kind = VALUE_CHOICE, .choices = &header_choices),
    FILE_OPTION("separator", separator, "What separates a table's cells: tab, space, comma, semicolon, or one mark",
                .placeholder = "C", .kind = VALUE_TEXT),
    FILE_OPTION("decimal-mark", decimal_mark, "What a table's fractions start with",
                .placeholder = "M", .kind = VALUE_CHOICE, .choices = &decimal_mark_choices),
    FILE_OPTION("column", column, "The column of hashes or lists: a header name, a JSON key, or a number from 1",
                .placeholder = "C", .kind = VALUE_TEXT),
    FILE_OPTION("id-column", id_column, "The column of ids: a header name, a JSON key, a number from 1, or none",
                .placeholder = "C", .kind = VALUE_TEXT),
    FILE_OPTION("record-bytes", record_bytes, "The width of a raw file's rows",
                .placeholder = "N", .kind = VALUE_COUNT, .min = 1, .max = MAX_RECORD_BYTES),
    FILE_OPTION("skip-bytes", skip_bytes, "The length of a raw file's header",
                .placeholder = "N", .kind = VALUE_COUNT, .min = 0, .max = ANY_COUNT),
    {.choice = {"record-ids", "Labels for the gallery's rows: one a line, or an array"},
     .placeholder = "FILE", .group = OPTIONS_READING, .kind = VALUE_PATH, .offset = AT(record_ids),
     .affects_gallery = TRUE},
    {.choice = {"probe-ids", "Labels for the probes: one a line, or an array"},
     .placeholder = "FILE", .group = OPTIONS_READING, .kind = VALUE_PATH, .offset = AT(probe_ids),
     .library_advice = "open the probes with the option record-ids"},
    {.choice = {"record-masks", "A mask for each of the gallery's rows, whose set bits are those that count"},
     .placeholder = "FILE", .group = OPTIONS_READING, .kind = VALUE_PATH, .offset = AT(record_masks),
     .affects_gallery = TRUE},
    {.choice = {"probe-masks", "A mask for each probe"},
     .placeholder = "FILE", .group = OPTIONS_READING, .kind = VALUE_PATH, .offset = AT(probe_masks),
     .library_advice = "open the probes with the option record-masks"},

    {.choice = {"output", "Results, as .tsv, .csv, .json, .ivecs, .ibin or .npy (default: TSV on standard output)"},
     .letter = 'o', .placeholder = "FILE", .group = OPTIONS_OUTPUT, .kind = VALUE_PATH, .offset = AT(output),
     .library_advice = "write the results from your results function"},
    {.choice = {"scores", "Scores, as a float64 .npy with a row for each probe"},
     .placeholder = "FILE", .group = OPTIONS_OUTPUT, .kind = VALUE_PATH, .offset = AT(scores),
     .library_advice = "write the scores from your results function"},
    {.choice = {"trace", "The timeline, as Chrome trace JSON"},
     .placeholder = "FILE", .group = OPTIONS_OUTPUT, .kind = VALUE_PATH, .offset = AT(trace),
     .library_advice = "call riffle_watch_save"},
    {.choice = {"stats", "The run's figures, as JSON"},
     .placeholder = "FILE", .group = OPTIONS_OUTPUT, .kind = VALUE_PATH, .offset = AT(stats),
     .library_advice = "call riffle_matcher_get_pass_stats"},
    {.choice = {"quiet", "No progress or summary"},
     .letter = 'q', .group = OPTIONS_OUTPUT, .kind = VALUE_FLAG, .offset = AT(quiet)},
};
/* clang-format on */

G_STATIC_ASSERT(G_N_ELEMENTS(options) <= MAX_OPTIONS);

const Choices option_choices = CHOICES("option", options);

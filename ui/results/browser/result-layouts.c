#include "results/browser/result-layouts.h"

#define MARGIN_MEANING "How far the second best lies behind. Sort by it to find the doubtful matches."
#define MATCHES_MEANING "How many pass the threshold."
#define SHIFT_MEANING "The steps by which the probe is rotated to fit best."
#define REVERSE_MEANING "The share of the record group’s rows that have a match in the probe group."

static const DataColumn probe_columns[] = {
    {.title = "Probe", .width = 78, .is_number = TRUE},
    {.title = "Record", .width = 80, .is_number = TRUE},
    {.title = "Score", .width = 152, .is_number = TRUE},
    {.title = "Shift", .meaning = SHIFT_MEANING, .width = 68, .is_number = TRUE},
    {.title = "Margin", .meaning = MARGIN_MEANING, .width = 84, .is_number = TRUE},
    {.title = "Truth", .width = 68},
    {.title = "Matches", .meaning = MATCHES_MEANING, .width = 96, .is_number = TRUE},
    {.title = "Probe ID", .width = 140},
    {.title = "Record ID", .width = 140},
    {.title = "", .is_filler = TRUE},
};
static const ResultField probe_fields[G_N_ELEMENTS(probe_columns)] = {
    FIELD_PROBE,     FIELD_RECORD,  FIELD_SCORE,    FIELD_SHIFT,     FIELD_MARGIN,
    FIELD_JUDGEMENT, FIELD_MATCHES, FIELD_PROBE_ID, FIELD_RECORD_ID, FIELD_FILLER};

static const DataColumn match_columns[] = {
    {.title = "Rank", .width = 72, .is_number = TRUE},
    {.title = "Record", .width = 80, .is_number = TRUE},
    {.title = "Score", .width = 152, .is_number = TRUE},
    {.title = "Shift", .meaning = SHIFT_MEANING, .width = 68, .is_number = TRUE},
    {.title = "Truth", .width = 68},
    {.title = "Record ID", .width = 180},
    {.title = "", .is_filler = TRUE},
};
static const ResultField match_fields[G_N_ELEMENTS(match_columns)] = {
    FIELD_RANK, FIELD_RECORD, FIELD_SCORE, FIELD_SHIFT, FIELD_JUDGEMENT, FIELD_RECORD_ID, FIELD_FILLER};

static const DataColumn group_columns[] = {
    {.title = "Probe Group", .keeps_end = TRUE},
    {.title = "Record Group", .keeps_end = TRUE},
    {.title = "Score", .width = 152, .is_number = TRUE},
    {.title = "Margin", .meaning = MARGIN_MEANING, .width = 84, .is_number = TRUE},
    {.title = "Matches", .meaning = MATCHES_MEANING, .width = 96, .is_number = TRUE},
};
static const ResultField group_fields[G_N_ELEMENTS(group_columns)] = {FIELD_PROBE_ID, FIELD_RECORD_ID, FIELD_SCORE,
                                                                      FIELD_MARGIN, FIELD_MATCHES};

static const DataColumn group_match_columns[] = {
    {.title = "Rank", .width = 72, .is_number = TRUE},
    {.title = "Record Group", .keeps_end = TRUE},
    {.title = "Score", .width = 152, .is_number = TRUE},
    {.title = "Reverse", .meaning = REVERSE_MEANING, .width = SHORT_SCORE_WIDTH, .is_number = TRUE},
};
static const ResultField group_match_fields[G_N_ELEMENTS(group_match_columns)] = {FIELD_RANK, FIELD_RECORD_ID,
                                                                                  FIELD_SCORE, FIELD_REVERSE_SCORE};

static const DataColumn cluster_columns[] = {
    {.title = "Cluster", .meaning = "The number of its lowest record.", .width = 88, .is_number = TRUE},
    {.title = "Size", .width = 80, .is_number = TRUE},
    {.title = "First ID", .width = 200},
    {.title = "", .is_filler = TRUE},
};
static const ResultField cluster_fields[G_N_ELEMENTS(cluster_columns)] = {FIELD_PROBE, FIELD_SCORE, FIELD_PROBE_ID,
                                                                          FIELD_FILLER};

static const DataColumn member_columns[] = {
    {.title = "Record", .width = 92, .is_number = TRUE},
    {.title = "Record ID", .width = 200},
    {.title = "", .is_filler = TRUE},
};
static const ResultField member_fields[G_N_ELEMENTS(member_columns)] = {FIELD_RECORD, FIELD_RECORD_ID, FIELD_FILLER};

#define COLUMNS_OF(table)                                                                                              \
  .columns = table##_columns, .fields = table##_fields, .column_count = G_N_ELEMENTS(table##_columns)

static const ResultLayout layouts[] = {
    [RESULTS_PAIRS] = {.probes = {.name = "Probes", COLUMNS_OF(probe), .lists_probes = TRUE},
                       .matches = {.name = "The Probe’s Matches", COLUMNS_OF(match)},
                       .noun = "probe",
                       .search_hint = "Number or ID",
                       .copy_probes = "Copy the Listed Probes",
                       .copy_matches = "Copy This Probe’s Matches"},
    [RESULTS_GROUPS] = {.probes = {.name = "Probe Groups", COLUMNS_OF(group), .lists_probes = TRUE},
                        .matches = {.name = "The Group’s Matches", COLUMNS_OF(group_match)},
                        .noun = "group",
                        .search_hint = "Label",
                        .copy_probes = "Copy the Listed Groups",
                        .copy_matches = "Copy This Group’s Matches"},
    [RESULTS_CLUSTERS] = {.probes = {.name = "Clusters",
                                     COLUMNS_OF(cluster),
                                     .first_order = 1,
                                     .first_descends = TRUE,
                                     .lists_probes = TRUE},
                          .matches = {.name = "The Cluster’s Members", COLUMNS_OF(member)},
                          .noun = "cluster",
                          .search_hint = "Number or ID",
                          .copy_probes = "Copy the Listed Clusters",
                          .copy_matches = "Copy This Cluster’s Members"},
};

const ResultLayout *result_layout_get(ResultsKind kind) {
  return &layouts[kind];
}

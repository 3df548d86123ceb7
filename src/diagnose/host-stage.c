#include "diagnose/host-stage.h"

const HostStage host_stages[HOST_STAGE_COUNT] = {
    [HOST_STAGE_GALLERY] = {.name = "stage", .activity = "reading the gallery"},
    [HOST_STAGE_PROBES] = {.name = "probes", .activity = "preparing probes"},
    [HOST_STAGE_MERGE] = {.name = "merge", .activity = "merging candidates"},
    [HOST_STAGE_RESULTS] = {.name = "results", .activity = "sorting and writing results"},
};

HostStageId host_stage_find(const char *name) {
  HostStageId stage = 0;
  while (stage < HOST_STAGE_COUNT && !g_str_equal(name, host_stages[stage].name))
    stage++;
  return stage;
}

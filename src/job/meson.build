engine_sources += files(
  'job-inputs.c',
  'job-spec.c',
  'job-updates.c',
  'job.c',
  'pair-reader.c',
  'stats.c',
  'truth.c',
)

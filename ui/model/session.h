/* What the window's pages share. It outlives the window, so that a cancelled run unwinds and leaves no partial file. */
#pragma once

#include "model/engine-thread.h"
#include "model/runs/store.h"
#include "model/settings.h"

typedef struct {
  EngineThread *engine;
  Settings *settings;
  GError *settings_problem; /* or NULL */
  GListStore *shelf;        /* of Recording, the newest first */
  RunStore *runs;
} Session;

Session *session_new(void);
/* Waits for every task, so cancel them first, and for the runs to be written. */
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

/* Puts a job, less its outputs, or else one trace, first among the recent files. */
void session_remember_job(Session *session, const JobSpec *spec);
void session_remember_trace(Session *session, const char *path);

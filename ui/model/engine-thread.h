/* The one thread that calls OpenCL. It does what it is given in order, and keeps the gallery placed in between. */
#pragma once

#include "model/run.h"

typedef struct EngineThread EngineThread;

EngineThread *engine_thread_new(void);
/* Waits for all that it was given, so cancel runs first. */
void engine_thread_free(EngineThread *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EngineThread, engine_thread_free)

/* Poll the run to see it end. */
void engine_thread_start(EngineThread *engine, Run *run);
/* The callback gets a GTask, whose pointer is what `devices_list` returned. */
void engine_thread_list_devices(EngineThread *engine, gpointer source, GAsyncReadyCallback callback);

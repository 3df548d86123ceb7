/* The one thread that calls OpenCL. It does what it is given in order, so no two measurements disturb each other. */
#pragma once

#include "model/task.h"

typedef struct EngineThread EngineThread;

EngineThread *engine_thread_new(void);
/* Waits for all that it was given, so cancel tasks first. */
void engine_thread_free(EngineThread *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EngineThread, engine_thread_free)

/* Poll the task to see it end. One that uses only files does not wait for the others. */
void engine_thread_start(EngineThread *engine, Task *task);
/* The callback gets a GTask, whose pointer is what `devices_list` returned. */
void engine_thread_list_devices(EngineThread *engine, GAsyncReadyCallback callback, gpointer data);

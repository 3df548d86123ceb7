#include "model/engine-thread.h"

struct EngineThread {
  GThreadPool *thread;
  Job *job;
};

typedef void (*WorkFunc)(gpointer data, Job *job);

typedef struct {
  WorkFunc func;
  gpointer data;
} Work;

static void do_work(gpointer item, gpointer data) {
  g_autofree Work *work = item;
  EngineThread *engine = data;
  work->func(work->data, engine->job);
}

static void push_work(EngineThread *engine, WorkFunc func, gpointer data) {
  g_thread_pool_push(engine->thread, g_memdup2(&(Work){func, data}, sizeof(Work)), NULL);
}

EngineThread *engine_thread_new(void) {
  EngineThread *engine = g_new(EngineThread, 1);
  engine->job = job_new();
  engine->thread = g_thread_pool_new(do_work, engine, 1, TRUE, NULL);
  return engine;
}

void engine_thread_free(EngineThread *engine) {
  g_thread_pool_free(engine->thread, FALSE, TRUE);
  job_free(engine->job);
  g_free(engine);
}

static void execute_run(gpointer data, Job *job) {
  g_autoptr(Run) run = data;
  run_execute(run, job);
}

void engine_thread_start(EngineThread *engine, Run *run) {
  push_work(engine, execute_run, run_ref(run));
}

static void list_devices(gpointer data, Job *job) {
  g_autoptr(GTask) task = data;
  GError *error = NULL;
  GArray *devices = devices_list(&error);
  if (devices)
    g_task_return_pointer(task, devices, (GDestroyNotify)g_array_unref);
  else
    g_task_return_error(task, error);
}

void engine_thread_list_devices(EngineThread *engine, gpointer source, GAsyncReadyCallback callback) {
  push_work(engine, list_devices, g_task_new(source, NULL, callback, NULL));
}
